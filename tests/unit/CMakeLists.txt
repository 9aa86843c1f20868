# The library's parts, each on its own.
foreach(topic arena error file formula grammar json limits locale map metrics number placement
              quantity report results sized suggest summary terms text)
  hwtally_add_test(unit_${topic} SOURCES test_${topic}.c LIBRARIES hwtally)
  target_include_directories(unit_${topic} PRIVATE ${PROJECT_SOURCE_DIR}/src)
endforeach()
target_sources(unit_summary PRIVATE ${PROJECT_SOURCE_DIR}/cli/views/summary.c)
target_include_directories(unit_summary PRIVATE ${PROJECT_SOURCE_DIR}/cli)
if(HWTALLY_SANITIZE)
  target_compile_definitions(unit_limits PRIVATE IS_SANITIZED)
endif()

# Few Linux systems have a locale with decimal commas installed, but many can compile one.
set(locales ${CMAKE_CURRENT_BINARY_DIR}/locales)
find_program(LOCALEDEF localedef)
if(LOCALEDEF AND CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT EXISTS ${locales})
  file(MAKE_DIRECTORY ${locales})
  execute_process(COMMAND ${LOCALEDEF} -i tr_TR -f ISO-8859-9 ${locales}/tr_TR.ISO8859-9
                  OUTPUT_QUIET ERROR_QUIET)
endif()
if(EXISTS ${locales}/tr_TR.ISO8859-9/LC_NUMERIC)
  set_tests_properties(unit_locale PROPERTIES ENVIRONMENT LOCPATH=${locales})
endif()
