/*
 * Stands for either of two builds. In the environment, PAGES is the work of `changed`, with which 0
 * crashes it, and each benchmark that is set up adds PAGES and its parameter to the file "order".
 */
#include "pages.h"

#include <hwtally.h>

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>

static size_t pages(void)
{
    const char *given = getenv("PAGES");
    return given ? strtoul(given, NULL, 10) : 1;
}

static void *note_order(int64_t parameter)
{
    FILE *order = fopen("order", "a");
    if (order) {
        fprintf(order, "%" PRId64 " %zu\n", parameter, pages());
        fclose(order);
    }
    return NULL;
}

static void steady(hwtally_bench *bench)
{
    HWTALLY_BENCH_LOOP (bench)
        refault(2);
}
HWTALLY_BENCHMARK(steady, .parameters = "1,2", .set_up = note_order);

static void changed(hwtally_bench *bench)
{
    size_t count = pages();
    if (count == 0)
        raise(SIGKILL);
    HWTALLY_BENCH_LOOP (bench)
        refault(count);
}
HWTALLY_BENCHMARK(changed, .parameters = "2,3", .baseline = "steady", .set_up = note_order);

HWTALLY_BENCH_MAIN()
