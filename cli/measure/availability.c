#include "measure/availability.h"

#include "apple/encode.h"
#include "events/names.h"
#include "events/platform.h"
#include "support/invoker.h"

static usability usability_from(availability *s, int code, const hwtally_error *why)
{
    if (!code)
        return (usability){0};
    return (usability){code, hwt_arena_copy(&s->arena, why->cause),
                       hwt_arena_copy(&s->arena, why->remedy)};
}

int open_in_any_scope(hwtally_counters **counters, const char *name, hwtally_error *why)
{
    hwtally_options options = HWTALLY_OPTIONS_INIT;
    options.flags = HWT_CAUSE_WITHOUT_NAME;
    int code = hwtally_open(counters, name, &options, why);
    options.scope = HWTALLY_SCOPE_PROCESS;
    if (code == HWTALLY_ERR_UNSUPPORTED && hwt_portable_is_system(hwt_portable_of_name(name)))
        code = hwtally_open(counters, name, &options, why);
    return code;
}

void availability_system_events(hwt_event_list *events, bool is_this_machine)
{
    for (hwt_event *event = events->items; event < events->items + events->count; event++) {
        if (event->backend || !hwt_portable_is_system(event->portable))
            continue;
        hwtally_counters *counters = NULL;
        hwtally_error why;
        event->why_not.code = HWTALLY_OK;
        if (is_this_machine && open_in_any_scope(&counters, event->name, &why))
            event->why_not = why;
        hwtally_close(counters);
    }
}

static usability try_opening(availability *s, const char *name, const char **native)
{
    hwtally_counters *counters;
    hwtally_error why;
    int code = open_in_any_scope(&counters, name, &why);
    hwtally_event_info info = {.size = sizeof info};
    if (!code && !*native && hwtally_describe(counters, 0, &info, NULL) == HWTALLY_OK)
        *native = hwt_arena_copy(&s->arena, info.native);
    hwtally_close(counters);
    return usability_from(s, code, &why);
}

static bool has_database(const availability *s)
{
    const hwtally_event *first = hwtally_catalog_event(s->catalog, 0);
    return s->options.database_path || (first && first->origin == HWTALLY_ORIGIN_DATABASE);
}

static usability try_encoding(availability *s, const char *name, const char **native)
{
    hwt_event event = {.name = name, .base = name, .portable = hwt_portable_find(name)};
    hwt_kpc_event encoded;
    hwtally_error why;
    int code = hwt_kpc_encode(s->catalog, &event, &encoded, &why);
    *native = code ? NULL : hwt_arena_copy(&s->arena, encoded.name);
    return usability_from(s, code, &why);
}

int availability_open(availability *s, const char *database_path, hwtally_error *err)
{
    *s = (availability){.options = HWTALLY_OPTIONS_INIT};
    s->options.database_path = database_path;
    s->options.flags = HWT_DATABASE_AS_INVOKER;
    int code = invoker_check_readable(database_path, err);
    if (code)
        return code;
    if (hwtally_catalog_open(&s->catalog, &s->options, &s->no_catalog) && database_path)
        return hwt_pass_error(err, &s->no_catalog);
    for (hwt_portable_id id = HWT_CYCLES; id < HWT_PORTABLE_END; id++) {
        portable_entry *entry = &s->portables[id - HWT_CYCLES];
        entry->portable = hwt_portable_get(id);
        if (has_database(s) && !hwt_portable_is_system(id))
            entry->use = try_encoding(s, entry->portable->name, &entry->native);
        if (!entry->use.code && !database_path)
            entry->use = try_opening(s, entry->portable->name, &entry->native);
    }
    return s->arena.failed ? hwt_fail_no_memory(err) : HWTALLY_OK;
}

void availability_close(availability *s)
{
    hwtally_catalog_close(s->catalog);
    hwt_arena_free(&s->arena);
}

usability availability_native(availability *s, const hwtally_event *event)
{
    const char *native = event->name;
    usability use = has_database(s) ? try_encoding(s, event->name, &native) : (usability){0};
    if (use.code || s->options.database_path)
        return use;
    if (event->origin == HWTALLY_ORIGIN_KERNEL || event->origin == HWTALLY_ORIGIN_SYSFS)
        return try_opening(s, event->name, &native);
    if (!s->trials[event->origin].is_tried)
        s->trials[event->origin].use = try_opening(s, event->name, &native);
    s->trials[event->origin].is_tried = s->trials[event->origin].use.code != HWTALLY_ERR_REFUSED;
    return s->trials[event->origin].use;
}

const char *usability_word(usability use)
{
    return !use.code ? "yes" : use.code == HWTALLY_ERR_PERMISSION ? "sudo" : "no";
}

void write_usability(hwt_json *json, usability use)
{
    hwt_json_bool(json, "usable", !use.code);
    hwt_json_optional(json, "reason", use.reason);
    hwt_json_optional(json, "remedy", use.remedy);
}

void write_portable_entry(hwt_json *json, const portable_entry *entry)
{
    hwt_json_open_one_line(json, NULL, '{');
    hwt_json_string(json, "name", entry->portable->name);
    hwt_json_string(json, "native", entry->native);
    hwt_json_string(json, "unit", hwt_unit_name(entry->portable->unit));
    hwt_json_string(json, "description", entry->portable->description);
    write_usability(json, entry->use);
    hwt_json_close(json, '}');
}
