/* Counting work whose counts are known, through the public API. */
#include "commands/doctor/findings.h"
#include "commands/doctor/loops.h"
#include "measure/availability.h"
#include "text/quantity.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* The chain is far larger than any L1 cache, with a link in each line of the widest. */
enum { TRIES = 5, LINK_SPACING = 128, LINK_COUNT = 32768 };

typedef enum work { COUNT_DOWN, BRANCH_AT_RANDOM, FOLLOW_CHAIN, TOUCH_PAGES } work;

/* The bounds are counts per iteration. They allow for interrupts, prefetching and prediction. */
static const struct trial {
    const char *event;
    work work;
    uint64_t iterations;
    double lowest, highest;
    const char *expected;
} trials[] = {
    {"instructions", COUNT_DOWN, 2000000, 1.998, 2.04, "4,000,000"},
    {"instructions:u", COUNT_DOWN, 2000000, 1.998, 2.002, "4,000,000"},
    {"cycles", COUNT_DOWN, 2000000, 0.1, 8, "200,000 to 16,000,000"},
    {"branches", COUNT_DOWN, 2000000, 0.999, 1.02, "2,000,000"},
    {"branch-misses", BRANCH_AT_RANDOM, 1000000, 0.42, 0.58, "about 500,000"},
    {"l1d-misses", FOLLOW_CHAIN, 500000, 0.85, 2.2, "about 500,000"},
    {"page-faults", TOUCH_PAGES, 1000, 0.998, 1.005, "1,000"},
};

typedef struct work_memory {
    char *memory;
    size_t size;
} work_memory;

/* Sattolo's shuffle makes a single cycle, in an order that no prefetcher can guess. */
static void link_at_random(char *memory)
{
    uint64_t bits = 1;
    for (size_t i = 0; i < LINK_COUNT; i++)
        *(void **)(void *)(memory + i * LINK_SPACING) = memory + i * LINK_SPACING;
    for (size_t i = LINK_COUNT - 1; i > 0; i--) {
        bits = bits * UINT64_C(6364136223846793005) + 1;
        void **a = (void *)(memory + i * LINK_SPACING);
        void **b = (void *)(memory + (bits >> 33) % i * LINK_SPACING), *swapped = *a;
        *a = *b;
        *b = swapped;
    }
}

static bool prepare(const struct trial *t, work_memory *m)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    m->size = t->work == FOLLOW_CHAIN  ? (size_t)LINK_COUNT * LINK_SPACING
              : t->work == TOUCH_PAGES ? t->iterations * page
                                       : page;
    m->memory = mmap(NULL, m->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (m->memory == MAP_FAILED)
        return false;
#ifdef MADV_NOHUGEPAGE
    if (t->work == TOUCH_PAGES)
        madvise(m->memory, m->size, MADV_NOHUGEPAGE);
#endif
    if (t->work == FOLLOW_CHAIN)
        link_at_random(m->memory);
    return true;
}

/* A sanitizer's bookkeeping would add faults of its own. */
__attribute__((no_sanitize("address", "thread"))) static void do_work(const struct trial *t,
                                                                      const work_memory *m)
{
    if (t->work == COUNT_DOWN)
        loop_count_down(t->iterations);
    else if (t->work == BRANCH_AT_RANDOM)
        loop_branch_at_random(t->iterations);
    else if (t->work == FOLLOW_CHAIN)
        loop_follow_chain((void *)m->memory, t->iterations);
    for (size_t at = 0; t->work == TOUCH_PAGES && at < m->size; at += m->size / t->iterations)
        *(volatile char *)(m->memory + at) = 1;
}

static int count_once(hwtally_counters *counters, const struct trial *t, hwtally_value *value,
                      hwtally_error *err)
{
    hwtally_snapshot before, after;
    work_memory m;
    if (!prepare(t, &m))
        return hwt_fail_no_memory(err);
    hwtally_read(counters, &before);
    do_work(t, &m);
    hwtally_read(counters, &after);
    munmap(m.memory, m.size);
    int code = hwtally_delta(counters, &before, &after, value, 1, err);
    if (!code && value->status != HWTALLY_EXACT)
        return hwt_fail(err, HWTALLY_ERR_DISTURBED, value->remedy, "%s", value->reason);
    return code;
}

/* Noise only adds to a count, so the lowest of several tries is the most accurate. */
static int count_lowest(hwtally_counters *counters, const struct trial *t, uint64_t *lowest,
                        hwtally_error *err)
{
    int code = HWTALLY_OK;
    *lowest = UINT64_MAX;
    for (int i = 0; i < TRIES && !code; i++) {
        hwtally_value value = {0};
        code = count_once(counters, t, &value, err);
        *lowest = value.count < *lowest ? value.count : *lowest;
    }
    return code;
}

static int start(hwtally_counters **counters, const struct trial *t, hwtally_error *err)
{
    *counters = NULL;
    if (t->work != TOUCH_PAGES && !loops_exist())
        return hwt_fail(err, HWTALLY_ERR_UNSUPPORTED, HWT_REPORT_BUG,
                        "there is no loop of known length for this processor");
    int code = open_in_any_scope(counters, t->event, err);
    return code ? code : hwtally_start(*counters, err);
}

static void run_trial(findings *results, const struct trial *t)
{
    hwtally_counters *counters;
    hwtally_error err;
    uint64_t count;
    if (start(&counters, t, &err)) {
        add_finding(results, VERDICT_NOT_AVAILABLE, t->event, err.remedy, "%s", err.cause);
    } else if (count_lowest(counters, t, &count, &err)) {
        add_finding(results, VERDICT_FAIL, t->event, err.remedy, "%s", err.cause);
    } else {
        double each = (double)count / (double)t->iterations;
        bool is_right = each >= t->lowest && each <= t->highest;
        add_finding(results, is_right ? VERDICT_PASS : VERDICT_FAIL, t->event,
                    is_right
                        ? NULL
                        : "report this, with the output of `hwtally doctor --selftest --json -`",
                    "counted %s; expected %s", hwt_whole_quantity(count).number, t->expected);
    }
    hwtally_close(counters);
}

void run_selftest(findings *results)
{
    for (size_t i = 0; i < HWT_LENGTH(trials); i++)
        run_trial(results, &trials[i]);
    selftest_system(results);
}
