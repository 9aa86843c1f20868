# The simulator is built where Valgrind's static libraries are installed. It is one static program
# with a copy of Valgrind's preloaded library beside it, so it uses no Valgrind when it runs.
# Where it cannot be built there is no target hwtally_simulator, and Callgrind stands in.
macro(go_without reason)
  message(STATUS "The simulator is not built, so --simulate will use Callgrind: ${reason}")
  return()
endmacro()

# Asked anew each time, so that everything is built again after an upgrade of Valgrind.
find_package(PkgConfig QUIET)
foreach(query modversion variable=arch variable=prefix variable=libdir variable=includedir
              variable=valt_load_address)
  string(REPLACE variable= "" name ${query})
  if(PKG_CONFIG_EXECUTABLE)
    execute_process(COMMAND ${PKG_CONFIG_EXECUTABLE} --${query} valgrind ERROR_QUIET
                    OUTPUT_VARIABLE valgrind_${name} OUTPUT_STRIP_TRAILING_WHITESPACE)
  endif()
endforeach()
if(NOT valgrind_modversion)
  go_without("pkg-config finds no valgrind; install valgrind, and on Fedora valgrind-tools-devel")
elseif(NOT valgrind_arch MATCHES "^(amd64|arm64)$")
  go_without("it works on x86-64 and arm64, and this Valgrind is for ${valgrind_arch}")
endif()

set(platform ${valgrind_arch}-linux)
set(preload_name vgpreload_core-${platform}.so)
file(GLOB preloads ${valgrind_prefix}/libexec/valgrind/${preload_name}
                   ${valgrind_libdir}/valgrind/${preload_name})
if(NOT preloads)
  go_without("Valgrind's ${preload_name} is not under ${valgrind_prefix}")
endif()
list(GET preloads 0 preload)

set(sources blocks.c branches.c caches.c core.c instrument.c main.c mappings.c records.c
            requests.c threads.c variation.c)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set(compile_options
  -std=gnu11 -O2 -isystem${valgrind_includedir} -I${PROJECT_SOURCE_DIR}/src -ffreestanding
  -fno-stack-protector -fno-strict-aliasing -fno-pie -fno-lto -U_FORTIFY_SOURCE
  -DVGO_linux=1 -DVGA_${valgrind_arch}=1 -DVGP_${valgrind_arch}_linux=1
  -DVGPV_${valgrind_arch}_linux_vanilla=1 -DSIMULATOR_VALGRIND_VERSION=${valgrind_modversion})
set(link_options
  -static -no-pie -nodefaultlibs -nostartfiles -fno-lto -Wl,-u,_start -Wl,--build-id=none
  -Wl,-Ttext-segment=${valgrind_valt_load_address} -Wl,--wrap=vgPlain_getenv
  -Wl,--wrap=vgPlain_di_notify_mmap -Wl,--wrap=vgModuleLocal_read_debuginfo_dwarf3
  -Wl,--wrap=sanityCheckIRSB -Wl,--wrap=vgPlain_stack_limits)
file(GLOB gcc_support ${valgrind_libdir}/valgrind/libgcc-sup-${platform}.a)
set(libraries ${valgrind_libdir}/valgrind/libcoregrind-${platform}.a
              ${valgrind_libdir}/valgrind/libvex-${platform}.a gcc ${gcc_support})

# The user's flags are for programs that have a C library: sanitizers, coverage and hardening.
foreach(flags CMAKE_C_FLAGS CMAKE_EXE_LINKER_FLAGS)
  set(${flags} "")
endforeach()
get_directory_property(warnings COMPILE_OPTIONS)
list(FILTER warnings INCLUDE REGEX "^-W")
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${warnings}" LINK_OPTIONS "")

if(NOT HWTALLY_SIMULATOR_BUILDS_WITH STREQUAL "${valgrind_prefix} ${valgrind_modversion}")
  try_compile(builds ${CMAKE_CURRENT_BINARY_DIR}/trial SOURCES ${sources}
              COMPILE_DEFINITIONS ${compile_options} -O0 LINK_OPTIONS ${link_options}
              LINK_LIBRARIES ${libraries} OUTPUT_VARIABLE output)
  if(NOT builds)
    file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/trial.log "${output}")
    go_without("it does not build with Valgrind ${valgrind_modversion}; see simulator/trial.log")
  endif()
  set(HWTALLY_SIMULATOR_BUILDS_WITH "${valgrind_prefix} ${valgrind_modversion}" CACHE INTERNAL "")
endif()

add_executable(hwtally_simulator ${sources})
target_compile_options(hwtally_simulator PRIVATE ${compile_options})
target_link_options(hwtally_simulator PRIVATE ${link_options})
target_link_libraries(hwtally_simulator PRIVATE ${libraries})
set_target_properties(hwtally_simulator PROPERTIES OUTPUT_NAME hwtally-simulator
                      POSITION_INDEPENDENT_CODE OFF INTERPROCEDURAL_OPTIMIZATION OFF)
configure_file(${preload} ${preload_name} COPYONLY)

include(GNUInstallDirs)
set(folder ${CMAKE_INSTALL_LIBEXECDIR}/hwtally)
install(TARGETS hwtally_simulator RUNTIME DESTINATION ${folder} COMPONENT command)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${preload_name} NOTICE DESTINATION ${folder}
        COMPONENT command)
