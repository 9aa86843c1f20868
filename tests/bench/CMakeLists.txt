# The benchmark harness, the Google Benchmark header and the examples. The suites share the fixtures
# of the command's tests.
get_directory_property(test_python DIRECTORY ../cli DEFINITION test_python)
get_directory_property(environment DIRECTORY ../cli DEFINITION environment)
list(APPEND environment PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli/helpers)

macro(add_program name source)
  add_executable(bench_${name} ${source})
  target_link_libraries(bench_${name} PRIVATE ${ARGN})
  # They need the optimiser, and faults that are all their own.
  target_compile_options(bench_${name} PRIVATE -O2 -fno-sanitize=all)
  string(TOUPPER BENCH_${name} variable)
  list(APPEND environment ${variable}=$<TARGET_FILE:bench_${name}>)
endmacro()

# Sanitized objects from one compiler cannot be linked by the other.
if(CMAKE_C_COMPILER_ID STREQUAL "Clang" AND NOT DEFINED ENV{CXX})
  find_program(CMAKE_CXX_COMPILER clang++)
endif()
include(CheckLanguage)
check_language(CXX)
get_directory_property(options COMPILE_OPTIONS)
list(TRANSFORM options REPLACE "^-W.*-prototypes$" "$<$<COMPILE_LANGUAGE:C>:\\0>")
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${options}")

add_program(many many.c hwtally)
add_program(real real.c hwtally)
if(TARGET hwtally_on_xnu_model)
  add_program(scripted scripted.c hwtally_on_xnu_model)
  target_link_options(bench_scripted PRIVATE LINKER:--wrap=hwt_os_now)
endif()

if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
  set(CMAKE_CXX_STANDARD 11)
  set(CMAKE_CXX_EXTENSIONS OFF)
  add_program(from_cxx from_cxx.cpp hwtally)
  find_package(benchmark QUIET)
endif()
if(benchmark_FOUND)
  add_program(google google.cpp hwtally benchmark::benchmark)
endif()
if(benchmark_FOUND AND TARGET hwtally_on_xnu_model)
  add_program(google_on_mac google.cpp hwtally_on_xnu_model benchmark::benchmark)
  target_compile_definitions(bench_google_on_mac PRIVATE ON_XNU_MODEL)
endif()

if(HWTALLY_BUILD_EXAMPLES)
  list(APPEND environment EXAMPLES=${PROJECT_BINARY_DIR}/examples)
  set(arguments_of_branches -r 2 --run-time 1)
  get_directory_property(examples DIRECTORY ../../examples BUILDSYSTEM_TARGETS)
  foreach(example IN LISTS examples)
    string(REPLACE example_ arguments_of_ arguments ${example})
    add_test(NAME ${example} COMMAND ${example} ${${arguments}})
    set_tests_properties(${example} PROPERTIES TIMEOUT 120)
  endforeach()
endif()

foreach(topic examples gathered google limits on_mac real)
  add_test(NAME bench_${topic} COMMAND ${test_python} -m pytest -q -rs -p no:cacheprovider
                                       ${CMAKE_CURRENT_SOURCE_DIR}/test_${topic}.py)
  set_tests_properties(bench_${topic} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77
                       TIMEOUT 600)
endforeach()
