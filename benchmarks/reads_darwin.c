/*
 * Reading counters on macOS: the bare calls and hwtally. kpc needs root.
 *
 *     bench_reads kpc|recount [CALLS]
 */
#include "ours.h"

#include "os/darwin.h"

#include <hwtally/apple.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INSTRUCTIONS_AND_CYCLES = 1 };

static const hwtally_kperf *kperf;

static void bare_kpc(size_t times)
{
    uint64_t counts[HWTALLY_KPC_MAX_COUNTERS];
    while (times--)
        kperf->kpc_get_thread_counters(0, HWTALLY_KPC_MAX_COUNTERS, counts);
}

static void bare_selfcounts(size_t times)
{
    uint64_t counts[2];
    while (times--)
        hwt_os_thread_selfcounts(INSTRUCTIONS_AND_CYCLES, counts, sizeof counts);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: bench_reads kpc|recount [CALLS]\n", stderr);
        return EXIT_FAILURE;
    }
    bool is_kpc = strcmp(argv[1], "kpc") == 0;
    hwtally_error err;
    hwtally_counters *counters =
        ours_start(is_kpc ? "cycles,instructions,branches" : "cycles,instructions");
    if (!counters)
        return EXIT_SUCCESS;
    if (is_kpc)
        insist(hwtally_counters_kperf(counters, &kperf, &err), &err);
    const runner runners[] = {{"bare", is_kpc ? bare_kpc : bare_selfcounts},
                              {"hwtally", ours_read}};
    RACE("read", runners, argc > 2 ? strtoul(argv[2], NULL, 10) : 1000, 101);
    hwtally_close(counters);
    return EXIT_SUCCESS;
}
