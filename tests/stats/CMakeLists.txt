# The statistics, against SciPy.
add_executable(stats_driver driver.c)
target_include_directories(stats_driver PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(stats_driver PRIVATE hwtally)

find_program(first_python python3)
set(command sh -c "echo needs Python with pytest and SciPy && exit 77")
foreach(python IN ITEMS /usr/bin/python3 ${first_python})
  execute_process(COMMAND ${python} -c "import pytest, scipy" RESULT_VARIABLE lacks_modules
                  OUTPUT_QUIET ERROR_QUIET)
  if(NOT lacks_modules)
    set(command ${python} -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/test_scipy.py)
  endif()
endforeach()
add_test(NAME stats_scipy COMMAND ${command})
set_tests_properties(stats_scipy PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600
                     ENVIRONMENT "DRIVER=$<TARGET_FILE:stats_driver>;PYTHONDONTWRITEBYTECODE=1")
