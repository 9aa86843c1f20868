#include "regions/setup.h"

#include "counters/handle.h"
#include "os/user.h"
#include "regions/standard_error.h"
#include "simulated/source.h"

#include <stdlib.h>

void hwt_region_setup_free(hwt_region_setup *setup)
{
    if (setup)
        hwt_event_list_free(&setup->event_list);
    free(setup);
}

const char *hwt_default_region_events(void)
{
#define FOR_ANYONE "wall-time,task-clock,page-faults,cycles,instructions"
    bool may_program = !hwt_platform.may_program_counters || hwt_platform.may_program_counters();
    return may_program ? FOR_ANYONE ",branch-misses" : FOR_ANYONE;
}

hwt_region_setup *hwt_region_setup_make(const char *events, const hwtally_options *options)
{
    hwt_region_setup *setup = calloc(1, sizeof *setup);
    if (!setup)
        return NULL;
    hwt_arena *arena = &setup->event_list.arena;
    setup->events = hwt_arena_copy(arena, events ? events : hwt_default_region_events());
    setup->options = *options;
    const char **paths[] = {&setup->options.kperf_path, &setup->options.kperfdata_path,
                            &setup->options.database_path};
    for (size_t i = 0; i < HWT_LENGTH(paths); i++)
        *paths[i] = hwt_arena_copy(arena, *paths[i]);
    if (!arena->failed)
        return setup;
    hwt_region_setup_free(setup);
    return NULL;
}

int hwt_region_setup_check(hwt_region_setup *setup, hwtally_error *err)
{
    hwtally_counters *counters = NULL;
    int code = hwt_event_list_parse(&setup->event_list, setup->events, HWTALLY_MAX_EVENTS, err);
    if (!code)
        code = hwt_handle_open(&counters, setup->events, &setup->options, err);
    for (size_t i = 0; counters && i < counters->events.count; i++)
        setup->event_list.items[i].why_not = counters->events.items[i].why_not;
    hwt_handle_close(counters);
    return code;
}

static const char *variable(const char *name)
{
    const char *value = hwt_os_trusted_variable(name);
    return value && *value ? value : NULL;
}

const hwtally_options hwt_default_region_options = {.size = sizeof hwt_default_region_options,
                                                    .flags = HWTALLY_ALLOW_MISSING |
                                                             HWTALLY_ALLOW_MULTIPLEX};

bool hwt_environment_asks_for_regions(void)
{
    return variable(HWT_EVENTS_VARIABLE) || variable(HWT_JSON_VARIABLE) ||
           variable(HWT_COLLECTOR_VARIABLE);
}

/* A sound list that cannot be counted here still gives calls, and a reason for each event. */
hwt_region_setup *hwt_region_setup_from_environment(void)
{
    const char *json_path = variable(HWT_JSON_VARIABLE);
    const char *collector = variable(HWT_COLLECTOR_VARIABLE);
    hwt_region_setup *setup =
        hwt_region_setup_make(variable(HWT_EVENTS_VARIABLE), &hwt_default_region_options);
    if (setup) {
        setup->json_path = hwt_arena_copy(&setup->event_list.arena, json_path);
        setup->collector = hwt_arena_copy(&setup->event_list.arena, collector);
    }
    if (!setup || setup->event_list.arena.failed) {
        hwt_complain("hwtally: no region was counted: memory ran out\n");
        hwt_region_setup_free(setup);
        return NULL;
    }
    setup->reports_at_exit = true;
    hwt_simulation simulation = collector ? hwt_current_simulation() : HWT_NOT_SIMULATED;
    setup->is_under_callgrind = simulation == HWT_UNDER_CALLGRIND;
    /* The command has no times or faults under the simulator, so its regions have none. */
    if (simulation == HWT_UNDER_SIMULATOR)
        setup->options.flags |= HWT_ONLY_SIMULATED;
    int code = setup->is_under_callgrind ? hwt_event_list_parse(&setup->event_list, setup->events,
                                                                HWTALLY_MAX_EVENTS, &setup->refusal)
                                         : hwt_region_setup_check(setup, &setup->refusal);
    bool is_mistake = code == HWTALLY_ERR_SYNTAX || code == HWTALLY_ERR_UNKNOWN_EVENT ||
                      code == HWTALLY_ERR_NO_MEMORY ||
                      (code == HWTALLY_ERR_LIMIT && !setup->refusal.system_error);
    if (!is_mistake)
        setup->refusal.code = HWTALLY_OK;
    return setup;
}
