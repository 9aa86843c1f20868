/* Benchmarks whose instructions are known. */
#include "workloads.h"

#include <hwtally.h>

static void two_each(hwtally_bench *bench)
{
    spin(100000);
    hwtally_bench_items(bench, 10000);
    HWTALLY_BENCH_LOOP (bench)
        spin(10000);
}
HWTALLY_BENCHMARK(two_each);

static void four_each(hwtally_bench *bench)
{
    hwtally_bench_items(bench, 10000);
    HWTALLY_BENCH_LOOP (bench)
        spin(20000);
}
HWTALLY_BENCHMARK(four_each, .baseline = "two_each");

static void folded(hwtally_bench *bench)
{
    HWTALLY_BENCH_LOOP (bench)
        HWTALLY_KEEP(6 * 7);
}
HWTALLY_BENCHMARK(folded);

HWTALLY_BENCH_MAIN()
