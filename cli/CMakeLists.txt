# The command is built in parts too, so that tests can put its macOS half on the XNU model.
function(hwtally_add_cli_part name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src
                                            ${PROJECT_SOURCE_DIR}/cli)
endfunction()

# hwtally_assemble_cli(NAME LIBRARY PART...)
function(hwtally_assemble_cli name library)
  add_executable(${name})
  target_link_libraries(${name} PRIVATE cli_main cli_common ${ARGN} ${library})
endfunction()

# hwtally_embed(NAME FILE...) makes NAME.c from files in page/.
function(hwtally_embed name)
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/page/)
  list(JOIN ARGN , files)
  add_custom_command(OUTPUT ${name}.c DEPENDS ${ARGN} VERBATIM
                     COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DOUTPUT=${name}.c -DFILES=${files}
                             -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
endfunction()

hwtally_embed(page_style style.css)
hwtally_embed(page_script results.js format.js dom.js distributions.js timeline.js measurement.js
                          benchmarks.js comparisons.js regions.js stacks.js flame.js profiles.js
                          notes.js main.js)

hwtally_add_cli_part(cli_common
  page_script.c page_style.c
  command.c defaults.c gate.c help.c options.c request.c survey.c
  input/event_file.c input/json_reader.c input/results_file.c input/words.c
  compare.c diff.c doctor.c list.c plan.c record.c report.c stat.c
  compare/contenders.c compare/regions.c compare/rounds.c compare/warnings.c
  output/csv_export.c output/exports.c output/html.c output/markdown.c output/results_text.c
  output/trackers.c
  profile/builder.c profile/changes.c profile/demangle.c profile/edit.c profile/folded.c
  profile/functions.c profile/intern.c profile/lines.c profile/pprof.c profile/read.c
  profile/samples.c profile/spaces.c profile/text.c
  run/collector.c
  run/simulate/account.c run/simulate/callgrind.c run/simulate/events.c run/simulate/pipes.c
  run/simulate/regions.c run/simulate/simulator.c run/simulate/valgrind.c
  doctor/findings.c doctor/selftest.c
  output/csv.c output/files.c output/perf_layout.c output/progress.c output/stat_output.c
  output/stat_table.c output/topdown.c
  run/invoker.c run/launcher.c run/launcher_process.c run/process_tree.c run/program.c run/runner.c
  run/schedule.c run/series.c run/signals.c)

find_path(JANSSON_INCLUDE_DIR jansson.h)
find_library(JANSSON_LIBRARY NAMES libjansson.a jansson)
if(NOT JANSSON_INCLUDE_DIR OR NOT JANSSON_LIBRARY)
  message(FATAL_ERROR "The command needs Jansson: run `apt install libjansson-dev` or "
                      "`brew install jansson`. The library alone does not: -DHWTALLY_BUILD_CLI=OFF")
endif()
target_include_directories(cli_common SYSTEM PUBLIC ${JANSSON_INCLUDE_DIR})
target_link_libraries(cli_common PUBLIC ${JANSSON_LIBRARY})

# Static libraries are preferred, since each shared one slows every start.
find_path(ZLIB_INCLUDE_DIR zlib.h)
find_library(ZLIB_LIBRARY NAMES libz.a z)
if(NOT ZLIB_INCLUDE_DIR OR NOT ZLIB_LIBRARY)
  message(FATAL_ERROR "The command needs zlib: run `apt install zlib1g-dev`")
endif()
target_include_directories(cli_common SYSTEM PUBLIC ${ZLIB_INCLUDE_DIR})
target_link_libraries(cli_common PUBLIC ${ZLIB_LIBRARY})

hwtally_add_cli_part(cli_main main.c)
hwtally_add_cli_part(cli_loops doctor/loops.c)

if(hwtally_for_macos OR HWTALLY_BUILD_TESTS)
  hwtally_add_cli_part(cli_darwin
    doctor/darwin.c doctor/darwin_selftest.c
    profile/darwin/atos.c profile/darwin/decoder.c profile/darwin/regions.c profile/darwin/sampler.c
    profile/darwin/symbols.c
    run/darwin/children.c run/darwin/counters.c run/darwin/lender.c run/darwin/machine_meter.c
    run/darwin/meter.c run/darwin/process_values.c run/darwin/system.c run/darwin/thread_ids.c
    run/darwin/threads.c)
endif()

if(hwtally_for_macos)
  set(system_part cli_darwin)
else()
  hwtally_add_cli_part(cli_linux
    doctor/linux.c run/linux/anchors.c run/linux/exit_probe.c run/linux/exits.c run/linux/meter.c
    run/linux/system.c
    profile/linux/image.c profile/linux/jit.c profile/linux/libdw.c profile/linux/records.c
    profile/linux/running.c profile/linux/sampler.c profile/linux/symbols.c profile/linux/unwind.c)
  find_path(LIBDW_INCLUDE_DIR elfutils/libdwfl.h)
  if(NOT LIBDW_INCLUDE_DIR)
    message(FATAL_ERROR "The command needs elfutils' headers: run `apt install libdw-dev`")
  endif()
  target_include_directories(cli_linux SYSTEM PRIVATE ${LIBDW_INCLUDE_DIR})
  set(system_part cli_linux)
endif()

hwtally_assemble_cli(hwtally_cli hwtally ${system_part} cli_loops)
if(NOT APPLE)
  # Bound at load, the launcher's children resolve no symbols of their own.
  target_link_options(hwtally_cli PRIVATE LINKER:-z,now LINKER:--gc-sections)
endif()
set_target_properties(hwtally_cli PROPERTIES OUTPUT_NAME hwtally
                                             RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(GNUInstallDirs)
install(TARGETS hwtally_cli RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR} COMPONENT command)

# The manual's writer has to run here.
if(NOT CMAKE_CROSSCOMPILING)
  add_executable(write_manual manual/bash.c manual/fish.c manual/main.c manual/man.c manual/values.c
                              manual/zsh.c)
  target_link_libraries(write_manual PRIVATE cli_common ${system_part} cli_loops hwtally)

  set(share ${PROJECT_BINARY_DIR}/share)
  set(scripts ${CMAKE_CURRENT_SOURCE_DIR}/manual)
  string(TIMESTAMP today %Y-%m-%d UTC) # or the day of SOURCE_DATE_EPOCH
  set(manual ${share}/man1/hwtally.1 ${share}/hwtally.bash ${share}/hwtally.zsh ${share}/hwtally.fish)
  add_custom_command(OUTPUT ${manual} VERBATIM COMMENT "Writing the man pages and completions"
                     COMMAND ${CMAKE_COMMAND} -E make_directory ${share}/man1
                     COMMAND write_manual ${scripts} ${share} ${today}
                     DEPENDS write_manual manual/hwtally.bash manual/hwtally.fish manual/hwtally.zsh)
  add_custom_target(hwtally_manual ALL DEPENDS ${manual})

  set(HWTALLY_ZSH_COMPLETION_DIR "" CACHE STRING
      "Where to install zsh's completions, if not in share/zsh/site-functions")
  set(zsh_folder ${HWTALLY_ZSH_COMPLETION_DIR})
  if(NOT zsh_folder)
    set(zsh_folder ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
  endif()
  install(DIRECTORY ${share}/man1 DESTINATION ${CMAKE_INSTALL_MANDIR} COMPONENT command)
  install(FILES ${share}/hwtally.bash RENAME hwtally COMPONENT command
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install(FILES ${share}/hwtally.zsh RENAME _hwtally COMPONENT command DESTINATION ${zsh_folder})
  install(FILES ${share}/hwtally.fish COMPONENT command
          DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
endif()
