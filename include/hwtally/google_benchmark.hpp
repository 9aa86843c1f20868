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
//
// With HWTALLY_GOOGLE_BENCHMARK_MAIN() in place of BENCHMARK_MAIN(), the program also works under
// `hwtally stat --benchmarks` and `hwtally compare --benchmarks`.
#ifndef HWTALLY_GOOGLE_BENCHMARK_HPP
#define HWTALLY_GOOGLE_BENCHMARK_HPP

#include <hwtally/counters.h>

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <set>
#include <sstream>
#include <string>
#include <strings.h>
#include <unistd.h>
#include <vector>

namespace hwtally
{

// Nothing in here is for the program's use.
namespace detail
{

// One of the command's variables, which a set-uid program ignores; or "".
inline const char *variable(const char *name)
{
    const char *value =
        getuid() == geteuid() && getgid() == getegid() ? std::getenv(name) : nullptr;
    return value ? value : "";
}

inline const char *default_events()
{
    const char *asked = variable("HWTALLY_BENCHMARK_EVENTS");
    return *asked ? asked : "cycles,instructions,branch-misses";
}

inline std::string label_of(const std::string &name, uint32_t status)
{
    return status == HWTALLY_EXACT ? name : name + " (" + hwtally_status_name(status) + ")";
}

// What Google Benchmark's counters cannot hold of an event.
struct event {
    std::string name, unit;
    uint32_t status;
    std::string reason, remedy;
};

// The events of the benchmark under way, each with the worst status that it has had.
class event_log
{
  public:
    static event_log &get()
    {
        static event_log log;
        return log;
    }

    void add(const event &added)
    {
        const std::lock_guard<std::mutex> guard(lock_);
        const auto known = std::find_if(events_.begin(), events_.end(),
                                        [&](const event &e) { return e.name == added.name; });
        if (known == events_.end())
            events_.push_back(added);
        else if (known->status == HWTALLY_EXACT || added.status == HWTALLY_PARTIAL)
            *known = added;
    }

    std::vector<event> take()
    {
        const std::lock_guard<std::mutex> guard(lock_);
        std::vector<event> taken;
        taken.swap(events_);
        return taken;
    }

  private:
    std::mutex lock_;
    std::vector<event> events_;
};

} // namespace detail

// Counts the calling thread from its construction to stop() or its destruction. That includes any
// time between PauseTiming and ResumeTiming.
class benchmark_counters
{
  public:
    explicit benchmark_counters(benchmark::State &state,
                                const char *events = detail::default_events())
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
        const bool is_exact = value.status == HWTALLY_EXACT;
        detail::event_log::get().add({info.name, info.unit, value.status,
                                      is_exact ? "" : value.reason, is_exact ? "" : value.remedy});
        if (!is_exact)
            explain(std::string(info.name) + ": " + value.reason, value.remedy);
        if (value.status == HWTALLY_UNAVAILABLE)
            return;
        if (value.modes == HWTALLY_MODE_USER && !asks_for_user_mode(info.name))
            explain(std::string(info.name) + ": only user mode is counted",
                    "add :u to ask for just that");
        // The one event in bytes is peak-rss, a high-water mark that iterations do not add to.
        const bool is_level = std::string(info.unit) == "bytes";
        state_.counters[detail::label_of(info.name, value.status)] = benchmark::Counter(
            static_cast<double>(value.count),
            is_level ? benchmark::Counter::kAvgThreads : benchmark::Counter::kAvgIterations);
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

namespace detail
{

inline std::string json_string(const std::string &text)
{
    std::string quoted = "\"";
    for (const char c : text) {
        char escape[8];
        std::snprintf(escape, sizeof escape, "\\u%04x", static_cast<unsigned char>(c));
        const bool is_plain = static_cast<unsigned char>(c) >= ' ' && c != '"' && c != '\\';
        quoted += is_plain ? std::string(1, c) : escape;
    }
    return quoted + '"';
}

inline std::string joined(const std::vector<std::string> &items)
{
    std::string text;
    for (const std::string &item : items)
        text += (text.empty() ? "" : ",") + item;
    return text;
}

// FNV-1a, cut to what any reader of JSON keeps exactly.
inline std::string id_of(const std::string &name)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (const char c : name)
        hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
    return std::to_string((hash >> 12) + 1);
}

inline std::string filter_for(const std::string &name)
{
    std::string filter = "^";
    for (const char c : name)
        filter += std::string(std::strchr("\\^$.|?*+()[{", c) ? "\\" : "") + c;
    return filter + "$";
}

// Makes the measurements of a report, as docs/architecture.md describes it.
class reporter : public benchmark::BenchmarkReporter
{
  public:
    bool ReportContext(const Context &) override
    {
        return true;
    }

    void ReportRuns(const std::vector<Run> &all) override
    {
        std::vector<Run> runs;
        for (const Run &run : all)
            if (run.run_type == Run::RT_Iteration)
                runs.push_back(run);
        const std::vector<event> counted = event_log::get().take();
        // Aggregates follow a benchmark's runs, and its complexity follows its family.
        if (all.empty() || all[0].report_big_o ||
            (runs.empty() && all[0].run_name.str() == last_name_))
            return;
        last_name_ = all[0].run_name.str();
        if (runs.empty()) {
            const event hidden = {
                "wall-time", "ns", HWTALLY_UNAVAILABLE, "the benchmark shows only aggregates",
                "remove DisplayAggregatesOnly or ReportAggregatesOnly, or their flags"};
            add(last_name_, "\"calls\":0", {tally(hidden, runs)});
            return;
        }
        std::vector<std::string> events;
        if (!*variable("HWTALLY_SIMULATED"))
            for (const char *name : {"wall-time", "task-clock"})
                events.push_back(tally({name, "ns", HWTALLY_EXACT, "", ""}, runs));
        for (const event &e : counted)
            if (e.name != "wall-time" && e.name != "task-clock" && e.unit != "bytes")
                events.push_back(tally(e, runs));
        add(last_name_, "\"calls\":" + std::to_string(runs[0].iterations), events);
    }

    void add(const std::string &name, const std::string &facts,
             const std::vector<std::string> &events = {})
    {
        measurements_.push_back("{\"kind\":\"benchmark\",\"name\":" + json_string(name) + "," +
                                facts + ",\"events\":[" + joined(events) + "]}");
    }

    std::string report() const
    {
        return "{\"format\":\"hwtally\",\"version\":1,\"machine\":{\"cpu\":\"\",\"os\":\"\"},"
               "\"measurements\":[" +
               joined(measurements_) + "]}\n";
    }

  private:
    // NaN if the run was skipped, or did not count the event.
    static double per_iteration(const event &e, const Run &run)
    {
        const double iterations = static_cast<double>(run.iterations);
        if (!(run.real_accumulated_time > 0))
            return NAN;
        if (e.name == "wall-time" || e.name == "task-clock")
            return 1e9 / iterations *
                   (e.name == "wall-time" ? run.real_accumulated_time : run.cpu_accumulated_time);
        // Each thread's count is under the status that it had.
        double sum = NAN;
        for (const auto &counter : run.counters)
            if (counter.first == e.name || counter.first.rfind(e.name + " (", 0) == 0)
                sum = (std::isnan(sum) ? 0 : sum) + counter.second.value;
        return sum;
    }

    static std::string tally(event e, const std::vector<Run> &runs)
    {
        std::vector<std::string> totals;
        unsigned long long sum = 0;
        for (const Run &run : runs) {
            const double total = per_iteration(e, run) * static_cast<double>(runs[0].iterations);
            if (std::isnan(total) && e.status != HWTALLY_UNAVAILABLE)
                e = {e.name, e.unit, HWTALLY_UNAVAILABLE, "a run of the benchmark was skipped",
                     "run the program alone to see why"};
            const auto whole = static_cast<unsigned long long>(total > 0 ? std::round(total) : 0);
            totals.push_back(std::to_string(whole));
            sum += whole;
        }
        std::string text = "{\"name\":" + json_string(e.name) + ",\"unit\":" + json_string(e.unit) +
                           ",\"status\":" + json_string(hwtally_status_name(e.status));
        if (e.status != HWTALLY_EXACT)
            text += ",\"reason\":" + json_string(e.reason) + ",\"remedy\":" + json_string(e.remedy);
        if (e.status == HWTALLY_UNAVAILABLE)
            return text + ",\"value\":null}";
        return text + ",\"value\":" + std::to_string(sum / runs.size()) + ",\"runs\":[" +
               joined(totals) + "]}";
    }

    std::vector<std::string> measurements_;
    std::string last_name_;
};

inline void set_flag(std::string flag)
{
    static char program[] = "benchmark";
    char *words[] = {program, &flag[0], nullptr};
    int count = 2;
    benchmark::Initialize(&count, words);
}

// Those that pass the program's own filter.
inline std::vector<std::string> benchmark_names()
{
    std::stringstream text;
    reporter lister;
    lister.SetOutputStream(&text);
    set_flag("--benchmark_list_tests=true");
    benchmark::RunSpecifiedBenchmarks(&lister);
    set_flag("--benchmark_list_tests=false");
    std::vector<std::string> names;
    for (std::string name; std::getline(text, name);)
        names.push_back(name);
    return names;
}

inline std::string run_as_asked(const std::string &wanted)
{
    reporter results;
    if (wanted.empty()) {
        benchmark::RunSpecifiedBenchmarks(&results);
        return results.report();
    }
    for (const std::string &name : benchmark_names()) {
        if (wanted == "list") {
            results.add(name, "\"calls\":0,\"id\":" + id_of(name));
        } else if (wanted == id_of(name)) {
            set_flag("--benchmark_filter=" + filter_for(name));
            benchmark::RunSpecifiedBenchmarks(&results);
            break;
        }
    }
    return results.report();
}

// The file stays empty if the program dies, which is how the command finds that out.
inline bool report_to(const std::string &folder, const std::string &wanted)
{
    std::string path = folder + "/" + std::to_string(getpid()) + "-XXXXXX";
    const int fd = mkstemp(&path[0]);
    if (fd < 0 || close(fd) != 0)
        return false;
    const std::string report = run_as_asked(wanted), unfinished = path + ".part";
    std::FILE *out = std::fopen(unfinished.c_str(), "wx");
    if (!out)
        return false;
    const bool is_written = std::fputs(report.c_str(), out) >= 0;
    return std::fclose(out) == 0 && is_written &&
           std::rename(unfinished.c_str(), path.c_str()) == 0;
}

} // namespace detail

// Google Benchmark's main, which reports to hwtally when it runs under --benchmarks. It returns 1
// for an unknown option, and 125 if it cannot report.
inline int google_benchmark_main(int argc, char **argv)
{
    const std::string folder = detail::variable("HWTALLY_BENCHMARKS");
    const std::string wanted = folder.empty() ? "" : detail::variable("HWTALLY_BENCHMARK_ID");
    // Short runs keep the processes of a round close in time. The program's own flags come after.
    if (!wanted.empty()) {
        detail::set_flag("--benchmark_min_time=0.001");
        detail::set_flag("--benchmark_repetitions=5");
    }
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv))
        return 1;
    int status = 0;
    if (folder.empty()) {
        benchmark::RunSpecifiedBenchmarks();
    } else if (!detail::report_to(folder, wanted)) {
        std::fprintf(stderr, "hwtally: cannot save a report in %s: %s\n", folder.c_str(),
                     std::strerror(errno));
        status = 125;
    }
    benchmark::Shutdown();
    return status;
}

} // namespace hwtally

#define HWTALLY_GOOGLE_BENCHMARK_MAIN()                    \
    int main(int argc, char **argv)                        \
    {                                                      \
        return hwtally::google_benchmark_main(argc, argv); \
    }

#endif
