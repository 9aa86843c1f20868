# The Linux back end, on the scripted kernel and on the real one.
add_library(linux_scripted OBJECT scripted.c)
target_link_libraries(linux_scripted PUBLIC test_support hwtally_on_perf_model)

foreach(topic allocation catalog direct_read failures groups hybrid metrics model names passes
              permissions scope vendor_names)
  hwtally_add_test(linux_${topic} SOURCES test_${topic}.c LIBRARIES linux_scripted)
endforeach()
foreach(topic allocation failures)
  target_link_libraries(linux_${topic} PRIVATE failing_alloc)
endforeach()
foreach(topic allocation model passes)
  target_include_directories(linux_${topic} PRIVATE ${PROJECT_SOURCE_DIR}/src)
endforeach()

hwtally_add_test(linux_real_kernel SOURCES test_real_kernel.c LIBRARIES hwtally)

# A build of the command, never installed, runs on the scripted x86 machines.
if(HWTALLY_BUILD_CLI)
  hwtally_add_cli_part(cli_scripted_command scripted_command.c)
  target_link_libraries(cli_scripted_command PUBLIC perf_model)
  hwtally_assemble_cli(hwtally_on_x86 hwtally_on_perf_model cli_linux cli_loops
                       cli_scripted_command)
  target_link_options(hwtally_on_x86 PRIVATE LINKER:--wrap=launcher_wait)

  get_directory_property(test_python DIRECTORY ../cli DEFINITION test_python)
  foreach(topic x86_names x86_plans x86_topdown)
    add_test(NAME linux_${topic} COMMAND ${test_python} -m pytest -q -rs -p no:cacheprovider
                                         ${CMAKE_CURRENT_SOURCE_DIR}/test_${topic}.py)
    set_tests_properties(linux_${topic} PROPERTIES TIMEOUT 600 ENVIRONMENT
                         "HWTALLY_ON_X86=$<TARGET_FILE:hwtally_on_x86>;PYTHONDONTWRITEBYTECODE=1")
  endforeach()
endif()
