/* Works out built-in metrics and a formula of its own over a walk through fresh memory. */
#include <hwtally.h>

#include <stdio.h>

#define METRICS "ipc,branch,faults-per-ms=1e6*page-faults/task-clock"
enum { MEMORY_SIZE = 16 << 20, STRIDE = 64 };

static volatile char memory[MEMORY_SIZE];

static int measure(hwtally_counters *counters, hwtally_value *values, hwtally_error *err)
{
    hwtally_snapshot before, after;
    hwtally_read(counters, &before);
    for (size_t i = 0; i < MEMORY_SIZE; i += STRIDE)
        memory[i] = 1;
    hwtally_read(counters, &after);
    return hwtally_delta(counters, &before, &after, values, HWTALLY_MAX_EVENTS, err);
}

static int show(const hwtally_metrics *metrics, const hwtally_counters *counters,
                const hwtally_value *values, hwtally_error *err)
{
    for (size_t i = 0; i < hwtally_metrics_count(metrics); i++) {
        hwtally_metric metric = {.size = sizeof metric};
        if (hwtally_metrics_compute(metrics, i, counters, values, &metric, err))
            return err->code;
        if (metric.status == HWTALLY_UNAVAILABLE)
            printf("%-18s %10s\n  %s\n", metric.name, "n/a", metric.reason);
        else
            printf("%-18s %10.4f  %s\n", metric.name, metric.value,
                   hwtally_status_name(metric.status));
    }
    return HWTALLY_OK;
}

int main(void)
{
    hwtally_options options = HWTALLY_OPTIONS_INIT;
    options.flags = HWTALLY_ALLOW_MISSING;
    /* A Mac counts page faults only for a whole process. */
    options.scope = HWTALLY_SCOPE_PROCESS;

    hwtally_error err;
    hwtally_metrics *metrics = NULL;
    hwtally_counters *counters = NULL;
    hwtally_value values[HWTALLY_MAX_EVENTS];
    int has_failed = hwtally_metrics_open(&metrics, METRICS, NULL, &err) ||
                     hwtally_open(&counters, hwtally_metrics_events(metrics), &options, &err) ||
                     hwtally_start(counters, &err) || measure(counters, values, &err) ||
                     show(metrics, counters, values, &err);
    if (has_failed)
        fprintf(stderr, "%s\n  %s\n", err.cause, err.remedy);
    hwtally_close(counters);
    hwtally_metrics_close(metrics);
    return has_failed;
}
