#include "simulated/source.h"

#include "base/file.h"
#include "os/user.h"
#include "os/valgrind.h"
#include "simulated/events.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* It has one word for each cost in the mask. */
typedef struct simulated_source {
    hwt_source base;
    const hwt_event_list *events;
    uint32_t request, mask;
} simulated_source;

hwt_simulation hwt_current_simulation(void)
{
    if (!hwt_os_ask_valgrind(HWT_VALGRIND_IS_RUNNING, 0, 0))
        return HWT_NOT_SIMULATED;
    if (hwt_os_ask_valgrind(HWT_SIMULATOR_ENABLE, 0, 0))
        return HWT_UNDER_SIMULATOR;
    return hwt_os_trusted_variable(HWT_SIMULATED_VARIABLE) ? HWT_UNDER_CALLGRIND
                                                           : HWT_NOT_SIMULATED;
}

/* Returns false if the command line is unknown or long, or is not easily quoted for a shell. */
static bool describe_simulating_command(char *text, size_t size)
{
    hwt_bytes line = {0};
    bool is_whole = hwt_read_file("/proc/self/cmdline", size, &line) == 0 && line.size > 0 &&
                    hwt_copy(text, size, "run `hwtally stat --simulate");
    for (const char *word = line.data; is_whole && word < line.data + line.size;
         word += strlen(word) + 1) {
        const char *quote = *word ? "" : "'";
        for (const char *c = word; *c; c++) {
            is_whole &= *c >= ' ' && *c <= '~' && *c != '\'' && *c != '`';
            quote = hwt_is_letter(*c) || hwt_is_digit(*c) || strchr("_-+=.,/:", *c) ? quote : "'";
        }
        is_whole &= hwt_append(text, size, " %s%s%s", quote, word, quote);
    }
    free(line.data);
    return is_whole && hwt_append(text, size, "`");
}

void hwt_suggest_simulation(hwt_event_list *events)
{
    char remedy[sizeof events->items->why_not.remedy];
    for (hwt_event *event = events->items; event < events->items + events->count; event++)
        if (event->why_not.code == HWTALLY_ERR_NO_PMU && hwt_costs_of(event) &&
            describe_simulating_command(remedy, sizeof remedy))
            hwt_set_remedy(&event->why_not, "%s", remedy);
}

static int simulated_read(hwt_source *base, hwtally_snapshot *snapshot)
{
    const simulated_source *source = (const simulated_source *)base;
    uint64_t *words = snapshot->opaque + base->offset;
    return hwt_os_ask_valgrind(source->request, source->mask, (uintptr_t)words)
               ? HWTALLY_OK
               : hwt_snapshot_fail(snapshot, HWTALLY_ERR_SYSTEM, EFAULT);
}

static void simulated_delta(const hwt_source *base, const uint64_t *before, const uint64_t *after,
                            hwtally_value *values)
{
    const simulated_source *source = (const simulated_source *)base;
    hwt_costs counted = {0};
    for (uint32_t mask = source->mask; mask; mask &= mask - 1)
        counted.of[__builtin_ctz(mask)] = *after++ - *before++;
    for (size_t i = 0; i < source->events->count; i++)
        if (source->events->items[i].backend == HWTALLY_BACKEND_SIMULATOR)
            values[i] = hwt_simulated_value(&source->events->items[i], &counted);
}

static void simulated_close(hwt_source *base, bool forked)
{
    (void)forked;
    free(base);
}

static void leave_all_events(hwt_event_list *events, hwt_simulation simulation)
{
    for (hwt_event *event = events->items; event < events->items + events->count; event++)
        if (simulation == HWT_UNDER_CALLGRIND)
            hwt_event_leave_unsupported(
                event, "Callgrind is standing in for hwtally's simulator, and cannot be read",
                "leave out `--simulator callgrind`; `hwtally doctor` says if the simulator is "
                "missing");
        else
            hwt_event_leave_unsupported(event, "the program is not running under the simulator",
                                        "run it with `hwtally stat --simulate`");
}

int hwt_simulated_open(hwt_event_list *events, const hwtally_options *options, hwt_source **result,
                       hwtally_error *err)
{
    static const hwt_source_ops ops = {.delta = simulated_delta, .close = simulated_close};
    hwt_simulation simulation = hwt_current_simulation();
    if (simulation != HWT_UNDER_SIMULATOR) {
        leave_all_events(events, simulation);
        return HWTALLY_OK;
    }
    uint32_t mask = hwt_simulated_take(events);
    if (!mask)
        return HWTALLY_OK;
    simulated_source *source = malloc(sizeof *source);
    if (!source)
        return hwt_fail_no_memory(err);
    hwt_os_ask_valgrind(HWT_SIMULATOR_ENABLE, mask, 0);
    *source = (simulated_source){.base = {.read = simulated_read,
                                          .words = (size_t)__builtin_popcount(mask),
                                          .ops = &ops,
                                          .backend = HWTALLY_BACKEND_SIMULATOR},
                                 .events = events,
                                 .request = options->scope == HWTALLY_SCOPE_PROCESS
                                                ? HWT_SIMULATOR_READ_PROCESS
                                                : HWT_SIMULATOR_READ_THREAD,
                                 .mask = mask};
    *result = &source->base;
    return HWTALLY_OK;
}
