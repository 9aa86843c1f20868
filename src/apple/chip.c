#include "apple/chip.h"

#include "apple/encode.h"

#include <string.h>

static int database_has_event(const hwt_chip *chip, const hwt_event *event, hwtally_error *err)
{
    (void)err;
    hwt_kpc_event encoded;
    bool is_known = hwt_portable_is_system(event->portable) ||
                    hwt_kpc_encode(chip->catalog, event, &encoded, NULL) == HWTALLY_OK;
    return is_known ? HWTALLY_OK : HWTALLY_ERR_UNSUPPORTED;
}

static int fit_by_matching(const void *all_demands, const size_t *items, size_t count,
                           hwtally_error *err)
{
    (void)err;
    hwt_demand demands[HWT_MAX_COUNTERS];
    uint32_t contested;
    for (size_t i = 0; i < count; i++)
        demands[i] = ((const hwt_demand *)all_demands)[items[i]];
    return hwt_place(demands, count, &contested) ? HWTALLY_OK : HWTALLY_ERR_TOO_MANY;
}

/* Two names for one event share a counter, and so an item. */
static size_t item_for(hwt_demand demand, hwt_demand *demands, size_t *count)
{
    size_t item = 0;
    while (item < *count && hwt_demand_compare(&demands[item], &demand) != 0)
        item++;
    if (item == *count)
        demands[(*count)++] = demand;
    return item;
}

static int plan_by_database(const hwt_chip *chip, hwt_pass_plan *plan, hwtally_error *err)
{
    hwt_event_list *events = plan->events;
    hwt_demand *demands = hwt_arena_array(&events->arena, events->count, sizeof *demands);
    size_t *item_of = hwt_arena_array(&events->arena, events->count, sizeof *item_of);
    plan->allowed_counters = hwt_arena_array(&events->arena, events->count, sizeof(uint32_t));
    if (!demands || !item_of || !plan->allowed_counters)
        return hwt_fail_no_memory(err);
    hwt_pass_items items = {
        .item_of = item_of, .demands = demands, .fit = fit_by_matching, .context = demands};
    for (size_t i = 0; i < events->count; i++) {
        hwt_event *event = &events->items[i];
        item_of[i] = HWT_NO_ITEM;
        if (hwt_portable_is_system(event->portable))
            continue;
        hwt_kpc_event encoded;
        hwtally_error why;
        int code = hwt_kpc_encode(chip->catalog, event, &encoded, &why);
        if (code == HWTALLY_ERR_UNSUPPORTED) {
            hwt_event_leave(event, &why);
            continue;
        }
        if (code)
            return hwt_pass_error(err, &why);
        hwt_event_take(event, HWTALLY_BACKEND_KPC, encoded.name, encoded.modes);
        plan->allowed_counters[i] = encoded.word ? encoded.counters : 0;
        if (encoded.word)
            item_of[i] = item_for(hwt_kpc_demand(&encoded), demands, &items.count);
        else
            event->counter = __builtin_ctz(encoded.counters);
    }
    int code = hwt_plan_passes(plan, &items, err);
    for (size_t i = 0; i < plan->pass_count && !code; i++)
        plan->passes[i].can_add_instructions = chip->catalog->database.fixed_count > 0;
    return code;
}

/* No database gives these. They are second-hand, from write-ups of Apple's optimisation guide. */
static void look_up_widths(hwt_chip *chip, const char *name)
{
    static const struct {
        const char *database;
        unsigned performance, efficiency;
    } widths[] = {{"a14", 8, 4}, {"a15", 8, 5}, {"as1", 9, 5}, {"as3", 9, 5}, {"as4", 10, 5}};
    for (size_t i = 0; i < HWT_LENGTH(widths); i++) {
        const char *rest = hwt_skip_prefix_fold(name, widths[i].database);
        if (rest && (!*rest || *rest == '-')) {
            chip->width = widths[i].performance;
            chip->efficiency_width = widths[i].efficiency;
        }
    }
}

void hwt_apple_chip_from(hwt_chip *chip, hwtally_catalog *catalog)
{
    *chip =
        (hwt_chip){.has_event = database_has_event, .plan = plan_by_database, .catalog = catalog};
    look_up_widths(chip, catalog->database.name);
}
