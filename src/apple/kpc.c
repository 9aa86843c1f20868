#include "apple/kpc.h"

#include "apple/lease_export.h"
#include "apple/machine.h"
#include "os/darwin.h"
#include "os/posix.h"
#include "os/user.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define SELECTOR_BITS UINT64_C(0xffff)
#define MODE_BITS UINT64_C(0xf0000)

/* Gives 0 or an errno. The framework can fail without setting errno, so errno is cleared first. */
#define CALL(expression) (errno = 0, (expression) == 0 ? 0 : errno ? errno : EIO)
/* Retries once, for steps whose failure would leave the machine changed or its state unknown. */
#define CALL_TWICE(expression) (CALL(expression) ? CALL(expression) : 0)

/*
 * The pid that set the force flag. The kernel names none, and a forked child does not inherit it.
 */
static _Atomic pid_t forced_by;

bool hwt_kpc_is_forced(void)
{
    return forced_by == getpid();
}

static int force(const hwtally_kperf *calls, bool on)
{
    int result = calls->kpc_force_all_ctrs_set(on);
    if (result == 0)
        forced_by = on ? getpid() : 0;
    return result;
}

static int fail_busy(hwtally_error *err)
{
    char tool[64];
    bool is_named = hwt_trace_holder(tool, sizeof tool) != 0;
    return hwt_fail(err, HWTALLY_ERR_BUSY, "quit Instruments or the other profiler, and try again",
                    "another process holds the counters%s%s", is_named ? ", probably " : "",
                    is_named ? tool : "");
}

static int fail_disturbed(hwtally_error *err, const char *what)
{
    return hwt_fail(err, HWTALLY_ERR_DISTURBED,
                    "quit Instruments or the other profiler, then stop and start again",
                    "another process %s, so the counts are not valid", what);
}

int hwt_kpc_explain(int error, const char *what, hwtally_error *err)
{
    switch (error) {
    case EPERM:
        if (hwt_os_trusted_variable(HWT_LEASE_VARIABLE))
            return hwt_fail(
                err, HWTALLY_ERR_PERMISSION,
                "add --keep-root, or have the command exec the program",
                "macOS lends the counters to the command itself, but not to its children");
        return hwt_fail(err, HWTALLY_ERR_PERMISSION,
                        "run with sudo; cycles and instructions alone need no root",
                        "macOS lets only root program the counters");
    case EACCES:
        return fail_busy(err);
    case EBUSY:
        return hwt_fail(err, HWTALLY_ERR_BUSY, "shut down any virtual machines, and try again",
                        "the kernel has claimed the counters for itself");
    default:
        return hwt_fail_errno(err, HWTALLY_ERR_SYSTEM, error, HWT_REPORT_BUG, "kpc failed to %s",
                              what);
    }
}

int hwt_kpc_explain_read(int error, hwtally_error *err)
{
    return error == EINVAL ? fail_disturbed(err, "changed how the counters are set up")
                           : hwt_kpc_explain(error, "read every CPU", err);
}

int hwt_kpc_check_present(hwtally_error *err)
{
    uint32_t classes;
    int error = hwt_sysctl_u32("kpc.classes", &classes);
    if (error == ENOENT || error == HWT_DARWIN_ENOTSUP)
        return hwt_fail_mac_no_pmu(err);
    /* Busy counters may be free by the time of the start, which fails if they are not. */
    return error && error != EBUSY ? hwt_kpc_explain(error, "list its classes", err) : HWTALLY_OK;
}

static int read_thread_counting(const hwtally_kperf *calls, uint32_t *classes)
{
    *classes = calls->kpc_get_thread_counting();
    return *classes == UINT32_MAX;
}

/* kpc_get_counting returns 0 both on failure and when nothing counts; only errno tells which. */
static int read_counting(const hwtally_kperf *calls, uint32_t *classes)
{
    *classes = calls->kpc_get_counting();
    return *classes == 0 && errno != 0;
}

int hwt_kpc_check_privilege(const hwtally_kperf *kperf, hwtally_error *err)
{
    uint32_t classes;
    int error = CALL(read_thread_counting(kperf, &classes));
    return error && error != EBUSY ? hwt_kpc_explain(error, "read its state", err) : HWTALLY_OK;
}

static int read_switches(const hwtally_kperf *calls, hwt_kpc_state *state)
{
    int error = CALL_TWICE(read_counting(calls, &state->counting));
    return error ? error : CALL_TWICE(read_thread_counting(calls, &state->thread_counting));
}

static void read_config(const hwtally_kperf *calls, hwt_kpc_state *state)
{
    state->has_config = !CALL_TWICE(calls->kpc_get_config(HWTALLY_KPC_CONFIGURABLE, state->config));
    if (!state->has_config)
        memset(state->config, 0, sizeof state->config);
}

/* Periods or actions that cannot be read are never written, so they need no restoring. */
static void read_sampling(const hwtally_kperf *calls, hwt_kpc_state *state)
{
    state->has_periods = calls->kpc_get_period && calls->kpc_set_period &&
                         !CALL(calls->kpc_get_period(HWTALLY_KPC_CONFIGURABLE, state->periods));
    state->has_actions = calls->kpc_get_actionid && calls->kpc_set_actionid &&
                         !CALL(calls->kpc_get_actionid(HWTALLY_KPC_CONFIGURABLE, state->actions));
}

/* Both counts leave out the power manager's counters until those are forced. */
static int count_counters(hwt_kpc *kpc, hwtally_error *err)
{
    errno = 0;
    uint32_t words = kpc->calls.kpc_get_config_count(HWTALLY_KPC_CONFIGURABLE);
    uint32_t all = words ? kpc->calls.kpc_get_counter_count(HWT_KPC_CLASSES) : 0;
    if (all == 0 && errno)
        return hwt_kpc_explain(errno, "count its counters", err);
    if (words == 0 || all < words || all > HWTALLY_KPC_MAX_COUNTERS)
        return hwt_fail(err, HWTALLY_ERR_SYSTEM, HWT_REPORT_BUG,
                        "kpc reports %u counters and %u config words", all, words);
    kpc->configurable_count = words;
    kpc->fixed_count = all - words;
    return HWTALLY_OK;
}

int hwt_kpc_take(hwt_kpc *kpc, const hwtally_kperf *kperf, bool is_intel, hwtally_error *err)
{
    *kpc = (hwt_kpc){.calls = *kperf, .is_intel = is_intel};
    /*
     * From macOS 26.4 forcing succeeds even if another process has, so read the flag first. On
     * Intel the flag means nothing.
     */
    int forced = 0;
    int error = CALL(kperf->kpc_force_all_ctrs_get(&forced));
    if (error)
        return hwt_kpc_explain(error, "read the force flag", err);
    if (forced && !is_intel && !hwt_kpc_is_forced())
        return fail_busy(err);
    /* Read the counting classes before forcing, which would change them. */
    error = read_switches(kperf, &kpc->saved);
    if (error)
        return hwt_kpc_explain(error, "read its state", err);
    error = CALL(force(kperf, true));
    if (error)
        return hwt_kpc_explain(error, "take the counters from the power manager", err);

    int code = count_counters(kpc, err);
    if (code) {
        (void)CALL_TWICE(force(kperf, false));
        return code;
    }
    read_config(kperf, &kpc->saved);
    /* From macOS 26.4 old selectors read back with no mode bits. Those counters are unused. */
    for (uint32_t i = 0; i < kpc->configurable_count && !is_intel; i++)
        if (!(kpc->saved.config[i] & MODE_BITS))
            kpc->saved.config[i] = 0;
    read_sampling(kperf, &kpc->saved);
    return HWTALLY_OK;
}

/* Always class CONFIGURABLE alone: with FIXED, Intel expects an extra word. */
static int write_config(const hwtally_kperf *calls, const uint64_t *words)
{
    uint64_t copy[HWTALLY_KPC_MAX_COUNTERS];
    memcpy(copy, words, sizeof copy);
    return CALL(calls->kpc_set_config(HWTALLY_KPC_CONFIGURABLE, copy));
}

/*
 * Returns the words that the kernel refuses, as bits. EPERM also means "not root", but then the
 * empty config fails too.
 */
static uint32_t find_refused(const hwt_kpc *kpc, const uint64_t *words)
{
    uint64_t alone[HWTALLY_KPC_MAX_COUNTERS] = {0};
    uint32_t refused = 0;
    for (uint32_t i = 0; i < kpc->configurable_count; i++) {
        alone[i] = words[i];
        if (words[i] && write_config(&kpc->calls, alone) == EPERM)
            refused |= UINT32_C(1) << i;
        alone[i] = 0;
    }
    return write_config(&kpc->calls, alone) ? 0 : refused;
}

bool hwt_kpc_refuses(const hwt_kpc *kpc, uint32_t index, uint64_t word)
{
    uint64_t words[HWTALLY_KPC_MAX_COUNTERS] = {0};
    words[index] = word;
    return find_refused(kpc, words) != 0;
}

void hwt_kpc_explain_refusal(bool refuses_all, hwtally_error *err)
{
    if (refuses_all)
        hwt_set_error(err, HWTALLY_ERR_REFUSED, 0,
                      "update macOS; cycles and instructions work meanwhile",
                      "this kernel has no list of allowed events for this chip, so it refuses "
                      "them all");
    else
        hwt_set_error(err, HWTALLY_ERR_REFUSED, 0,
                      "choose another event, or update macOS: each release allows its own list "
                      "of them",
                      "the kernel refuses this event, even to root");
}

/* Without sampling, this clears the periods and actions that other processes left. */
static int write_overflows(const hwt_kpc *kpc, const uint64_t *words)
{
    hwt_kpc_state wanted = {0};
    for (uint32_t i = 0; i < kpc->configurable_count; i++) {
        wanted.periods[i] = words[i] ? kpc->overflow.periods[i] : 0;
        wanted.actions[i] = words[i] ? kpc->overflow.action : 0;
    }
    int period_error =
        kpc->saved.has_periods
            ? CALL(kpc->calls.kpc_set_period(HWTALLY_KPC_CONFIGURABLE, wanted.periods))
            : ENOSYS;
    int action_error =
        kpc->saved.has_actions
            ? CALL(kpc->calls.kpc_set_actionid(HWTALLY_KPC_CONFIGURABLE, wanted.actions))
            : ENOSYS;
    return period_error ? period_error : action_error;
}

static int start_counting(hwt_kpc *kpc, const uint64_t *words, uint32_t *refused,
                          hwtally_error *err)
{
    const hwtally_kperf *calls = &kpc->calls;
    /* These two only clear what other processes left, so their failure is ignored. */
    calls->kpc_set_thread_counting(0);
    calls->kpc_set_counting(0);
    int error = write_config(calls, words);
    *refused = error == EPERM ? find_refused(kpc, words) : 0;
    if (*refused)
        return hwt_fail_refused(false, err);
    if (error)
        return hwt_kpc_explain(error, "program the counters", err);

    error = write_overflows(kpc, words);
    if (error && kpc->overflow.action)
        return hwt_kpc_explain(error, "sample on a counter's overflow", err);
    error = CALL(calls->kpc_set_counting(HWT_KPC_CLASSES));
    if (!error)
        error = CALL(calls->kpc_set_thread_counting(HWT_KPC_CLASSES));
    if (error)
        return hwt_kpc_explain(error, "start the counters", err);
    read_config(calls, &kpc->programmed);
    return HWTALLY_OK;
}

int hwt_kpc_program(hwt_kpc *kpc, const uint64_t *words, uint32_t *refused, hwtally_error *err)
{
    int code = start_counting(kpc, words, refused, err);
    bool reads_back = true;
    kpc->words_in_use = 0;
    for (uint32_t i = 0; i < kpc->configurable_count; i++) {
        kpc->words_in_use |= (uint32_t)(words[i] != 0) << i;
        reads_back &= !words[i] || ((kpc->programmed.config[i] ^ words[i]) & SELECTOR_BITS) == 0;
    }
    /*
     * A wrong read-back is either a chip's quirk, which must not fail the run, or another process's
     * write just after ours, which no later check would see. Writing again handles both.
     */
    return code || reads_back ? code : start_counting(kpc, words, refused, err);
}

/*
 * Real chips have read back 0 for counters that worked, so a lost selector counts as reprogramming
 * only if a new one has also appeared, on any counter.
 */
static bool was_reprogrammed(const hwt_kpc *kpc, const uint64_t *config)
{
    bool lost_ours = false, gained_other = false;
    for (uint32_t i = 0; i < kpc->configurable_count; i++) {
        uint64_t then = kpc->programmed.config[i] & SELECTOR_BITS, now = config[i] & SELECTOR_BITS;
        bool is_ours = kpc->words_in_use >> i & 1;
        lost_ours |= is_ours && then && now != then;
        gained_other |= now && now != then && (then || !is_ours);
    }
    return lost_ours && gained_other;
}

int hwt_kpc_check_undisturbed(const hwt_kpc *kpc, hwtally_error *err)
{
    hwt_kpc_state now;
    int error = read_switches(&kpc->calls, &now);
    if (error)
        return hwt_kpc_explain(error, "read its state", err);
    if ((now.counting & HWT_KPC_CLASSES) != HWT_KPC_CLASSES)
        return fail_disturbed(err, "stopped the counters");
    if (now.thread_counting != HWT_KPC_CLASSES)
        return fail_disturbed(err, "changed what the kernel counts for each thread");
    read_config(&kpc->calls, &now);
    if (was_reprogrammed(kpc, now.config))
        return fail_disturbed(err, "reprogrammed the counters");
    return HWTALLY_OK;
}

/* The framework may allocate to build these payloads, so a signal handler calls sysctl directly. */
static int write_directly(const char *name, const void *items, size_t size)
{
    uint64_t payload[1 + HWTALLY_KPC_MAX_COUNTERS] = {HWTALLY_KPC_CONFIGURABLE};
    memcpy(payload + 1, items, size);
    errno = hwt_os_sysctl(name, NULL, NULL, payload, sizeof payload[0] + size);
    return errno;
}

static int put_config(const hwt_kpc *kpc, uint64_t *words, bool in_signal)
{
    if (in_signal)
        return write_directly("kpc.config", words, kpc->configurable_count * sizeof *words);
    return kpc->calls.kpc_set_config(HWTALLY_KPC_CONFIGURABLE, words);
}

static int put_periods(const hwt_kpc *kpc, uint64_t *periods, bool in_signal)
{
    if (in_signal)
        return write_directly("kpc.period", periods, kpc->configurable_count * sizeof *periods);
    return kpc->calls.kpc_set_period(HWTALLY_KPC_CONFIGURABLE, periods);
}

static int put_actions(const hwt_kpc *kpc, uint32_t *actions, bool in_signal)
{
    if (in_signal)
        return write_directly("kpc.actionid", actions, kpc->configurable_count * sizeof *actions);
    return kpc->calls.kpc_set_actionid(HWTALLY_KPC_CONFIGURABLE, actions);
}

static void keep_first(int *first_error, int error)
{
    *first_error = *first_error ? *first_error : error;
}

int hwt_kpc_restore(const hwt_kpc *kpc, bool in_signal)
{
    const hwtally_kperf *calls = &kpc->calls;
    hwt_kpc_state saved = kpc->saved, none = {0};
    int error = CALL_TWICE(calls->kpc_set_thread_counting(0));
    keep_first(&error, CALL_TWICE(calls->kpc_set_counting(0)));
    /* The saved config may hold the power manager's events, which the kernel may refuse from us. */
    if (CALL_TWICE(put_config(kpc, saved.config, in_signal)))
        keep_first(&error, CALL(put_config(kpc, none.config, in_signal)));
    /*
     * From macOS 26.4 the config is only staged until a start. On Apple Silicon a start with no
     * events writes nothing, so there our selectors still read back, with no mode bits.
     */
    if (kpc->is_intel && CALL_TWICE(calls->kpc_set_counting(HWT_KPC_CLASSES)) == 0)
        keep_first(&error, CALL_TWICE(calls->kpc_set_counting(0)));
    if (saved.has_periods)
        keep_first(&error, CALL_TWICE(put_periods(kpc, saved.periods, in_signal)));
    if (saved.has_actions)
        keep_first(&error, CALL_TWICE(put_actions(kpc, saved.actions, in_signal)));
    if (saved.counting)
        keep_first(&error, CALL_TWICE(calls->kpc_set_counting(saved.counting)));
    /* Clear the force flag after the last config write, which would set it again. */
    keep_first(&error, CALL_TWICE(force(calls, false)));
    /* Thread counting latches the number of counters, which depends on the force flag. */
    if (saved.thread_counting)
        keep_first(&error, CALL_TWICE(calls->kpc_set_thread_counting(saved.thread_counting)));
    return error;
}
