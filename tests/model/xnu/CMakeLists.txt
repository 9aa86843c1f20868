# The XNU model, its fake frameworks and its tool. Linux only. Linking xnu_model is all that a test
# needs: it brings the Darwin headers, and has the frameworks built.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(XNU_PLIST REQUIRED IMPORTED_TARGET libplist-2.0)

set(CMAKE_C_VISIBILITY_PRESET default)
set(xnu_headers ${CMAKE_CURRENT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/sdk)

add_library(xnu_model SHARED
  host/boot.c host/control.c host/darwin.c host/database.c host/entry.c host/groups.c
  host/host_work.c host/inspect.c host/interpose.c host/procfs.c host/spec.c host/waits.c
  kernel/actors.c kernel/event_tables.c kernel/events.c kernel/info.c kernel/interrupts.c
  kernel/kdebug.c kernel/knote.c kernel/kpc.c kernel/kpc_sysctl.c kernel/kperf.c kernel/kperf_sysctl.c
  kernel/ktrace.c kernel/machine.c kernel/process.c kernel/recount.c kernel/regions.c
  kernel/request.c kernel/rules.c kernel/samplers.c kernel/scheduler.c kernel/settings.c kernel/trace.c
  kernel/waiting.c)
target_include_directories(xnu_model PUBLIC ${xnu_headers})
target_compile_definitions(xnu_model PRIVATE "XNU_FRAMEWORK_DIR=\"$<TARGET_FILE_DIR:fake_kperf>\"")
target_link_libraries(xnu_model PUBLIC Threads::Threads PRIVATE PkgConfig::XNU_PLIST ${CMAKE_DL_LIBS})
# Lazy binding inside a call would take 3 KiB of the caller's stack.
target_link_options(xnu_model PRIVATE LINKER:-z,now
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/host/exports.map)
set_property(TARGET xnu_model PROPERTY LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/host/exports.map)

# A kernel is invisible to ThreadSanitizer, and so is this one. See host/entry.c and interpose.c.
target_compile_options(xnu_model PRIVATE -fno-sanitize=thread)
set_source_files_properties(host/groups.c host/interpose.c host/waits.c PROPERTIES
                            COMPILE_OPTIONS -fno-sanitize=all)

function(xnu_add_objects target)
  add_library(${target} OBJECT ${ARGN})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} PRIVATE ${xnu_headers} ${XNU_PLIST_INCLUDE_DIRS})
endfunction()

# Builds <file>.so from `objects`, without the symbols that follow. A framework finds the model in
# the process that loads it.
function(xnu_add_framework file objects)
  string(REPLACE "-" "_" target fake_${file})
  add_library(${target} MODULE $<TARGET_OBJECTS:${objects}>)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${file} LINKER_LANGUAGE C)
  if(file MATCHES "^kperfdata")
    target_link_libraries(${target} PRIVATE PkgConfig::XNU_PLIST)
  endif()
  if(ARGN)
    set(script ${CMAKE_CURRENT_BINARY_DIR}/${file}.map)
    file(GENERATE OUTPUT ${script} CONTENT "{ local: ${ARGN}; };\n")
    target_link_options(${target} PRIVATE LINKER:--version-script=${script})
  endif()
  add_dependencies(xnu_model ${target})
endfunction()

xnu_add_objects(xnu_kperf frameworks/kperf.c)
xnu_add_framework(kperf xnu_kperf)
xnu_add_framework(kperf-no-required xnu_kperf kpc_get_thread_counters)
xnu_add_framework(kperf-no-optional xnu_kperf
  kpc_get_period kpc_set_period kpc_get_actionid kpc_set_actionid kpc_pmu_version kpc_cpu_string
  kperf_*)

set(kpep_sources frameworks/kpep_config.c frameworks/kpep_db.c frameworks/kpep_parse.c)
xnu_add_objects(xnu_kpep ${kpep_sources})
xnu_add_objects(xnu_kpep_old ${kpep_sources})
xnu_add_objects(xnu_kpep_unknown ${kpep_sources})
target_compile_definitions(xnu_kpep_old PRIVATE KPEP_LAYOUT_OLD)
target_compile_definitions(xnu_kpep_unknown PRIVATE KPEP_LAYOUT_UNKNOWN)
xnu_add_framework(kperfdata xnu_kpep)
xnu_add_framework(kperfdata-old xnu_kpep_old)
xnu_add_framework(kperfdata-unknown xnu_kpep_unknown)
xnu_add_framework(kperfdata-no-required xnu_kpep kpep_db_create)
xnu_add_framework(kperfdata-no-optional xnu_kpep
  kpep_strerror kpep_db_createx kpep_db_architecture kpep_db_is_internal kpep_event_errata
  kpep_db_serialize kpep_db_deserialize kpep_config_add_event_trigger kpep_config_kpc_periods
  kpep_config_apply)

add_executable(xnu tool/main.c tool/work.c)
target_link_libraries(xnu PRIVATE xnu_model)

if(NOT HWTALLY_MAC_ON_MODEL)
  add_subdirectory(tests)
endif()
