#include "apple/database.h"

#include "apple/plist.h"
#include "base/error.h"
#include "os/user.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DATABASE_SIZE = 16 << 20 };

#define GET_ANOTHER "use a file from /usr/share/kpep on a Mac"

/* The first problem is kept, so a run of look-ups needs one check at its end. */
typedef struct loader {
    hwtally_catalog *catalog;
    const char *event; /* whose keys are being read, or NULL */
    char problem[256];
} loader;

static void note_problem(loader *l, const char *key, const char *description)
{
    if (!*l->problem)
        hwt_format(l->problem, sizeof l->problem, "%s%.100s%s'%.60s' %s",
                   l->event ? "in the event " : "", l->event ? l->event : "", l->event ? ", " : "",
                   key, description);
}

static const hwt_plist *get(loader *l, const hwt_plist *dictionary, const char *key,
                            hwt_plist_type type, bool required)
{
    static const char *const descriptions[] = {
        [HWT_PLIST_INTEGER] = "is not a whole number",
        [HWT_PLIST_STRING] = "is not a string",
        [HWT_PLIST_ARRAY] = "is not an array",
        [HWT_PLIST_DICTIONARY] = "is not a dictionary",
    };
    const hwt_plist *value = hwt_plist_get(dictionary, key);
    if (value ? value->type != type : required)
        note_problem(l, key, value ? descriptions[type] : "is missing");
    /* Readers differ on which of two equal keys wins, so a repeated key is refused. */
    for (const hwt_plist *later = value ? value->next : NULL; later; later = later->next)
        if (strcmp(later->key, key) == 0)
            note_problem(l, key, "is there twice");
    return value && value->type == type ? value : NULL;
}

static const char *get_string(loader *l, const hwt_plist *dictionary, const char *key,
                              bool required)
{
    const hwt_plist *value = get(l, dictionary, key, HWT_PLIST_STRING, required);
    return value ? value->string : NULL;
}

/* Returns 0 for an absent key. */
static uint32_t get_number(loader *l, const hwt_plist *dictionary, const char *key,
                           uint32_t largest, bool required)
{
    const hwt_plist *value = get(l, dictionary, key, HWT_PLIST_INTEGER, required);
    if (value && value->integer > largest)
        note_problem(l, key, "is too large");
    return value ? (uint32_t)value->integer : 0;
}

static void load_header(loader *l, const hwt_plist *root, const hwt_plist *cpu)
{
    hwtally_database *database = &l->catalog->database;
    database->name = get_string(l, root, "name", true);
    database->marketing_name = get_string(l, cpu, "marketing_name", true);
    database->architecture = get_string(l, cpu, "architecture", true);
    database->fixed_counters = get_number(l, cpu, "fixed_counters", UINT32_MAX, false);
    database->configurable_counters = get_number(l, cpu, "config_counters", UINT32_MAX, true);
    database->power_counters = get_number(l, cpu, "power_counters", UINT32_MAX, false);
    database->fixed_count = (uint32_t)__builtin_popcount(database->fixed_counters);
    database->configurable_count = (uint32_t)__builtin_popcount(database->configurable_counters);
    database->power_count = (uint32_t)__builtin_popcount(database->power_counters);
    if (database->fixed_counters & (database->fixed_counters + 1))
        note_problem(l, "fixed_counters", "does not start at counter 0, or has gaps");
    if (database->fixed_counters & database->configurable_counters)
        note_problem(l, "config_counters", "overlaps the fixed counters");
}

static void load_event(loader *l, const hwt_plist *entry, hwtally_event *event)
{
    if (entry->type != HWT_PLIST_DICTIONARY)
        note_problem(l, entry->key, "is listed as an event but is not a dictionary");
    l->event = entry->key;
    event->name = entry->key;
    event->origin = HWTALLY_ORIGIN_DATABASE;
    event->description = get_string(l, entry, "description", false);
    event->fallback = get_string(l, entry, "fallback", false);
    event->errata = get_string(l, entry, "errata", false);
    event->is_fixed = hwt_plist_get(entry, "fixed_counter") != NULL;
    event->has_number = hwt_plist_get(entry, "number") != NULL;
    event->number = get_number(l, entry, "number", UINT16_MAX, !event->is_fixed);
    event->umask = get_number(l, entry, "umask", UINT8_MAX, false);
    event->other = get_number(l, entry, "other", UINT16_MAX, false);
    if (hwt_plist_get(entry, "counters_mask"))
        event->counters = get_number(l, entry, "counters_mask", UINT32_MAX, false);
    else if (event->is_fixed)
        event->counters = UINT32_C(1) << (get_number(l, entry, "fixed_counter", 31, true) & 31);
    else
        event->counters = l->catalog->database.configurable_counters;
    l->event = NULL;
}

/* Older files lack the key. XNU can capture on counters 5 to 7, as newer files say for these. */
static uint32_t likely_capturing_counters(const char *name)
{
    bool is_retired_miss = hwt_ends_with_fold(name, "_NONSPEC") && hwt_contains_fold(name, "_MIS");
    return is_retired_miss ? 0xe0 : 0;
}

static void load_capturing_counters(loader *l, const hwt_plist *events)
{
    static const char key[] = "pc_capture_counters_mask";
    hwtally_catalog *catalog = l->catalog;
    uint32_t *masks = hwt_arena_array(&catalog->arena, catalog->count, sizeof *masks);
    bool has_key = false;
    for (const hwt_plist *entry = events->first; entry; entry = entry->next)
        has_key |= hwt_plist_get(entry, key) != NULL;
    for (const hwt_plist *entry = events->first; entry && masks; entry = entry->next) {
        const hwtally_event *event = hwt_catalog_by_name(catalog, entry->key);
        l->event = entry->key;
        if (event)
            masks[event - catalog->events] = has_key ? get_number(l, entry, key, UINT32_MAX, false)
                                                     : likely_capturing_counters(entry->key);
    }
    l->event = NULL;
    catalog->capturing_counters = masks;
}

static void load_events(loader *l, const hwt_plist *events)
{
    hwtally_catalog *catalog = l->catalog;
    size_t count = 0;
    for (const hwt_plist *entry = events->first; entry; entry = entry->next)
        count++;
    catalog->events = hwt_arena_array(&catalog->arena, count, sizeof *catalog->events);
    for (const hwt_plist *entry = events->first; entry && catalog->events; entry = entry->next)
        load_event(l, entry, &catalog->events[catalog->count++]);
    hwt_catalog_sort(catalog);
    for (size_t i = 1; i < catalog->count; i++)
        if (hwt_equal_fold(catalog->events[i - 1].name, catalog->events[i].name))
            note_problem(l, catalog->events[i].name, "is listed twice");
}

static void load_aliases(loader *l, const hwt_plist *aliases)
{
    for (const hwt_plist *alias = aliases->first; alias; alias = alias->next) {
        hwtally_event *event =
            alias->type == HWT_PLIST_STRING ? hwt_catalog_by_name(l->catalog, alias->string) : NULL;
        if (!event)
            note_problem(l, alias->key, "is an alias of an event that is not there");
        else if (event->alias)
            note_problem(l, alias->key, "is a second alias of one event");
        else
            event->alias = alias->key;
    }
}

static void load_database(loader *l, const hwt_plist *root)
{
    const hwt_plist *version = get(l, root, "version", HWT_PLIST_ARRAY, true);
    const hwt_plist *major = version ? version->first : NULL;
    if (!major || major->type != HWT_PLIST_INTEGER || major->integer != 1)
        note_problem(l, "version", "is not 1, the only one that hwtally knows");
    const hwt_plist *system = get(l, root, "system", HWT_PLIST_DICTIONARY, true);
    const hwt_plist *cpu = get(l, system, "cpu", HWT_PLIST_DICTIONARY, true);
    const hwt_plist *events = get(l, cpu, "events", HWT_PLIST_DICTIONARY, true);
    const hwt_plist *aliases = get(l, cpu, "aliases", HWT_PLIST_DICTIONARY, false);
    load_header(l, root, cpu);
    if (events && !*l->problem)
        load_events(l, events);
    if (events && !*l->problem)
        load_capturing_counters(l, events);
    if (aliases && !*l->problem)
        load_aliases(l, aliases);
}

int hwt_database_parse(hwt_bytes bytes, const char *origin, hwtally_catalog **catalog,
                       hwtally_error *err)
{
    loader l = {.catalog = calloc(1, sizeof *l.catalog)};
    if (!l.catalog) {
        free(bytes.data);
        return hwt_fail_no_memory(err);
    }
    hwt_plist_reader reader = {.arena = &l.catalog->arena};
    const hwt_plist *root = hwt_plist_parse(&reader, &bytes);
    l.catalog->text = bytes.data;
    l.catalog->database.path = hwt_arena_copy(&l.catalog->arena, origin);
    if (root)
        load_database(&l, root);

    int code = HWTALLY_OK;
    if (l.catalog->arena.failed)
        code = hwt_fail_no_memory(err);
    else if (!root || *l.problem)
        code = hwt_fail(err, HWTALLY_ERR_DATABASE, GET_ANOTHER,
                        "%.250s is not a usable event database: %s", origin,
                        root ? l.problem : reader.problem);
    if (code)
        hwtally_catalog_close(l.catalog);
    else
        *catalog = l.catalog;
    return code;
}

typedef struct database_file {
    const char *path;
    hwt_bytes bytes;
} database_file;

static int read_database_file(void *context)
{
    database_file *file = context;
    return hwt_read_file(file->path, MAX_DATABASE_SIZE, &file->bytes);
}

int hwt_database_read(const char *path, bool as_invoker, hwtally_catalog **catalog,
                      hwtally_error *err)
{
    database_file file = {.path = path};
    int error =
        as_invoker ? hwt_os_as_invoker(read_database_file, &file) : read_database_file(&file);
    if (error)
        free(file.bytes.data);
    if (error == ENOMEM)
        return hwt_fail_no_memory(err);
    if (error == EFBIG)
        return hwt_fail(err, HWTALLY_ERR_DATABASE, GET_ANOTHER,
                        "%.250s is not a usable event database: it is larger than 16 MiB", path);
    if (error)
        return hwt_fail_errno(err, HWTALLY_ERR_DATABASE, error, GET_ANOTHER,
                              "the event database %.250s cannot be read", path);
    return hwt_database_parse(file.bytes, path, catalog, err);
}

bool hwt_database_is_intel(const hwtally_catalog *catalog)
{
    return !hwt_skip_prefix_fold(catalog->database.architecture, "arm");
}
