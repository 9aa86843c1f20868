/*
 * One loop over the same numbers, shuffled and sorted. It runs the same instructions either way,
 * but on sorted numbers the processor can guess every branch.
 *
 *     build/examples/branches
 */
#include <hwtally.h>

#include <stdlib.h>

static void *make_shuffled(int64_t count)
{
    unsigned char *numbers = malloc((size_t)count);
    if (!numbers)
        abort();
    uint64_t bits = 1;
    for (int64_t i = 0; i < count; i++) {
        bits = bits * 6364136223846793005U + 1442695040888963407U;
        numbers[i] = (unsigned char)(bits >> 56);
    }
    return numbers;
}

static int ascending(const void *a, const void *b)
{
    return *(const unsigned char *)a - *(const unsigned char *)b;
}

static void *make_sorted(int64_t count)
{
    void *numbers = make_shuffled(count);
    qsort(numbers, (size_t)count, 1, ascending);
    return numbers;
}

static void add_large_ones(hwtally_bench *bench)
{
    const unsigned char *numbers = hwtally_bench_context(bench);
    size_t count = (size_t)hwtally_bench_parameter(bench);
    hwtally_bench_items(bench, count);
    HWTALLY_BENCH_LOOP (bench) {
        uint64_t sum = 0;
        for (size_t i = 0; i < count; i++) {
            if (numbers[i] >= 128) {
                sum += numbers[i];
                HWTALLY_HIDE(sum); /* or the compiler would do without the branch */
            }
        }
        HWTALLY_KEEP(sum);
    }
}

static void shuffled(hwtally_bench *bench)
{
    add_large_ones(bench);
}

static void sorted(hwtally_bench *bench)
{
    add_large_ones(bench);
}

/* A predictor can learn a thousand outcomes by heart, but not a million. */
HWTALLY_BENCHMARK(shuffled, .parameters = "1000,1000000", .set_up = make_shuffled,
                  .tear_down = free);
HWTALLY_BENCHMARK(sorted, .parameters = "1000,1000000", .baseline = "shuffled",
                  .set_up = make_sorted, .tear_down = free);

HWTALLY_BENCH_MAIN()
