#include "apple/chip.h"

#include "apple/encode.h"
#include "base/number.h"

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

/* Returns the demand's item, adding one if need be. Two names for one event share an item. */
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
            return hwt_event_reject(event, &why, err);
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

/* Returns FAMILY from a file named cpu_TYPE_SUBTYPE_FAMILY.plist, as macOS names them; else 0. */
static uint64_t family_in_name(const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    uint64_t family = 0;
    const char *end = hwt_skip_prefix_fold(name, "cpu_")
                          ? hwt_parse_u64(strrchr(name, '_') + 1, 16, &family)
                          : NULL;
    return end && strcmp(end, ".plist") == 0 ? family : 0;
}

/*
 * No database gives the cores' widths. They are second-hand, from write-ups of Apple's optimisation
 * guide. Apple renames databases, so a name decides only for a copied file that shows no family.
 */
static void look_up_widths(hwt_chip *chip, const hwtally_catalog *catalog)
{
    static const struct {
        uint32_t family;
        const char *database;
        unsigned performance, efficiency;
    } widths[] = {
        {0x1b588bb3, "a14", 8, 4},    /* M1 */
        {0xda33d83d, "a15", 8, 5},    /* M2 */
        {0xfa33415e, "as1", 9, 5},    /* M3 */
        {0x5f4dea93, "as3", 9, 5},    /* M3 Pro */
        {0x72015832, "as3", 9, 5},    /* M3 Max */
        {0x6f5129ac, "as4", 10, 5},   /* M4 */
        {0x17d5b93a, "as4-1", 10, 5}, /* M4 Pro and Max */
        {0x204526d0, "as4-2", 10, 5}, /* A18 */
        {0x75d4acb9, "as4-2", 10, 5}, /* A18 Pro */
    };
    uint64_t family =
        catalog->cpu_family ? catalog->cpu_family : family_in_name(catalog->database.path);
    for (size_t i = 0; i < HWT_LENGTH(widths); i++) {
        if (family ? family == widths[i].family
                   : hwt_equal_fold(catalog->database.name, widths[i].database)) {
            chip->width = widths[i].performance;
            chip->efficiency_width = widths[i].efficiency;
        }
    }
}

void hwt_apple_chip_from(hwt_chip *chip, hwtally_catalog *catalog)
{
    *chip =
        (hwt_chip){.has_event = database_has_event, .plan = plan_by_database, .catalog = catalog};
    look_up_widths(chip, catalog);
}
