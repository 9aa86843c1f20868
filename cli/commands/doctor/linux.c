/* doctor's checks on Linux. */
#include "commands/doctor/findings.h"
#include "linux/diagnose.h"
#include "linux/pmu.h"
#include "linux/tracepoint.h"
#include "linux/vendor.h"
#include "measure/simulated/programs.h"

#include <string.h>
#include <unistd.h>

static void note_raw_settings(findings *raw)
{
    static const char *const paths[] = {"/proc/sys/kernel/perf_event_paranoid",
                                        "/proc/sys/kernel/perf_user_access",
                                        "/proc/sys/kernel/nmi_watchdog",
                                        "/proc/sys/kernel/perf_event_mlock_kb",
                                        "/proc/sys/kernel/perf_event_max_sample_rate",
                                        "/sys/devices/system/cpu/online",
                                        "/sys/devices/system/cpu/smt/active",
                                        (HWT_PMU_DIRECTORY "/cpu/rdpmc"),
                                        (HWT_PMU_DIRECTORY "/cpu/caps/pmu_name")};
    for (size_t i = 0; i < HWT_LENGTH(paths); i++) {
        char text[256];
        if (hwt_os_read_text(paths[i], text, sizeof text) == 0)
            add_finding(raw, VERDICT_FACT, paths[i], NULL, "%s", text);
    }
}

static bool append_name(const char *name, void *names)
{
    return hwt_append(names, 1024, "%s%s", *(char *)names ? " " : "", name);
}

static const char *container_kind(void)
{
    char text[2048];
    if (access("/.dockerenv", F_OK) == 0)
        return "Docker";
    if (access("/run/.containerenv", F_OK) == 0)
        return "Podman";
    if (hwt_os_read_text("/proc/1/cgroup", text, sizeof text) == 0 && strstr(text, "kubepods"))
        return "Kubernetes";
    return access("/run/systemd/container", F_OK) == 0 ? "systemd-nspawn or LXC" : NULL;
}

/* Opens and starts the events through the public API. Afterwards *info's strings are invalid. */
static int try_counting(const char *events, hwtally_event_info *info, hwtally_error *err)
{
    hwtally_options options = HWTALLY_OPTIONS_INIT;
    hwtally_counters *counters;
    options.backend = HWTALLY_BACKEND_PERF_EVENT;
    options.flags = HWT_CAUSE_WITHOUT_NAME;
    *info = (hwtally_event_info){.size = sizeof *info};
    int code = hwtally_open(&counters, events, &options, err);
    if (!code)
        code = hwtally_start(counters, err);
    if (!code)
        hwtally_describe(counters, 0, info, NULL);
    hwtally_close(counters);
    return code;
}

static void examine_privileges(findings *checks)
{
    hwtally_event_info info;
    hwtally_error err;
    int paranoid = 0;
    bool has_setting = hwt_read_kernel_setting("perf_event_paranoid", &paranoid);
    char who[96];
    hwt_format(who, sizeof who, has_setting ? "%s; kernel.perf_event_paranoid is %d" : "%s",
               geteuid() == 0 ? "root" : "an ordinary user", paranoid);
    add_finding(checks, VERDICT_FACT, "privileges", NULL, "%s", who);
    if (!add_outcome(checks, "perf_event", try_counting("cpu-clock", &info, &err), &err,
                     "software events can be counted"))
        return;
    add_outcome(checks, "kernel mode", try_counting("page-faults:k", &info, &err), &err,
                "counts include the kernel");
    uint64_t id;
    int code = hwt_tracepoint_id("sched:sched_switch", &id, &err);
    if (code != HWTALLY_ERR_UNKNOWN_EVENT)
        add_outcome(checks, "tracepoints", code, &err, "they can be named");
}

static void examine_direct_reads(findings *checks, const hwtally_cpu *cpu, uint32_t read_method)
{
    int user_access = 1;
    hwt_read_kernel_setting("perf_user_access", &user_access);
    if (read_method == HWTALLY_READ_DIRECT)
        add_finding(checks, VERDICT_OK, "reads", NULL, "direct, with no system call");
    else if (!user_access && cpu->core_type_count == 1)
        add_finding(
            checks, VERDICT_PROBLEM, "reads", "run `sudo sysctl kernel.perf_user_access=1`",
            "each read in a program is a system call, because direct reads are switched off");
    else
        add_finding(checks, VERDICT_OK, "reads", NULL, "by system call, since %s",
                    cpu->core_type_count > 1 ? "there are several kinds of core"
                                             : "direct reads are forbidden or slower here");
}

static void examine_counters(findings *checks, const hwtally_cpu *cpu)
{
    hwtally_event_info info;
    hwtally_error err;
    if (!add_outcome(checks, "counters", try_counting("cycles", &info, &err), &err,
                     "hardware events can be counted"))
        return;
    examine_direct_reads(checks, cpu, info.read_method);
    int watchdog = 0;
    if (hwt_read_kernel_setting("nmi_watchdog", &watchdog) && watchdog)
        add_finding(checks, VERDICT_PROBLEM, "holders", "run `sudo sysctl kernel.nmi_watchdog=0`",
                    "the NMI watchdog holds one counter");
    else
        add_finding(checks, VERDICT_OK, "holders", NULL,
                    "none; Linux shares the counters between programs");
    if (hwt_vendor_is_installed())
        add_finding(checks, VERDICT_OK, "vendor names", NULL, "libpfm4 is installed");
    else
        add_finding(checks, VERDICT_PROBLEM, "vendor names", "install libpfm4",
                    "only the kernel's event names are known");
}

static void examine_simulator(findings *checks)
{
    hwt_arena arena = {0};
    simulator_program found = {0};
    hwtally_error err;
    int code = find_builtin_simulator(&found, &arena, &err);
    add_outcome(checks, "simulator", code, &err, "--simulate works, in stat, compare and record");
    hwt_arena_free(&arena);
}

void examine_system(findings *checks, findings *raw_settings, const hwtally_cpu *cpu)
{
    char pmus[1024] = "";
    hwt_os_list_directory(HWT_PMU_DIRECTORY, append_name, pmus);
    add_finding(raw_settings, VERDICT_FACT, HWT_PMU_DIRECTORY, NULL, "%s", pmus);
    note_raw_settings(raw_settings);
    const char *container = container_kind();
    if (container || hwt_is_under_seccomp())
        add_finding(checks, VERDICT_FACT, "container", NULL, "%s%s",
                    container ? container : "perhaps",
                    hwt_is_under_seccomp() ? ", with a seccomp filter" : "");
    examine_privileges(checks);
    examine_counters(checks, cpu);
    examine_simulator(checks);
}

int reset_system(const char **summary, hwtally_error *err)
{
    (void)err;
    *summary = "nothing to do: Linux frees a process's counters when it ends";
    return HWTALLY_OK;
}

/* On Linux the kernel places and encodes events, so there is nothing to compare. */
void selftest_system(findings *results)
{
    (void)results;
}
