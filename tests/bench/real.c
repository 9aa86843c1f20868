/* Benchmarks for the real kernel and compiler. MISTAKE in the environment registers a bad one. */
#include "pages.h"

#include <hwtally.h>

#include <string.h>

static void faults(hwtally_bench *bench)
{
    size_t pages = (size_t)hwtally_bench_parameter(bench);
    refault(50);
    hwtally_bench_items(bench, 2);
    HWTALLY_BENCH_LOOP (bench)
        refault(pages);
    refault(50);
}
HWTALLY_BENCHMARK(faults, .parameters = "1,10");

static uint64_t scramble(uint64_t bits)
{
    for (int i = 0; i < 100; i++)
        bits = (bits ^ bits >> 29) * 6364136223846793005U;
    return bits;
}

static void kept(hwtally_bench *bench)
{
    HWTALLY_BENCH_LOOP (bench) {
        uint64_t seed = 1;
        HWTALLY_HIDE(seed);
        HWTALLY_KEEP(scramble(seed));
    }
}
HWTALLY_BENCHMARK(kept);

static void discarded(hwtally_bench *bench)
{
    HWTALLY_BENCH_LOOP (bench)
        scramble(1);
}
HWTALLY_BENCHMARK(discarded, .baseline = "kept");

static void no_loop(hwtally_bench *bench)
{
    (void)bench;
}

static void two_loops(hwtally_bench *bench)
{
    kept(bench);
    kept(bench);
}

static void broken_loop(hwtally_bench *bench)
{
    HWTALLY_BENCH_LOOP (bench)
        break;
}

static void growing(hwtally_bench *bench)
{
    static uint64_t items;
    hwtally_bench_items(bench, ++items);
    kept(bench);
}

int main(int argc, char **argv)
{
    static const hwtally_benchmark mistakes[] = {
        {.name = "no_loop", .function = no_loop},
        {.name = "two_loops", .function = two_loops},
        {.name = "broken_loop", .function = broken_loop},
        {.name = "growing", .function = growing},
        {.name = "no_function"},
        {.name = "kept", .function = kept},
        {.name = "fraction", .function = kept, .parameters = "1,2.5"},
        {.name = "comma", .function = kept, .parameters = "1,"},
        {.name = "huge", .function = kept, .parameters = "9223372036854775808"},
        {.name = "orphan", .function = kept, .baseline = "absent"},
        {.name = "chained", .function = kept, .baseline = "discarded"},
        {.name = "unpaired", .function = kept, .parameters = "2,-3", .baseline = "faults"},
    };
    const char *wanted = getenv("MISTAKE");
    for (size_t i = 0; wanted && i < sizeof mistakes / sizeof *mistakes; i++) {
        hwtally_benchmark mistake = mistakes[i];
        mistake.size = sizeof mistake;
        if (strcmp(mistake.name, wanted) == 0)
            hwtally_bench_register(&mistake);
    }
    return hwtally_bench_main(argc, argv);
}
