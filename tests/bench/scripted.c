/* Benchmarks on the model of XNU. The clock is scripted too, so that calibration is repeatable. */
#include <hwtally.h>
#include <xnu_model.h>

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static uint64_t now_ns = 1;
static FILE *diary;

uint64_t __wrap_hwt_os_now(void);
uint64_t __wrap_hwt_os_now(void)
{
    return now_ns;
}

static void spend(uint64_t ns)
{
    now_ns += ns;
    xnu_do("time", ns);
}

static void work(uint64_t items, uint64_t instructions_each)
{
    spend(items * instructions_each * 125);
    xnu_do("instructions", items * instructions_each);
    xnu_do("cycles", items * 2);
    xnu_do("INST_BRANCH", items * 3);
    xnu_do("RETIRE_UOP", items * 5);
    xnu_do("INST_LDST", items * 7);
    xnu_do("INST_INT_ALU", items * 11);
}

/* Far more is done around the loop than in it. */
static void run(hwtally_bench *bench, const char *name, uint64_t items, uint64_t instructions_each)
{
    work(1000000, 9);
    uint64_t turns = hwtally_bench_start(bench);
    work(turns * items, instructions_each);
    hwtally_bench_stop(bench);
    work(1000000, 9);
    fprintf(diary, "%s %" PRIu64 "\n", name, turns);
}

static void *set_up(int64_t parameter)
{
    static int64_t kept;
    kept = parameter;
    work(1000000, 9);
    fprintf(diary, "set_up %" PRId64 "\n", parameter);
    return &kept;
}

static void tear_down(void *context)
{
    fprintf(diary, "tear_down %" PRId64 "\n", *(int64_t *)context);
}

static void sized(hwtally_bench *bench)
{
    uint64_t items = (uint64_t)hwtally_bench_parameter(bench);
    if (*(int64_t *)hwtally_bench_context(bench) != (int64_t)items)
        abort();
    hwtally_bench_items(bench, items);
    run(bench, "sized", items, 4);
}
HWTALLY_BENCHMARK(sized, .parameters = "10, 0x64", .set_up = set_up, .tear_down = tear_down);

#define PLAIN(name, set_work, items, instructions_each) \
    static void name(hwtally_bench *bench)              \
    {                                                   \
        set_work(bench, items);                         \
        run(bench, #name, items, instructions_each);    \
    }                                                   \
    struct hwtally_bench

PLAIN(base, hwtally_bench_items, 10, 4);
PLAIN(lean, hwtally_bench_items, 70, 3);
PLAIN(twin, hwtally_bench_items, 10, 4);
PLAIN(in_bytes, hwtally_bench_bytes, 64, 4);
HWTALLY_BENCHMARK(base);
HWTALLY_BENCHMARK(lean, .baseline = "base");
HWTALLY_BENCHMARK(twin, .baseline = "base");
HWTALLY_BENCHMARK(in_bytes, .baseline = "base");

static void cold(hwtally_bench *bench)
{
    static int calls;
    run(bench, "cold", 1, calls++ == 0 ? 400000 : 8);
}
HWTALLY_BENCHMARK(cold);

/* Any 20 runs in a row take 20 to 38 ms, and once 10 s. */
static void uneven(hwtally_bench *bench)
{
    static uint64_t calls;
    uint64_t step = calls++ * 7 % 20;
    hwtally_bench_items(bench, 1000);
    HWTALLY_BENCH_LOOP (bench)
        spend((step == 19 ? 10000 : 20 + step) * 1000000);
}
HWTALLY_BENCHMARK(uneven);

static void folded_bytes(hwtally_bench *bench)
{
    hwtally_bench_bytes(bench, 1000000);
    spend(hwtally_bench_start(bench));
    hwtally_bench_stop(bench);
}
HWTALLY_BENCHMARK(folded_bytes);

static bool counters_are_taken(void)
{
    struct xnu_state state;
    xnu_get_state(&state);
    return state.forced;
}

/* Moves to an efficiency core for every run after the first few that hold the counters. */
static void demoted(hwtally_bench *bench)
{
    static int64_t counted;
    if (counters_are_taken() && counted++ == hwtally_bench_parameter(bench))
        xnu_migrate(1);
    run(bench, "demoted", 1, 4);
}
HWTALLY_BENCHMARK(demoted, .parameters = "0,20");

static void killed(hwtally_bench *bench)
{
    if (counters_are_taken())
        raise((int)hwtally_bench_parameter(bench));
    run(bench, "killed", 1, 4);
}
HWTALLY_BENCHMARK(killed, .parameters = "1,2,6,15");

static void leave_quietly(int number)
{
    hwtally_restore(); /* NOLINT(bugprone-signal-handler): it is async-signal-safe */
    _exit(number);
}

int main(int argc, char **argv)
{
    diary = fopen("diary", "w");
    if (!diary)
        return 1;
    signal(SIGHUP, leave_quietly);
    signal(SIGINT, SIG_DFL);
    if (getenv("START_ON_EFFICIENCY_CORE"))
        xnu_migrate(1);
    int status = hwtally_bench_main(argc, argv);
    fclose(diary);
    return signal(SIGINT, SIG_DFL) == SIG_DFL ? status : 1;
}
