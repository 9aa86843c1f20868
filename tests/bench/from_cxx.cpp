// The harness's macros, as C++11 uses them.
#include <hwtally.h>

#include <vector>

namespace sample
{

static void benchmark(hwtally_bench *bench)
{
    HWTALLY_BENCH_LOOP (bench) {
        std::vector<double> numbers(100, 0.5);
        HWTALLY_KEEP(numbers.data());
        HWTALLY_KEEP(numbers[0]);
    }
}
HWTALLY_BENCHMARK(benchmark);

static void again(hwtally_bench *bench)
{
    benchmark(bench);
}
HWTALLY_BENCHMARK(again, .baseline = "benchmark");

} // namespace sample

HWTALLY_BENCH_MAIN()
