/*
 * Microbenchmarks: register functions, and get a main.
 *
 *     static void sum(hwtally_bench *bench)
 *     {
 *         size_t count = (size_t)hwtally_bench_parameter(bench);
 *         int *numbers = make_numbers(count);         // only the loop is measured
 *         hwtally_bench_items(bench, count);
 *         HWTALLY_BENCH_LOOP(bench) {
 *             long total = add_up(numbers, count);
 *             HWTALLY_KEEP(total);
 *         }
 *         free(numbers);
 *     }
 *     HWTALLY_BENCHMARK(sum, .parameters = "1000,1000000");
 *     HWTALLY_BENCH_MAIN()
 *
 * The harness finds how many iterations make a run long enough, warms up, and gives the median of
 * the runs with its 95% interval. Run the program with --help for its options.
 *
 * `hwtally stat --benchmarks` and `compare --benchmarks` gather the results of such programs. With
 * --simulate, a benchmark runs at most 2,000 iterations at a time, and its counts are exact.
 */
#ifndef HWTALLY_BENCH_H
#define HWTALLY_BENCH_H

#include <hwtally/error.h>

typedef struct hwtally_bench hwtally_bench;

/* It is called once for each run, and runs HWTALLY_BENCH_LOOP once, on the calling thread. If it
 * closes the harness's descriptors, the program fails and says so; a set_up may close them. */
typedef void hwtally_bench_function(hwtally_bench *bench);

/* The strings must last as long as the program. All but the first three members may be zero. */
typedef struct hwtally_benchmark {
    size_t size;      /* sizeof(hwtally_benchmark) */
    const char *name; /* up to 1,024 bytes */
    hwtally_bench_function *function;
    /* Whole numbers with commas between. Each makes a benchmark of its own, named "sum/1000". */
    const char *parameters;
    /*
     * The name of another benchmark, of which this is a variant. Their runs are interleaved and
     * compared pair by pair at each parameter that they share.
     */
    const char *baseline;
    /* For set-up too slow to repeat in each run: these are called once for each parameter. */
    void *(*set_up)(int64_t parameter);
    void (*tear_down)(void *context);
} hwtally_benchmark;

/* Copies *benchmark. hwtally_bench_main reports any error in it. Call this from one thread. */
HWTALLY_API void hwtally_bench_register(const hwtally_benchmark *benchmark);

/*
 * Runs what has been registered. Returns 0, or 125 after printing what went wrong. While it holds a
 * Mac's counters it catches the fatal signals that still have their default action, to restore the
 * counters.
 */
HWTALLY_API int hwtally_bench_main(int argc, char **argv);

/* Forgets what has been registered, so that hwtally_bench_main can run others. Not during a run. */
HWTALLY_API void hwtally_bench_clear(void);

/* For benchmark functions. The parameter is 0 if there are none; the context is set_up's result. */
HWTALLY_API int64_t hwtally_bench_parameter(const hwtally_bench *bench);
HWTALLY_API void *hwtally_bench_context(const hwtally_bench *bench);

/* The work of one iteration, the same in each run. Counts are shown per item, or else per byte. */
HWTALLY_API void hwtally_bench_items(hwtally_bench *bench, uint64_t items);
HWTALLY_API void hwtally_bench_bytes(hwtally_bench *bench, uint64_t bytes);

/*
 * HWTALLY_BENCH_LOOP for other languages: call start, run as many iterations as it returns, and
 * call stop, which returns 0.
 */
HWTALLY_API uint64_t hwtally_bench_start(hwtally_bench *bench);
HWTALLY_API int hwtally_bench_stop(hwtally_bench *bench);

/*
 * Within the loop, leaves out what runs from a pause to the next resume, such as rebuilding an
 * input. Each pair adds about one read of the counters to the counts. Pauses do not nest.
 */
HWTALLY_API void hwtally_bench_pause(hwtally_bench *bench);
HWTALLY_API void hwtally_bench_resume(hwtally_bench *bench);

/*
 * The measured loop. Its own countdown, about two instructions an iteration, is counted too. Do not
 * break out of it. The inner loop is plain so that the compiler removes it along with an unused
 * body, which the harness then detects.
 */
/* clang-format off */
#define HWTALLY_BENCH_LOOP(bench)                                                                \
    for (uint64_t hwtally_turns_ = hwtally_bench_start(bench), hwtally_once_ = 1; hwtally_once_; \
         hwtally_once_ = 0, (void)(hwtally_turns_ > 0 || hwtally_bench_stop(bench)))             \
        for (; hwtally_turns_ > 0; hwtally_turns_--)
/* clang-format on */

/* Makes the compiler compute a number or pointer, and assume all memory is read and changed. */
#define HWTALLY_KEEP(value) __asm__ volatile("" : : "g"(value) : "memory")

/* Makes the compiler forget what an integer or pointer variable holds, so it cannot be folded. */
#define HWTALLY_HIDE(variable) __asm__ volatile("" : "+r"(variable))

/* Registers a function under its own name, before main. Further members follow as designated
 * initialisers, which C++ wants in the order above. */
#define HWTALLY_BENCHMARK(...) HWTALLY_BENCHMARK_(__VA_ARGS__, )
/* clang-format off */
#if defined(__cplusplus) && defined(__clang__)
#define HWTALLY_ALLOW_DESIGNATORS_ _Pragma("GCC diagnostic ignored \"-Wc++20-designator\"")
#elif defined(__cplusplus) && __GNUC__ >= 12
#define HWTALLY_ALLOW_DESIGNATORS_ _Pragma("GCC diagnostic ignored \"-Wc++20-extensions\"")
#else
#define HWTALLY_ALLOW_DESIGNATORS_ _Pragma("GCC diagnostic ignored \"-Wpedantic\"")
#endif
#define HWTALLY_BENCHMARK_(f, ...)                                                        \
    __attribute__((constructor)) static void hwtally_register_##f(void)                   \
    {                                                                                     \
        _Pragma("GCC diagnostic push")                                                    \
        _Pragma("GCC diagnostic ignored \"-Wmissing-field-initializers\"")                \
        HWTALLY_ALLOW_DESIGNATORS_                                                        \
        const hwtally_benchmark hwtally_own_ = {                                          \
            .size = sizeof(hwtally_benchmark), .name = #f, .function = f, __VA_ARGS__};   \
        _Pragma("GCC diagnostic pop")                                                     \
        hwtally_bench_register(&hwtally_own_);                                            \
    }                                                                                     \
    struct hwtally_takes_a_semicolon_

#define HWTALLY_BENCH_MAIN() \
    int main(int argc, char **argv) { return hwtally_bench_main(argc, argv); }
/* clang-format on */

#endif
