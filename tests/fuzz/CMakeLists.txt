# A target for each parser. In the build that scripts/fuzz.sh makes, libFuzzer drives them; in any
# other, support/driver.c makes a short test of each.
string(FIND "${HWTALLY_SANITIZE}" fuzzer-no-link place)
string(COMPARE NOTEQUAL ${place} -1 has_libfuzzer)

add_library(fuzz_support OBJECT support/checks.c support/fenced_arena.c support/input.c
                                support/sysfs.c)
target_include_directories(fuzz_support PUBLIC . ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/cli)
target_include_directories(fuzz_support SYSTEM PUBLIC ${JANSSON_INCLUDE_DIR} ${LIBDW_INCLUDE_DIR})

# From an archive, the linker takes only what a target needs.
add_library(fuzz_cli STATIC $<TARGET_OBJECTS:cli_common>
                            $<TARGET_OBJECTS:cli_linux> $<TARGET_OBJECTS:cli_loops>
                            "$<FILTER:$<TARGET_OBJECTS:cli_darwin>,INCLUDE,/(atos|decoder|mappings|slices|stacks|tree|thread_ids|thread_totals)\\.c>")
target_link_libraries(fuzz_cli PUBLIC hwtally ${JANSSON_LIBRARY} ${ZLIB_LIBRARY})
target_link_libraries(fuzz_support PUBLIC fuzz_cli)

if(NOT has_libfuzzer)
  add_library(fuzz_driver OBJECT support/driver.c)
  target_link_libraries(fuzz_driver PRIVATE fuzz_support)
endif()

# add_fuzz_target(NAME RUNS [SOURCES ...] [WRAP FUNCTION...])
function(add_fuzz_target name runs)
  cmake_parse_arguments(PARSE_ARGV 2 target "" "" "SOURCES;WRAP")
  add_executable(fuzz_${name} ${name}.c ${target_SOURCES})
  target_link_libraries(fuzz_${name} PRIVATE fuzz_support)
  foreach(function hwt_arena_array hwt_arena_copy hwt_os_read_text hwt_os_list_directory
                   hwt_os_perf_open hwt_os_load_libpfm ${target_WRAP})
    target_link_options(fuzz_${name} PRIVATE LINKER:--wrap=${function})
  endforeach()
  if(has_libfuzzer)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    return()
  endif()
  target_link_libraries(fuzz_${name} PRIVATE fuzz_driver)
  add_test(NAME fuzz_${name} COMMAND fuzz_${name} ${runs} ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${name})
  set_tests_properties(fuzz_${name} PROPERTIES TIMEOUT 300)
endfunction()

add_fuzz_target(callgrind 5000)
add_fuzz_target(events 5000)
add_fuzz_target(formula 10000)
add_fuzz_target(kdebug 3000 SOURCES support/profiles.c
                WRAP hwt_os_process_info hwt_os_process_name hwt_os_unique_ids fork waitpid fdopen
                     images_note_mapping)
add_fuzz_target(plist 5000)
add_fuzz_target(results 500 SOURCES support/json_mutator.c support/outputs.c)
add_fuzz_target(ring 3000 SOURCES support/profiles.c WRAP images_note_mapping)
add_fuzz_target(simulator 3000 SOURCES support/profiles.c WRAP images_note_mapping)
add_fuzz_target(switching 3000)
add_fuzz_target(sysfs 2000)
add_fuzz_target(words 10000)
target_link_libraries(fuzz_plist PRIVATE PkgConfig::PLIST)
