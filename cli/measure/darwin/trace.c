#include "measure/darwin/trace.h"

#include "apple/machine.h"
#include "base/number.h"
#include "os/darwin.h"
#include "process/darwin/xnu.h"

#include <hwtally/apple.h>

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { ENABLE = 3, SET_SIZE = 4, SET_UP = 6, REMOVE = 7, READ = 10, SELECT_SUBCLASSES = 22 };
enum { MATCH_EVENT_ID = 4 };

/* The count of actions can never shrink, so anything less could be refused. */
enum { DEEPEST_STACK = 256, ACTION_COUNT = 32, TIMER_COUNT = 8 };
enum { PLAIN_TIMER, PET_TIMER };

/* The shortest wait that is logged holds a thread to 20,000 samples a second, as a period does. */
enum { SHORTEST_WAIT_NS = 50000 };

/* PET samples every thread, but one that has not run since the last round only now and then. */
enum { PET_PERIOD_NS = 200000000, ROUNDS_PER_IDLE_STACK = 4 };

/* 32 MiB of wired memory, and 1 MiB for reading it. */
enum { BUFFER_RECORDS = 1 << 19, SMALLEST_BUFFER_RECORDS = 1 << 16, READ_RECORDS = 1 << 14 };

static _Atomic pid_t opened_by;
static _Atomic bool has_blessed;

/* Each is written with no output buffer, which is what makes kperf take it as a write. */
static int write_number(const char *name, uint32_t value)
{
    return hwt_os_sysctl(name, NULL, NULL, &value, sizeof value);
}

static int write_pair(const char *name, uint64_t id, uint64_t value)
{
    const uint64_t pair[] = {id, value};
    return hwt_os_sysctl(name, NULL, NULL, pair, sizeof pair);
}

static int explain_trace_error(int error, const char *what, hwtally_error *err)
{
    char tool[64];
    if (!error)
        return HWTALLY_OK;
    if (error == EPERM)
        return hwt_fail(err, HWTALLY_ERR_PERMISSION, "run with sudo",
                        "macOS lets only root trace other processes");
    if (error != EBUSY)
        return hwt_fail_errno(err, HWTALLY_ERR_SYSTEM, error, HWT_REPORT_BUG,
                              "the kernel's trace could not be %s", what);
    if (hwt_sysctl_text("ktrace.configured_by", tool, sizeof tool) || !*tool)
        hwt_copy(tool, sizeof tool, "another tool");
    return hwt_fail(err, HWTALLY_ERR_BUSY, "quit Instruments or the other profiler, and try again",
                    "%s holds the kernel's trace", tool);
}

/* The kernel forgets its owner only when both halves have been reset. */
static int reset(void)
{
    int kperf_error = write_number("kperf.reset", 1);
    int kdebug_error = darwin_kdebug(REMOVE, 0, NULL, NULL);
    return kperf_error ? kperf_error : kdebug_error;
}

static uint64_t ticks_of(uint64_t ns)
{
    uint32_t numerator, denominator;
    hwt_os_timebase(&numerator, &denominator);
    return hwt_scale(ns, denominator, numerator);
}

static int define_action(uint32_t action, uint32_t samplers, pid_t only_pid)
{
    int error = write_pair("kperf.action.samplers", action, samplers);
    if (!error && samplers & HWTALLY_SAMPLER_USER_STACK)
        error = write_pair("kperf.action.ucallstack_depth", action, DEEPEST_STACK);
    return error ? error
                 : write_pair("kperf.action.filter_by_pid", action,
                              only_pid ? (uint64_t)only_pid : UINT64_MAX);
}

static int sample_at_exit(uint32_t samplers, pid_t only_pid)
{
    const struct {
        uint8_t match_types[16];
        uint32_t id;
    } filter = {{MATCH_EVENT_ID}, KDEBUG_THREAD_EXIT};
    int error = define_action(ACTION_OF_EXIT, samplers, only_pid);
    if (!error)
        error = hwt_os_sysctl("kperf.kdebug.filter", NULL, NULL, &filter, sizeof filter);
    return error ? error : write_number("kperf.kdebug.action", ACTION_OF_EXIT);
}

/* Selects the subclasses of these ids. Threads' births, execs and exits always pass as well. */
static int select_records(const uint32_t *ids, size_t count)
{
    uint8_t subclasses[8192] = {0};
    for (size_t i = 0; i < count; i++)
        subclasses[(ids[i] >> 16) / 8] |= (uint8_t)(1 << (ids[i] >> 16) % 8);
    size_t size = sizeof subclasses;
    return darwin_kdebug(SELECT_SUBCLASSES, 0, subclasses, &size);
}

static int define_timer(uint32_t timer, uint64_t period_ns, uint32_t action)
{
    int error = write_number("kperf.timer.count", TIMER_COUNT);
    if (!error)
        error = write_pair("kperf.timer.period", timer, ticks_of(period_ns));
    return error ? error : write_pair("kperf.timer.action", timer, action);
}

static int sample_on_timer(uint64_t period_ns, uint32_t action)
{
    int error = define_timer(PLAIN_TIMER, period_ns, action);
    return error ? error : write_number("kperf.sampling", 1);
}

/*
 * A thread logs a wait's length and stack once it is over. Only PET gives the stack of one that is
 * still blocked. It suspends each process in turn, so it runs rarely.
 */
static int sample_waits(void)
{
    uint64_t threshold = ticks_of(SHORTEST_WAIT_NS);
    int error =
        hwt_os_sysctl("kperf.lazy.wait_time_threshold", NULL, NULL, &threshold, sizeof threshold);
    if (!error)
        error = write_number("kperf.lazy.wait_action", ACTION_OF_OTHERS);
    if (!error)
        error = write_number("kperf.pet_idle_rate", ROUNDS_PER_IDLE_STACK);
    if (!error)
        error = define_timer(PET_TIMER, PET_PERIOD_NS, ACTION_OF_OTHERS);
    return error ? error : write_number("kperf.timer.pet_timer", PET_TIMER);
}

static int set_up_buffer(void)
{
    int error = ENOSPC;
    for (int size = BUFFER_RECORDS; error == ENOSPC && size >= SMALLEST_BUFFER_RECORDS; size /= 2) {
        error = darwin_kdebug(SET_SIZE, size, NULL, NULL);
        error = error ? error : darwin_kdebug(SET_UP, 0, NULL, NULL);
    }
    return error;
}

static int begin_setup(const uint32_t *ids, size_t count)
{
    /* Cleaning up is safe from here on: the kernel refuses it while another owns the trace. */
    opened_by = getpid();
    int error = reset();
    if (!error)
        error = write_number("kperf.action.count", ACTION_COUNT);
    if (!error)
        error = set_up_buffer();
    return error ? error : select_records(ids, count);
}

static int end_setup(int error, hwtally_error *err)
{
    int code = explain_trace_error(error, "set up", err);
    if (code)
        trace_close();
    return code;
}

int trace_open(trace_setup setup, hwtally_error *err)
{
    static const uint32_t ids[] = {KDEBUG_THREAD_COUNTERS, KDEBUG_PROCESS_EXIT};
    int error = begin_setup(ids, HWT_LENGTH(ids));
    if (!error)
        error = sample_at_exit(HWTALLY_SAMPLER_THREAD_COUNTERS, setup.only_pid);
    if (!error && setup.timer_ns)
        error = sample_on_timer(setup.timer_ns, ACTION_OF_EXIT);
    return end_setup(error, err);
}

/* The filter by pid does not follow fork, so everyone is sampled. */
int trace_open_for_stacks(stack_setup setup, hwtally_error *err)
{
    static const uint32_t ids[] = {KDEBUG_SAMPLE, KDEBUG_THREAD_INFO, KDEBUG_STACK_HEADER,
                                   KDEBUG_OVERFLOW, KDEBUG_WAIT};
    const uint32_t stack = HWTALLY_SAMPLER_THREAD_INFO | HWTALLY_SAMPLER_USER_STACK;
    uint32_t totals = HWTALLY_SAMPLER_THREAD_SCHEDULING;
    if (setup.has_counters)
        totals |= HWTALLY_SAMPLER_THREAD_COUNTERS | HWTALLY_SAMPLER_THREAD_INSTRUCTIONS_CYCLES;
    int error = begin_setup(ids, HWT_LENGTH(ids));
    if (!error)
        error = define_action(ACTION_OF_TIMER,
                              stack | (setup.has_waits ? HWTALLY_SAMPLER_THREAD_SCHEDULING : 0), 0);
    if (!error)
        error = define_action(ACTION_OF_OTHERS, stack, 0);
    if (!error)
        error = sample_at_exit(totals, 0);
    if (!error && setup.has_waits)
        error = sample_waits();
    if (!error && setup.timer_ns)
        error = sample_on_timer(setup.timer_ns, ACTION_OF_TIMER);
    return end_setup(error, err);
}

int trace_switch(bool on, hwtally_error *err)
{
    return explain_trace_error(darwin_kdebug(ENABLE, on, NULL, NULL), on ? "started" : "stopped",
                               err);
}

int trace_drain(trace_visitor *visit, void *context, hwtally_error *err)
{
    kdebug_record *records = malloc(READ_RECORDS * sizeof *records);
    if (!records)
        return hwt_fail_no_memory(err);
    /* On a busy machine there is always one more record, so reading ends at the present. */
    uint64_t now = darwin_ticks();
    int error;
    size_t count;
    do {
        /* The length goes in as bytes, and comes back as records. */
        count = READ_RECORDS * sizeof *records;
        error = darwin_kdebug(READ, 0, records, &count);
        count = error ? 0 : count < READ_RECORDS ? count : READ_RECORDS;
        visit(records, count, context);
    } while (count > 0 && records[count - 1].ticks <= now);
    free(records);
    return explain_trace_error(error, "read", err);
}

int trace_close(void)
{
    if (opened_by != getpid())
        return 0;
    int error = reset();
    error = error ? reset() : 0;
    opened_by = 0;
    return error;
}

static int set_blessed_pid(pid_t pid)
{
    return write_number("kperf.blessed_pid", (uint32_t)pid);
}

int trace_bless(pid_t pid)
{
    has_blessed = true;
    int error = set_blessed_pid(pid);
    has_blessed = error != EBUSY;
    return error;
}

/* Writing -1 can leave this process owning the trace, which the reset gives up. */
void trace_end_blessing(void)
{
    if (!has_blessed)
        return;
    set_blessed_pid(-1);
    write_number("kperf.reset", 1);
    /* Last, so that a fatal signal on the way here does it all again. */
    has_blessed = false;
}

int trace_reset(hwtally_error *err)
{
    /* Until a blessing is withdrawn, even a dead process's, no reset frees the trace. */
    char name[64];
    if (!hwt_trace_holder(name, sizeof name))
        set_blessed_pid(-1);
    return explain_trace_error(reset(), "reset", err);
}
