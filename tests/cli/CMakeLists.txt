add_executable(workload programs/workload.c)
target_link_libraries(workload PRIVATE Threads::Threads)
# Sanitizers add faults and memory of their own to what must be a known amount.
target_compile_options(workload PRIVATE -fno-sanitize=all)
target_link_options(workload PRIVATE -fno-sanitize=all)

set(environment HWTALLY=$<TARGET_FILE:hwtally_cli> WORKLOAD=$<TARGET_FILE:workload>
                KPEP_DIR=${HWTALLY_KPEP_DIR} SANITIZE=${HWTALLY_SANITIZE} PYTHONDONTWRITEBYTECODE=1
                PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/helpers)

if(HWTALLY_MAC_ON_MODEL)
  list(APPEND environment MAC_ON_MODEL=$<TARGET_FILE:xnu_model>)
endif()

# The tests build this one themselves, in many ways. Here it meets the warnings and the linter.
if(NOT hwtally_for_macos)
  add_library(profiled OBJECT programs/profiled.c)
endif()

add_executable(simulated_workload programs/simulated_workload.c)
target_link_libraries(simulated_workload PRIVATE hwtally::hwtally Threads::Threads)
list(APPEND environment SIMULATED_WORKLOAD=$<TARGET_FILE:simulated_workload>)

# A second build of the command, never installed, runs the macOS code end to end.
if(TARGET hwtally_on_xnu_model)
  hwtally_add_cli_part(cli_scripted_loops programs/scripted_loops.c)
  target_link_libraries(cli_scripted_loops PUBLIC xnu_model)
  hwtally_assemble_cli(hwtally_on_mac hwtally_on_xnu_model cli_darwin cli_scripted_loops)
  list(APPEND environment HWTALLY_ON_MAC=$<TARGET_FILE:hwtally_on_mac> XNU=$<TARGET_FILE:xnu>)
endif()

add_executable(marker programs/marker.c)
target_link_libraries(marker PRIVATE hwtally Threads::Threads)
target_compile_options(marker PRIVATE -fno-sanitize=all)
list(APPEND environment MARKER=$<TARGET_FILE:marker>)
if(TARGET hwtally_on_xnu_model)
  add_executable(marker_on_mac programs/marker.c)
  target_compile_definitions(marker_on_mac PRIVATE ON_XNU_MODEL)
  target_link_libraries(marker_on_mac PRIVATE hwtally_on_xnu_model)
  list(APPEND environment MARKER_ON_MAC=$<TARGET_FILE:marker_on_mac>)
endif()

set(released ${CMAKE_CURRENT_BINARY_DIR}/release-1.0)
list(APPEND environment RELEASED_PROGRAMS=${released})
if(NOT CMAKE_CROSSCOMPILING AND NOT HWTALLY_SANITIZE AND NOT HWTALLY_MAC_ON_MODEL)
  set(script ${PROJECT_SOURCE_DIR}/tests/released/build_programs.cmake)
  set(options -DTOP=${PROJECT_SOURCE_DIR} -DOUTPUT=${released} -DCOMPILER=${CMAKE_C_COMPILER})
  add_custom_target(released_programs ALL DEPENDS ${released}/marker)
  if(TARGET hwtally_on_xnu_model)
    list(APPEND options -DXNU_MODEL=$<TARGET_FILE:xnu_model>)
    add_dependencies(released_programs xnu_model)
  endif()
  add_custom_command(OUTPUT ${released}/marker COMMAND ${CMAKE_COMMAND} ${options} -P ${script}
                     DEPENDS ${script} programs/marker.c programs/simulated_workload.c
                             ../bench/real.c VERBATIM)
endif()

if(TARGET cli_linux)
  add_executable(namer programs/namer.c)
  target_link_libraries(namer PRIVATE cli_common cli_linux cli_loops hwtally)
  list(APPEND environment NAMER=$<TARGET_FILE:namer>)
endif()

add_executable(saver programs/saver.c)
target_link_libraries(saver PRIVATE hwtally)
list(APPEND environment SAVER=$<TARGET_FILE:saver>)
if(NOT hwtally_for_macos)
  # It is preloaded into the commands that hwtally runs too, which have no sanitizer.
  add_library(mishaps MODULE programs/mishaps.c)
  target_link_libraries(mishaps PRIVATE ${CMAKE_DL_LIBS})
  target_compile_options(mishaps PRIVATE -fno-sanitize=all)
  target_link_options(mishaps PRIVATE -fno-sanitize=all)
  list(APPEND environment MISHAPS=$<TARGET_FILE:mishaps>)
endif()

# The first Python on PATH may not be the one that has the packages.
find_program(first_python python3)
foreach(python IN ITEMS ${first_python} /usr/bin/python3)
  execute_process(COMMAND ${python} -c "import jsonschema, pytest" RESULT_VARIABLE lacks_modules
                  OUTPUT_QUIET ERROR_QUIET)
  if(NOT lacks_modules AND NOT test_python)
    set(test_python ${python})
  endif()
endforeach()
if(NOT test_python)
  message(FATAL_ERROR "The command's tests need Python with pytest and jsonschema; `make test` "
                      "installs them")
endif()

file(GLOB suites CONFIGURE_DEPENDS */test_*.py)
foreach(suite IN LISTS suites)
  get_filename_component(name ${suite} NAME_WE)
  string(REPLACE test_ cli_ name ${name})
  add_test(NAME ${name} COMMAND ${test_python} -m pytest -q -rs -p no:cacheprovider ${suite})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 TIMEOUT 600)
endforeach()
# On a Mac, root's counters and trace serve one process at a time.
set_tests_properties(cli_as_root PROPERTIES RUN_SERIAL ON)
