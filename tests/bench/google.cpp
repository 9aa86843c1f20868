// In the environment, EVENTS names the events, and MORE gives the work of the last benchmark.
#include <hwtally/google_benchmark.hpp>

#ifdef ON_XNU_MODEL
extern "C" {
#include <xnu_model.h>
}

static void work(size_t amount)
{
    xnu_do("cycles", amount);
    xnu_do("instructions", 2 * amount);
    xnu_do("INST_BRANCH", 3 * amount);
}
#else
#include "pages.h"

static void work(size_t amount)
{
    refault(amount);
}
#endif

#include <cstdlib>

static void scoped(benchmark::State &state)
{
    work(50);
    const hwtally::benchmark_counters counters(state, std::getenv("EVENTS"));
    for (auto turn : state) {
        benchmark::DoNotOptimize(turn);
        work(8);
    }
}
BENCHMARK(scoped)->Iterations(1000);
#ifdef ON_XNU_MODEL
BENCHMARK(scoped)->Iterations(1000)->Threads(3);
#endif

static void stopped(benchmark::State &state)
{
    hwtally::benchmark_counters counters(state, std::getenv("EVENTS"));
    while (state.KeepRunning())
        work(8);
    counters.stop();
    for (int i = 0; i < 100; i++)
        work(50);
}
BENCHMARK(stopped)->Iterations(1000);

static void more(benchmark::State &state)
{
    const char *given = std::getenv("MORE");
    const size_t amount = given ? std::strtoul(given, nullptr, 10) : 0;
    if (amount == 0)
        state.SkipWithError("there is no work");
    const hwtally::benchmark_counters counters(state);
    while (state.KeepRunning())
        work(amount * static_cast<size_t>(state.range(0)));
}

BENCHMARK(more)->Name("more<char *[2]> (\"a\\b\")")->Arg(1)->Arg(5);

HWTALLY_GOOGLE_BENCHMARK_MAIN()
