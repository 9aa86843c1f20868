# scripts/ways-in.sh runs these tests, which build the C++ example themselves. Here it meets the
# warnings and the linter.
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
  get_directory_property(warnings COMPILE_OPTIONS)
  list(FILTER warnings EXCLUDE REGEX "-prototypes$")
  set_directory_properties(PROPERTIES COMPILE_OPTIONS "${warnings}")
  add_library(page_faults_in_cxx OBJECT ${PROJECT_SOURCE_DIR}/examples/page_faults.cpp)
  target_link_libraries(page_faults_in_cxx PRIVATE hwtally::hwtally)
  set_target_properties(page_faults_in_cxx PROPERTIES CXX_STANDARD 11 CXX_EXTENSIONS OFF)
endif()
