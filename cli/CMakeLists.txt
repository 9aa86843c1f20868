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

# hwtally_embed(NAME FILE...) makes NAME.c from files in formats/page/.
function(hwtally_embed name)
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/formats/page/)
  list(JOIN ARGN , files)
  add_custom_command(OUTPUT ${name}.c DEPENDS ${ARGN} VERBATIM
                     COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DOUTPUT=${name}.c -DFILES=${files}
                             -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
endfunction()

hwtally_embed(page_style style.css)
hwtally_embed(page_script results.js format.js dom.js views.js
                          distributions.js timeline.js measurement.js plots.js
                          benchmarks.js comparisons.js regions.js stacks.js scope.js flame.js
                          colours.js culprits.js call_tree.js function_table.js function_details.js
                          explorer.js profiles.js notes.js main.js)

hwtally_add_cli_part(cli_common
  page_script.c page_style.c
  commands/commands.c commands/compare.c commands/diff.c commands/doctor.c
  commands/list.c commands/perf_options.c commands/plan.c commands/record.c commands/remedy.c
  commands/report.c
  commands/compare_results.c commands/explain.c commands/settings.c commands/stat.c
  commands/append.c commands/run_profiles.c
  commands/doctor/findings.c commands/doctor/selftest.c
  options/command.c options/help.c options/parse.c
  formats/causes_json.c formats/csv.c formats/csv_export.c formats/exports.c formats/folded.c
  formats/firefox.c formats/full_table.c formats/html.c
  formats/json_reader.c formats/json_splitter.c formats/markdown.c formats/perf_layout.c
  formats/pprof.c
  formats/profile_reader.c formats/results_file.c formats/results_reader.c formats/stat_output.c
  formats/trackers.c
  formats/view_json.c
  views/causes.c views/changes.c views/digest.c views/gate.c views/profile.c
  views/profile_changes.c views/profile_lines.c views/profile_parts.c views/profile_search.c
  views/profile_source.c views/profile_tree.c
  views/profile_limits.c views/profile_metrics.c views/profile_waits.c
  views/hot_source.c views/profile_instructions.c views/ranking.c views/results.c views/short_names.c
  views/measurement.c views/plots.c views/summary.c views/topdown.c
  sample/counts.c sample/formulas.c sample/sampler.c sample/simulated.c sample/sink.c
  sample/source_hashes.c sample/stretches.c sample/warnings.c
  measure/availability.c measure/benchmarks.c measure/collector.c measure/event_file.c
  measure/report_folder.c measure/request.c measure/runner.c measure/schedule.c measure/series.c
  measure/control.c measure/id_list.c measure/switching.c
  measure/compare/variants.c measure/compare/regions.c measure/compare/rounds.c
  measure/compare/lockstep.c measure/compare/warnings.c
  measure/compare/by_benchmark.c
  measure/compare/git/file_copy.c measure/compare/git/repository.c measure/compare/git/sides.c
  measure/compare/git/trees.c measure/compare/git/workspace.c
  measure/simulated/callgrind.c measure/simulated/gaps.c measure/simulated/log.c
  measure/simulated/marked_regions.c measure/simulated/marks.c measure/simulated/pipes.c
  measure/simulated/process_totals.c measure/simulated/programs.c measure/simulated/records.c
  measure/simulated/simulator.c measure/simulated/valgrind.c
  symbols/build_id.c symbols/disassembly.c symbols/missing_maps.c
  symbols/demangle.c symbols/naming_progress.c symbols/spaces.c symbols/symboliser.c
  profile/builder.c profile/causes.c profile/changes.c profile/edit.c profile/intern.c
  profile/lines.c profile/match.c profile/metrics.c
  profile/names.c profile/table.c profile/tree.c profile/unwinding.c
  profile/tracks.c formats/profile_writer.c
  process/launcher.c process/launcher_process.c process/process_tree.c process/program.c
  process/output_pipe.c process/privileges.c process/process_groups.c
  process/signals.c process/tool.c process/words.c
  support/errors.c support/fatal_signal.c support/files.c support/invoker.c support/progress.c
  support/source.c)

# By a relative path, so that an installed tree can be moved.
include(GNUInstallDirs)
file(RELATIVE_PATH simulator_folder ${CMAKE_INSTALL_FULL_BINDIR}
     ${CMAKE_INSTALL_FULL_LIBEXECDIR}/hwtally)
set_source_files_properties(measure/simulated/programs.c PROPERTIES
                            COMPILE_DEFINITIONS INSTALLED_SIMULATOR_FOLDER="${simulator_folder}")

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
hwtally_add_cli_part(cli_loops commands/doctor/loops.c)

if(hwtally_for_macos OR HWTALLY_BUILD_TESTS)
  hwtally_add_cli_part(cli_darwin
    commands/doctor/darwin.c commands/doctor/darwin_selftest.c
    sample/darwin/decoder.c sample/darwin/periods.c sample/darwin/sampler.c
    sample/darwin/stacks.c sample/darwin/tree.c
    measure/darwin/children.c measure/darwin/kpc_passes.c measure/darwin/shared_counters.c
    measure/darwin/machine_meter.c measure/darwin/meter.c measure/darwin/process_values.c
    measure/darwin/thread_ids.c measure/darwin/thread_totals.c measure/darwin/threads.c
    measure/darwin/trace.c
    symbols/darwin/atos.c symbols/darwin/image.c symbols/darwin/macho.c symbols/darwin/slices.c
    symbols/darwin/mappings.c symbols/darwin/symbols.c
    process/darwin/system.c process/darwin/xnu.c)
endif()

if(hwtally_for_macos)
  set(system_part cli_darwin)
else()
  hwtally_add_cli_part(cli_linux
    commands/doctor/linux.c
    sample/linux/events.c sample/linux/frame_rules.c sample/linux/records.c sample/linux/rings.c
    sample/linux/running.c sample/linux/sampler.c sample/linux/thread_ends.c sample/linux/unwind.c
    sample/linux/waits.c symbols/linux/kernel.c
    measure/linux/swap_guard.c measure/linux/exit_probe.c measure/linux/exits.c measure/linux/meter.c
    measure/linux/cgroup.c measure/linux/ring.c
    symbols/linux/image.c symbols/linux/jit.c symbols/linux/mapped_file.c symbols/linux/plt.c
    symbols/linux/line_table.c symbols/linux/libdw.c symbols/linux/symbol_table.c
    symbols/linux/debug_file.c symbols/linux/debug_info.c symbols/linux/debug_sections.c
    symbols/linux/code_spans.c symbols/linux/debuginfod.c symbols/linux/symbols.c
    process/linux/system.c)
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

install(TARGETS hwtally_cli RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR} COMPONENT command)

# The manual's writer has to run here.
if(NOT CMAKE_CROSSCOMPILING)
  add_executable(write_manual write_manual.c options/manual/bash.c options/manual/fish.c
                              options/manual/man.c options/manual/values.c options/manual/zsh.c)
  target_link_libraries(write_manual PRIVATE cli_common ${system_part} cli_loops hwtally)

  set(share ${PROJECT_BINARY_DIR}/share)
  set(scripts ${CMAKE_CURRENT_SOURCE_DIR}/options/manual)
  string(TIMESTAMP today %Y-%m-%d UTC) # or the day of SOURCE_DATE_EPOCH
  set(manual ${share}/man1/hwtally.1 ${share}/hwtally.bash ${share}/hwtally.zsh ${share}/hwtally.fish)
  add_custom_command(OUTPUT ${manual} VERBATIM COMMENT "Writing the man pages and completions"
                     COMMAND ${CMAKE_COMMAND} -E make_directory ${share}/man1
                     COMMAND write_manual ${scripts} ${share} ${today}
                     DEPENDS write_manual ${scripts}/hwtally.bash ${scripts}/hwtally.fish
                             ${scripts}/hwtally.zsh)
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
