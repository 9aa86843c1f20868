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

# add_user_test(NAME LIBRARY SYSTEM)
function(add_user_test name library system)
  set(cli ${PROJECT_SOURCE_DIR}/cli)
  file(GLOB system_sources ${cli}/process/${system}/*.c)
  hwtally_add_test(${name} SOURCES test_user.c ${cli}/process/privileges.c ${system_sources}
                   LIBRARIES ${library})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src ${cli})
endfunction()
if(hwtally_for_macos)
  add_user_test(unit_user hwtally darwin)
else()
  add_user_test(unit_user hwtally linux)
endif()
# The model changes the user of one thread, and ThreadSanitizer adds a second to a forked child.
if(TARGET hwtally_on_xnu_model AND NOT HWTALLY_SANITIZE MATCHES thread)
  add_user_test(unit_user_on_mac hwtally_on_xnu_model darwin)
  target_compile_definitions(unit_user_on_mac PRIVATE ON_XNU_MODEL)
endif()

# The command's profile model needs nothing else of the command.
if(HWTALLY_BUILD_CLI)
  set(model formats/profile_writer.c sample/counts.c sample/sink.c sample/stretches.c
            symbols/spaces.c
            symbols/symboliser.c symbols/naming_progress.c
            process/signals.c support/errors.c support/fatal_signal.c support/invoker.c
            support/progress.c profile/lines.c
            profile/builder.c profile/changes.c profile/intern.c profile/match.c profile/names.c profile/unwinding.c
            profile/table.c)
  list(TRANSFORM model PREPEND ${PROJECT_SOURCE_DIR}/cli/)
  hwtally_add_test(unit_profile SOURCES test_profile.c ${model} LIBRARIES hwtally ${JANSSON_LIBRARY})
  target_include_directories(unit_profile PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/cli)
  target_include_directories(unit_profile SYSTEM PRIVATE ${JANSSON_INCLUDE_DIR})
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
