# The library is built in parts, so that tests can put it together over a model of either kernel.
function(hwtally_add_part name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
  target_compile_options(${name} PRIVATE -ffunction-sections -fdata-sections)
endfunction()

# hwtally_assemble(NAME STATIC|SHARED PART...)
function(hwtally_assemble name type)
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
  add_library(${name} ${type} $<TARGET_OBJECTS:hwtally_core> ${objects})
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${name} PUBLIC Threads::Threads ${CMAKE_DL_LIBS} m)
endfunction()

hwtally_add_part(hwtally_core
  base/arena.c base/error.c base/file.c base/json.c base/map.c base/number.c base/sized.c
  base/suggest.c base/text.c base/version.c
  os/exit_hook.c os/posix.c os/process_mark.c os/system_library.c
  events/catalog.c events/event.c events/grammar.c events/names.c events/passes.c events/placement.c
  events/portable.c events/seating.c events/terms.c
  apple/chip.c apple/database.c apple/encode.c apple/frameworks.c apple/intel_limits.c apple/kpep.c
  apple/ledger.c apple/plist.c apple/plist_binary.c apple/plist_xml.c
  counters/apple_access.c counters/chip.c counters/delta.c counters/describe.c counters/handle.c
  counters/platform.c counters/read.c counters/system.c
  stats/median.c stats/shift.c stats/shuffle.c stats/summary.c
  results/compare.c results/file_name.c results/merge.c results/output.c results/results.c
  results/profile.c results/write.c
  metrics/compute.c metrics/derived.c metrics/formula.c metrics/open.c metrics/ratios.c metrics/recipes.c
  report/benchmarks.c report/comparisons.c report/grid.c report/notes.c report/page.c
  report/quantity.c report/region_tree.c report/table.c
  regions/at_exit.c regions/collect.c regions/marks.c regions/names.c regions/process.c
  regions/report.c regions/simulated.c regions/thread.c regions/tree.c
  bench/arguments.c bench/main.c bench/measure.c bench/registry.c bench/signals.c)
hwtally_add_part(hwtally_apple_paths os/apple_paths.c)

if(APPLE OR HWTALLY_BUILD_TESTS)
  hwtally_add_part(hwtally_darwin
    os/darwin.c
    apple/kpc.c apple/kpc_plan.c apple/kpc_source.c apple/lease.c apple/loan.c apple/machine.c apple/owner_lock.c
    apple/platform.c apple/recount.c apple/recount_source.c apple/trace.c)
endif()

if(APPLE)
  set(parts hwtally_darwin hwtally_apple_paths)
elseif(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  hwtally_add_part(hwtally_linux
    os/linux_ring.c
    linux/catalog.c linux/chip.c linux/cpu.c linux/diagnose.c linux/generic.c linux/grouping.c
    linux/native.c linux/perf_source.c linux/plan.c linux/platform.c linux/pmu.c
    linux/portable_names.c linux/ring.c linux/set.c linux/tracepoint.c linux/values.c linux/vendor.c)
  hwtally_add_part(hwtally_linux_kernel os/linux.c)
  set(parts hwtally_linux hwtally_linux_kernel hwtally_apple_paths)
else()
  message(FATAL_ERROR "hwtally works on macOS and Linux, not on ${CMAKE_SYSTEM_NAME}")
endif()

hwtally_assemble(hwtally STATIC ${parts})
hwtally_assemble(hwtally_shared SHARED ${parts})
add_library(hwtally::hwtally ALIAS hwtally)
add_library(hwtally::shared ALIAS hwtally_shared)
set_target_properties(hwtally hwtally_shared PROPERTIES OUTPUT_NAME hwtally
  ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set_target_properties(hwtally_shared PROPERTIES VERSION ${PROJECT_VERSION}
                                                SOVERSION ${PROJECT_VERSION_MAJOR})
if(NOT APPLE)
  # Binding at load keeps the dynamic linker out of the first read.
  target_link_options(hwtally_shared PRIVATE LINKER:-z,now LINKER:-z,nodelete)
endif()
