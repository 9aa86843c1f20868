"""Mistakes that could be made in the macOS code. Some test must fail for each."""

from typing import NamedTuple


class Fault(NamedTuple):
    name: str
    suite: str  # the CTest test that should catch it
    path: str
    right: str  # occurs exactly once in the file
    wrong: str


FAULTS = [
    Fault(
        "arm-counts-32-bit-mode",
        "apple_counting",
        "src/apple/encode.c",
        "ARM_USER_MODE = 0x20000",
        "ARM_USER_MODE = 0x10000",
    ),
    Fault(
        "intel-modes-swapped",
        "apple_counting",
        "src/apple/encode.c",
        "INTEL_USER_MODE = 1 << 16, INTEL_KERNEL_MODE = 1 << 17",
        "INTEL_USER_MODE = 1 << 17, INTEL_KERNEL_MODE = 1 << 16",
    ),
    Fault(
        "periods-not-restored",
        "apple_counting",
        "src/apple/kpc.c",
        "put_periods(kpc, saved.periods, in_signal)",
        "put_periods(kpc, none.periods, in_signal)",
    ),
    Fault(
        "actions-not-restored-in-signal",
        "apple_process_life",
        "src/apple/kpc.c",
        'write_directly("kpc.actionid", actions,',
        'write_directly("kpc.action_id", actions,',
    ),
    Fault(
        "staged-config-left-on-show",
        "apple_counting",
        "src/apple/kpc.c",
        "kpc->is_intel && CALL_TWICE",
        "!kpc->is_intel && CALL_TWICE",
    ),
    Fault(
        "flag-released-after-thread-counting",
        "apple_restore",
        "src/apple/kpc.c",
        "    keep_first(&error, CALL_TWICE(force(calls, false)));\n",
        "    if (saved.thread_counting)\n"
        "        calls->kpc_set_thread_counting(saved.thread_counting);\n"
        "    keep_first(&error, CALL_TWICE(force(calls, false)));\n"
        "    saved.thread_counting = 0;\n",
    ),
    Fault(
        "state-saved-after-forcing",
        "apple_restore",
        "src/apple/kpc.c",
        "    read_config(kperf, &kpc->saved);\n",
        "    read_switches(kperf, &kpc->saved);\n    read_config(kperf, &kpc->saved);\n",
    ),
    Fault(
        "stop-of-one-class-missed",
        "apple_interference",
        "src/apple/kpc.c",
        "if ((now.counting & HWT_KPC_CLASSES) != HWT_KPC_CLASSES)",
        "if (!(now.counting & HWT_KPC_CLASSES))",
    ),
    Fault(
        "reprogramming-seen-in-8-bits",
        "apple_interference",
        "src/apple/kpc.c",
        "#define SELECTOR_BITS UINT64_C(0xffff)",
        "#define SELECTOR_BITS UINT64_C(0xff)",
    ),
    Fault(
        "slot-leaves-out-fixed-counters",
        "apple_counting",
        "src/apple/lease.c",
        "(uint8_t)(lease.kpc.fixed_count + (uint32_t)word)",
        "(uint8_t)word",
    ),
    Fault(
        "slot-uses-database-fixed-count",
        "apple_counting",
        "src/apple/lease.c",
        "(uint8_t)(lease.kpc.fixed_count + (uint32_t)word)",
        "(uint8_t)(request->fixed_count + (uint32_t)word)",
    ),
    Fault(
        "joiner-misses-interference",
        "apple_interference",
        "src/apple/lease.c",
        "lease.holders ? hwt_kpc_check_undisturbed(&lease.kpc, err)",
        "lease.holders ? HWTALLY_OK",
    ),
    Fault(
        "cpu-rows-of-wrong-width",
        "apple_per_cpu",
        "src/apple/kpc_source.c",
        "counts + cpu * source->counter_count",
        "counts + cpu * HWTALLY_KPC_MAX_COUNTERS",
    ),
    Fault(
        "ticks-taken-for-nanoseconds",
        "apple_no_root",
        "src/apple/recount.c",
        "hwt_scale(ticks, recount->tick_numerator, recount->tick_denominator)",
        "hwt_scale(ticks, recount->tick_numerator, recount->tick_numerator)",
    ),
    Fault(
        "core-types-swapped-for-process",
        "apple_no_root",
        "src/apple/recount.c",
        "usage[total_at[field] / 8] - usage[fastest_at[field] / 8]",
        "usage[fastest_at[field] / 8]",
    ),
    Fault(
        "performance-times-swapped",
        "apple_no_root",
        "src/apple/recount.c",
        "{320, 328, 304, 312, 344}",
        "{320, 328, 312, 304, 344}",
    ),
    Fault(
        "core-types-swapped-on-macos-12",
        "apple_no_root",
        "src/apple/machine.c",
        "i > 0 && i == levels - 1",
        "i == 0 && levels > 1",
    ),
    Fault(
        "timer-period-converted-backwards",
        "cli_mac_record",
        "cli/measure/darwin/trace.c",
        "hwt_scale(ns, denominator, numerator)",
        "hwt_scale(ns, numerator, denominator)",
    ),
    Fault(
        "trace-buffer-left-behind",
        "cli_mac_trace",
        "cli/measure/darwin/trace.c",
        "int kdebug_error = darwin_kdebug(REMOVE, 0, NULL, NULL);",
        "int kdebug_error = darwin_kdebug(ENABLE, 0, NULL, NULL);",
    ),
    Fault(
        "lost-records-ignored",
        "apple_thread_totals",
        "cli/measure/darwin/thread_totals.c",
        "    totals->lost_records = true;\n",
        "",
    ),
    Fault(
        "launcher-counted",
        "apple_thread_totals",
        "cli/measure/darwin/thread_totals.c",
        "thread->is_launchers ? 0 : delta",
        "delta",
    ),
    Fault(
        "timebase-upside-down",
        "apple_no_root",
        "src/os/darwin.c",
        "*numerator = timebase.numer;\n    *denominator = timebase.denom;",
        "*numerator = timebase.denom;\n    *denominator = timebase.numer;",
    ),
    Fault(
        "empty-process-reply-taken-for-success",
        "cli_mac_subjects",
        "src/os/darwin.c",
        "return length > 0 ? 0 : errno;",
        "return length >= 0 ? 0 : errno;",
    ),
    Fault(
        "time-on-cpu-left-in-ticks",
        "cli_mac_samples",
        "cli/measure/darwin/process_values.c",
        "hwt_recount_count(&m->recount, HWT_TASK_CLOCK, before, after)",
        "hwt_recount_count(&m->recount, HWT_TASK_CLOCK, before, after) * 3 / 125",
    ),
    Fault(
        "backward-counts-ignored",
        "cli_mac_samples",
        "cli/measure/darwin/process_values.c",
        "if (run->totals.has_bad_sample)",
        "if (run->totals.has_bad_sample && !has_counts)",
    ),
    Fault(
        "machine-misses-interference",
        "cli_mac_subjects",
        "cli/measure/darwin/machine_meter.c",
        "if (!m->disturbance.code)\n",
        "if (m->disturbance.code)\n",
    ),
    Fault(
        "blessing-not-withdrawn",
        "cli_mac_regions",
        "cli/measure/darwin/trace.c",
        "        return;\n    set_blessed_pid(-1);\n",
        "        return;\n",
    ),
    Fault(
        "signed-addresses-not-stripped",
        "cli_mac_record",
        "cli/sample/darwin/stacks.c",
        "r->arguments[i] & ADDRESS_BITS;",
        "r->arguments[i];",
    ),
    Fault(
        "profile-ignores-disorder",
        "apple_samples",
        "cli/sample/darwin/decoder.c",
        "r->id == KDEBUG_LOST || r->id == KDEBUG_OUT_OF_ORDER",
        "r->id == KDEBUG_LOST",
    ),
    Fault(
        "overflow-mode-bit-misplaced",
        "cli_mac_record",
        "cli/sample/darwin/decoder.c",
        "OVERFLOW_IN_KERNEL = 1,",
        "OVERFLOW_IN_KERNEL = 2,",
    ),
    Fault(
        "captured-address-ignored",
        "cli_mac_record_events",
        "cli/sample/darwin/decoder.c",
        "ADDRESS_IS_EXACT = 8",
        "ADDRESS_IS_EXACT = 16",
    ),
    Fault(
        "every-counter-has-one-period",
        "cli_mac_record_events",
        "src/apple/kpc.c",
        "kpc->overflow.periods[i]",
        "kpc->overflow.periods[0]",
    ),
    Fault(
        "exec-counts-time-twice",
        "cli_mac_record_events",
        "cli/sample/darwin/tree.c",
        "replaced->is_replaced = true;",
        "replaced->is_replaced = false;",
    ),
    Fault(
        "new-thread-waits-since-birth",
        "cli_mac_record_waits",
        "cli/sample/darwin/tree.c",
        "thread->was_born = true;",
        "thread->was_born = false;",
    ),
    Fault(
        "pet-state-bit-misplaced",
        "cli_mac_record_waits",
        "cli/sample/darwin/decoder.c",
        "THREAD_IS_WAITING = 4",
        "THREAD_IS_WAITING = 2",
    ),
]
