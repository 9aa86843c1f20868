// Adds hwtally's counters to a Google Benchmark run, on a Mac as on Linux:
//
//     static void sort(benchmark::State &state)
//     {
//         hwtally::benchmark_counters counters(state);    // just before the loop
//         for (auto _ : state) { ... }
//     }
//
// Each event becomes a counter, averaged over iterations. One that is not exact has its status
// after its name; one that cannot be counted is left out, and the reason is printed once.
#ifndef HWTALLY_GOOGLE_BENCHMARK_HPP
#define HWTALLY_GOOGLE_BENCHMARK_HPP

#include <hwtally/counters.h>

#include <benchmark/benchmark.h>

#include <cstdio>
#include <mutex>
#include <set>
#include <string>
#include <strings.h>

namespace hwtally
{

// Counts the calling thread from its construction to stop() or its destruction. That includes any
// time between PauseTiming and ResumeTiming.
class benchmark_counters
{
  public:
    explicit benchmark_counters(benchmark::State &state,
                                const char *events = "cycles,instructions,branch-misses")
        : state_(state)
    {
        hwtally_options options = HWTALLY_OPTIONS_INIT;
        options.flags = HWTALLY_ALLOW_MISSING | HWTALLY_ALLOW_MULTIPLEX;
        hwtally_error err;
        if (hwtally_open(&counters_, events, &options, &err) || hwtally_start(counters_, &err)) {
            explain(err.cause, err.remedy);
            close();
        }
        hwtally_read(counters_, &before_);
    }

    ~benchmark_counters()
    {
        stop();
    }
    benchmark_counters(const benchmark_counters &) = delete;
    benchmark_counters &operator=(const benchmark_counters &) = delete;

    void stop()
    {
        hwtally_snapshot after;
        hwtally_read(counters_, &after);
        if (!counters_)
            return;
        hwtally_value values[HWTALLY_MAX_EVENTS];
        hwtally_error err;
        if (hwtally_delta(counters_, &before_, &after, values, HWTALLY_MAX_EVENTS, &err))
            explain(err.cause, err.remedy);
        else if (state_.iterations() > 0)
            for (size_t i = 0; i < hwtally_event_count(counters_); i++)
                publish(i, values[i]);
        close();
    }

  private:
    void publish(size_t index, const hwtally_value &value)
    {
        hwtally_event_info info = hwtally_event_info();
        info.size = sizeof info;
        hwtally_describe(counters_, index, &info, nullptr);
        std::string name = info.name;
        if (value.status != HWTALLY_EXACT) {
            explain(name + ": " + value.reason, value.remedy);
            name += std::string(" (") + hwtally_status_name(value.status) + ")";
        }
        if (value.status == HWTALLY_UNAVAILABLE)
            return;
        if (value.modes == HWTALLY_MODE_USER && !asks_for_user_mode(info.name))
            explain(std::string(info.name) + ": only user mode is counted",
                    "add :u to ask for just that");
        // The one event in bytes is peak-rss, a high-water mark that iterations do not add to.
        const bool is_level = std::string(info.unit) == "bytes";
        state_.counters[name] = benchmark::Counter(static_cast<double>(value.count),
                                                   is_level ? benchmark::Counter::kAvgThreads
                                                            : benchmark::Counter::kAvgIterations);
    }

    static bool asks_for_user_mode(const std::string &name)
    {
        const char *end = name.c_str() + (name.size() < 2 ? 0 : name.size() - 2);
        return strcasecmp(end, ":u") == 0 || strcasecmp(end, "/u") == 0 ||
               strcasecmp(name.c_str(), "user-time") == 0;
    }

    static void explain(const std::string &cause, const char *remedy)
    {
        static std::mutex lock;
        static std::set<std::string> said;
        const std::lock_guard<std::mutex> guard(lock);
        if (said.insert(cause).second)
            std::fprintf(stderr, "hwtally: %s; %s\n", cause.c_str(), remedy);
    }

    void close()
    {
        hwtally_close(counters_);
        counters_ = nullptr;
    }

    benchmark::State &state_;
    hwtally_counters *counters_ = nullptr;
    hwtally_snapshot before_;
};

} // namespace hwtally

#endif
