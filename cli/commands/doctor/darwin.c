/* doctor's checks on a Mac, and the reset of what a killed run left on. */
#include "os/darwin.h"
#include "apple/database.h"
#include "apple/kpc.h"
#include "apple/machine.h"
#include "apple/owner_lock.h"
#include "apple/recount.h"
#include "commands/doctor/findings.h"
#include "measure/darwin/trace.h"

#define RESET "run `sudo hwtally doctor --reset`"

static void note_raw_settings(findings *raw)
{
    static const char *const numbers[] = {"hw.cputype",
                                          "hw.cpusubtype",
                                          "hw.cpufamily",
                                          "hw.nperflevels",
                                          "kpc.classes",
                                          "kpc.pmu_version",
                                          "kpc.counting",
                                          "kpc.thread_counting",
                                          "kpc.force_all_ctrs",
                                          "ktrace.state",
                                          "ktrace.active_mask",
                                          "ktrace.owning_pid",
                                          "kern.cpc.secure",
                                          "kern.hv_vmm_present",
                                          "sysctl.proc_translated",
                                          "kern.monotonic.supported"};
    static const char *const texts[] = {"hw.model", "kern.osrelease", "ktrace.configured_by"};
    for (size_t i = 0; i < HWT_LENGTH(numbers); i++) {
        uint32_t value;
        int error = hwt_sysctl_u32(numbers[i], &value);
        add_finding(raw, VERDICT_FACT, numbers[i], NULL, error ? "errno %u" : "0x%x",
                    error ? (unsigned)error : value);
    }
    for (size_t i = 0; i < HWT_LENGTH(texts); i++) {
        char text[128];
        if (hwt_sysctl_text(texts[i], text, sizeof text) == 0)
            add_finding(raw, VERDICT_FACT, texts[i], NULL, "%s", text);
    }
}

static void examine_recount(findings *checks)
{
    hwt_recount recount;
    hwtally_error err;
    int code = hwt_recount_probe(&recount, true, &err);
    if (!code && !recount.has_counts)
        code = hwt_fail_mac_no_pmu(&err);
    add_outcome(checks, "without root", code, &err,
                code || !recount.has_energy ? "cycles, instructions and times"
                : recount.has_levels ? "cycles, instructions, times and energy, by kind of core"
                                     : "cycles, instructions, times and energy");
}

static void examine_database(findings *checks)
{
    hwtally_catalog *catalog;
    hwtally_error err;
    char summary[1280] = "";
    int code = hwtally_catalog_open(&catalog, NULL, &err);
    if (!code)
        hwt_format(summary, sizeof summary, "%s: %zu events, %u fixed and %u configurable counters",
                   catalog->database.name, catalog->count, catalog->database.fixed_count,
                   catalog->database.configurable_count);
    add_outcome(checks, "database", code, &err, summary);
    hwtally_catalog_close(catalog);
}

static void examine_kperfdata(findings *checks)
{
    hwtally_kperfdata *kperfdata;
    hwtally_error err;
    uint32_t layout = 0;
    int code = hwtally_kperfdata_open(&kperfdata, NULL, &err);
    if (!code)
        code = hwtally_kpep_event_layout(kperfdata, NULL, &layout, &err);
    if (code)
        add_finding(checks, VERDICT_FACT, "kperfdata", NULL, "%s; counting works without it",
                    err.cause);
    else
        add_finding(checks, VERDICT_OK, "kperfdata", NULL, "it loads, and has event layout %u",
                    layout);
    hwtally_kperfdata_close(kperfdata);
}

static int fail_held_by(pid_t holder, hwtally_error *err)
{
    char name[64] = "";
    if (hwt_os_process_name(holder, name, sizeof name))
        hwt_copy(name, sizeof name, "using hwtally");
    return hwt_fail(err, HWTALLY_ERR_BUSY, "wait for it to finish, or stop it",
                    "process %d (%s) holds the counters", (int)holder, name);
}

/* Returns whether the trace is in use. */
static bool examine_trace(findings *checks)
{
    uint32_t state = HWT_KTRACE_OFF;
    char name[64];
    hwt_sysctl_u32("ktrace.state", &state);
    pid_t holder = hwt_trace_holder(name, sizeof name);
    if (holder)
        add_finding(checks, VERDICT_PROBLEM, "trace",
                    "quit it; until then stat has only what needs no root",
                    "process %d (%s) holds the kernel's trace", (int)holder, name);
    else if (state == HWT_KTRACE_FOREGROUND)
        add_finding(checks, VERDICT_PROBLEM, "trace", RESET,
                    "a process that has gone left it switched on");
    else
        add_finding(checks, VERDICT_OK, "trace", NULL, "%s",
                    state == HWT_KTRACE_OFF ? "free" : "a background tool has it, and gives way");
    return holder != 0;
}

/* kperf is NULL without root, and then only holders that use hwtally can be seen. */
static void examine_holders(findings *checks, const hwtally_kperf *kperf, bool is_traced)
{
    hwtally_error err;
    pid_t holder = hwt_owner_lock_holder();
    int forced = 0;
    bool is_arm = false;
    hwt_apple_is_arm(&is_arm);
    if (holder)
        add_outcome(checks, "holders", fail_held_by(holder, &err), &err, NULL);
    else if (!kperf)
        add_finding(checks, VERDICT_FACT, "holders", NULL,
                    "no user of hwtally; only root can see others");
    else if (is_arm && kperf->kpc_force_all_ctrs_get(&forced) == 0 && forced)
        add_finding(checks, VERDICT_PROBLEM, "holders", "quit Instruments or the other profiler",
                    "another process holds the counters");
    else if ((kperf->kpc_get_counting() & HWTALLY_KPC_CONFIGURABLE) && !is_traced)
        add_finding(checks, VERDICT_PROBLEM, "holders", RESET,
                    "the counters are running with no owner, as a killed run leaves them");
    else
        add_finding(checks, VERDICT_OK, "holders", NULL, "the counters are free");
}

void examine_system(findings *checks, findings *raw_settings, const hwtally_cpu *cpu)
{
    note_raw_settings(raw_settings);
    if (cpu->is_translated)
        add_finding(checks, VERDICT_PROBLEM, "Rosetta", "install the arm64 build of hwtally",
                    "this is the Intel build, and the real CPU is hidden from it");
    examine_recount(checks);
    examine_database(checks);
    hwtally_error err;
    hwtally_kperf *kperf = NULL;
    if (!add_outcome(checks, "counters", hwt_kpc_check_present(&err), &err, "the kernel has kpc"))
        return;
    bool is_usable =
        add_outcome(checks, "kperf", hwtally_kperf_open(&kperf, NULL, &err), &err, "it loads");
    examine_kperfdata(checks);
    is_usable = is_usable && add_outcome(checks, "privileges", hwt_kpc_check_privilege(kperf, &err),
                                         &err, "root: any event can be counted");
    examine_holders(checks, is_usable ? kperf : NULL, examine_trace(checks));
    hwtally_kperf_close(kperf);
}

/* Taking the counters first proves that no live process holds them. */
static int reset_with(const hwtally_kperf *kperf, hwtally_error *err)
{
    bool is_arm = false;
    hwt_kpc kpc;
    char name[64];
    /* A profiler need not force the counters to use them, and forcing would shift its slots. */
    pid_t tracer = hwt_trace_holder(name, sizeof name);
    if (tracer)
        return hwt_fail(err, HWTALLY_ERR_BUSY, "quit it, and try again",
                        "process %d (%s) holds the kernel's trace", (int)tracer, name);
    hwt_apple_is_arm(&is_arm);
    int code = hwt_kpc_take(&kpc, kperf, !is_arm, err);
    if (code)
        return code;
    code = trace_reset(err);
    if (code) {
        kperf->kpc_force_all_ctrs_set(0);
        return code;
    }
    kpc.saved =
        (hwt_kpc_state){.has_periods = kpc.saved.has_periods, .has_actions = kpc.saved.has_actions};
    int error = hwt_kpc_restore(&kpc, false);
    return error ? hwt_kpc_explain(error, "stop the counters", err) : HWTALLY_OK;
}

int reset_system(const char **summary, hwtally_error *err)
{
    *summary = "nothing to do: this Mac has no counters";
    if (hwt_kpc_check_present(NULL) == HWTALLY_ERR_NO_PMU)
        return HWTALLY_OK;
    hwtally_kperf *kperf;
    hwt_owner_lock lock = {0};
    int code = hwtally_kperf_open(&kperf, NULL, err);
    if (!code && (code = hwt_kpc_check_privilege(kperf, err)) == HWTALLY_ERR_PERMISSION)
        hwt_set_remedy(err, RESET);
    pid_t holder = code ? 0 : hwt_owner_lock_take(&lock);
    if (!code)
        code = holder ? fail_held_by(holder, err) : reset_with(kperf, err);
    hwt_owner_lock_release(&lock);
    hwtally_kperf_close(kperf);
    *summary = "the counters and the kernel's trace are switched off";
    return code;
}
