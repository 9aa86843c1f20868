# The library's source files, for the build and for the single file that is made of them.
set(hwtally_core_sources
  base/arena.c base/duration.c base/error.c base/file.c base/json.c base/map.c base/number.c
  base/sized.c base/suggest.c base/text.c base/version.c
  os/descriptor.c os/file_time.c os/side_stack.c os/unload.c
  os/exit_hook.c os/posix.c os/process_mark.c os/signal_hold.c os/system_library.c os/user.c
  events/catalog.c events/event.c events/grammar.c events/names.c events/passes.c events/placement.c
  events/portable.c events/pass_search.c events/terms.c
  apple/chip.c apple/database.c apple/encode.c apple/frameworks.c apple/intel_limits.c apple/kpep.c
  apple/plist.c apple/plist_binary.c apple/plist_xml.c
  simulated/events.c simulated/source.c
  counters/apple_access.c counters/chip.c counters/cores.c counters/delta.c counters/describe.c
  counters/handle.c counters/platform.c counters/read.c counters/system.c
  stats/median.c stats/shift.c stats/shuffle.c
  results/compare.c results/cores.c results/destination.c results/file_name.c results/merge.c results/output.c
  results/results.c results/write.c
  metrics/compute.c metrics/derived.c metrics/formula.c metrics/open.c metrics/ratios.c
  metrics/recipes.c
  text/benchmarks.c text/comparisons.c text/grid.c text/notes.c text/terminal.c
  text/quantity.c text/region_tree.c text/table.c text/table_print.c
  text/cells.c text/view.c text/view_print.c
  regions/at_exit.c regions/collect.c regions/collector.c regions/counters.c regions/empty_region.c
  regions/marks.c regions/names.c regions/own_file.c regions/print.c regions/process.c
  regions/report.c regions/setup.c regions/simulated.c regions/standard_error.c regions/state.c
  regions/suspend.c regions/thread.c regions/tree.c
  bench/arguments.c bench/main.c bench/measure.c bench/pauses.c bench/registry.c
  bench/signals.c)

set(hwtally_darwin_sources
  os/darwin.c os/user_darwin.c
  apple/kpc.c apple/kpc_plan.c apple/kpc_source.c apple/lease.c apple/lease_export.c apple/machine.c
  apple/owner_lock.c apple/platform.c apple/recount.c apple/recount_source.c)

set(hwtally_linux_sources
  os/user_linux.c
  linux/descriptor.c linux/prctl_watch.c
  linux/catalog.c linux/chip.c linux/cpu.c linux/diagnose.c linux/generic.c linux/grouping.c
  linux/native.c linux/perf_source.c linux/plan.c linux/platform.c linux/pmu.c
  linux/portable_names.c linux/set.c linux/tracepoint.c linux/values.c linux/vendor.c
  linux/x86_names.c)

# Tests swap these two for their models.
set(hwtally_apple_paths_sources os/apple_paths.c)
set(hwtally_linux_kernel_sources os/linux.c)
