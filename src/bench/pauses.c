/* Leaving stretches of a benchmark's loop out of its counts. */
#include "bench/bench.h"

#include "os/valgrind.h"
#include "simulated/protocol.h"

#include <string.h>

static void add_stretch(hwtally_value *sum, const hwtally_value *part)
{
    hwt_value_degrade(sum, part->status, part->reason, part->remedy);
    if (sum->status == HWTALLY_UNAVAILABLE)
        return;
    sum->count += part->count;
    sum->efficiency_count += part->efficiency_count;
    sum->has_core_split &= part->has_core_split;
    sum->coverage = part->coverage < sum->coverage ? part->coverage : sum->coverage;
}

int hwt_bench_add_earlier(const hwtally_bench *bench, hwtally_value *values, hwtally_error *err)
{
    const hwt_bench_pauses *pauses = bench->pauses;
    if (pauses->error.code)
        return hwt_pass_error(err, &pauses->error);
    bool has_earlier = pauses->count && !pauses->are_counted_through;
    for (size_t i = 0; has_earlier && i < hwtally_event_count(bench->counters); i++)
        add_stretch(&values[i], &pauses->earlier[i]);
    return HWTALLY_OK;
}

/* Kept apart, so that the read before it comes early. */
__attribute__((noinline)) static void keep_stretch(hwtally_bench *bench)
{
    hwt_bench_pauses *pauses = bench->pauses;
    hwtally_value values[HWTALLY_MAX_EVENTS];
    if (!hwtally_delta(bench->counters, bench->before, bench->after, values, HWTALLY_MAX_EVENTS,
                       &pauses->error) &&
        !hwt_bench_add_earlier(bench, values, NULL))
        memcpy(pauses->earlier, values, hwtally_event_count(bench->counters) * sizeof *values);
}

void hwtally_bench_pause(hwtally_bench *bench)
{
    hwt_bench_pauses *pauses = bench->pauses;
    if (pauses->is_paused || bench->starts == bench->stops)
        return;
    hwtally_read(bench->counters, bench->after);
    if (bench->is_profiled)
        hwt_os_ask_valgrind(HWT_SIMULATOR_SECTION, 0, 0);
    if (!pauses->are_counted_through)
        keep_stretch(bench);
    pauses->count++;
    pauses->is_paused = true;
}

void hwtally_bench_resume(hwtally_bench *bench)
{
    hwt_bench_pauses *pauses = bench->pauses;
    if (!pauses->is_paused)
        return;
    pauses->is_paused = false;
    if (bench->is_profiled)
        hwt_os_ask_valgrind(HWT_SIMULATOR_SECTION, (uintptr_t)bench->name, strlen(bench->name));
    if (!pauses->are_counted_through)
        hwtally_read(bench->counters, bench->before);
}
