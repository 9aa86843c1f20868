# The command is built in parts too, so that tests can put its macOS half on the XNU model.
function(hwtally_add_cli_part name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src
                                            ${PROJECT_SOURCE_DIR}/cli)
endfunction()

# hwtally_assemble_cli(NAME LIBRARY PART...)
function(hwtally_assemble_cli name library)
  add_executable(${name})
  target_link_libraries(${name} PRIVATE cli_common ${ARGN} ${library})
endfunction()

hwtally_add_cli_part(cli_common
  event_file.c help.c main.c options.c request.c survey.c
  doctor.c list.c plan.c stat.c
  doctor/findings.c doctor/selftest.c
  output/csv.c output/files.c output/perf_layout.c output/progress.c output/stat_output.c
  output/stat_table.c output/topdown.c
  run/invoker.c run/launcher.c run/launcher_process.c run/process_tree.c run/program.c run/runner.c
  run/schedule.c run/series.c run/signals.c)
hwtally_add_cli_part(cli_loops doctor/loops.c)

if(APPLE OR HWTALLY_BUILD_TESTS)
  hwtally_add_cli_part(cli_darwin
    doctor/darwin.c doctor/darwin_selftest.c
    run/darwin/counters.c run/darwin/machine_meter.c run/darwin/meter.c run/darwin/process_values.c
    run/darwin/threads.c)
endif()

if(APPLE)
  hwtally_assemble_cli(hwtally_cli hwtally cli_darwin cli_loops)
else()
  hwtally_add_cli_part(cli_linux
    doctor/linux.c run/linux/anchors.c run/linux/exit_probe.c run/linux/exits.c run/linux/meter.c)
  hwtally_assemble_cli(hwtally_cli hwtally cli_linux cli_loops)
  # Bound at load, the launcher's children resolve no symbols of their own.
  target_link_options(hwtally_cli PRIVATE LINKER:-z,now LINKER:--gc-sections)
endif()
set_target_properties(hwtally_cli PROPERTIES OUTPUT_NAME hwtally
                                             RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
