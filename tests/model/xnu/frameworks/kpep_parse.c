/* From a property list to a kpep_db. */
#include <stdlib.h>
#include <string.h>

#include "kpep_layout.h"

/* These take a missing dictionary, and give NULL or false for a value of another type. */

static plist_t get(plist_t dictionary, const char *key, plist_type type)
{
    plist_t value = dictionary ? plist_dict_get_item(dictionary, key) : NULL;
    return value && plist_get_node_type(value) == type ? value : NULL;
}

static const char *get_text(plist_t dictionary, const char *key)
{
    plist_t value = get(dictionary, key, PLIST_STRING);
    return value ? plist_get_string_ptr(value, NULL) : NULL;
}

static bool get_number(plist_t dictionary, const char *key, uint64_t *number)
{
    plist_t value = get(dictionary, key, PLIST_UINT);
    if (value)
        plist_get_uint_val(value, number);
    return value;
}

static uint32_t get_mask(plist_t dictionary, const char *key, uint32_t if_absent)
{
    uint64_t mask;
    return get_number(dictionary, key, &mask) ? (uint32_t)mask : if_absent;
}

/* Fills `keys` with strings to free. It has room for every key. */
static void get_keys(plist_t dictionary, char **keys, size_t count)
{
    plist_dict_iter iterator = NULL;
    plist_dict_new_iter(dictionary, &iterator);
    for (size_t i = 0; i < count; i++)
        plist_dict_next_item(dictionary, iterator, &keys[i], NULL);
    free(iterator);
}

static bool version_is_one(plist_t root)
{
    plist_t version = get(root, "version", PLIST_ARRAY);
    uint64_t major = 0;
    if (version && plist_array_get_size(version) == 2)
        plist_get_uint_val(plist_array_get_item(version, 0), &major);
    return major == 1;
}

static int parse_architecture(kpep_db *db, const char *name)
{
    static const char *const names[] = {"i386", "x86_64", "arm", "arm64"};
    for (db->architecture = 0; db->architecture <= KPEP_ARM64; db->architecture++)
        if (strcmp(names[db->architecture], name) == 0)
            return KPEP_OK;
    return KPEP_ARCHITECTURE_UNSUPPORTED;
}

static int parse_event(const kpep_db *db, kpep_event *event)
{
    plist_t entry = get(db->event_dictionary, event->name, PLIST_DICT);
    uint64_t number = 0;
    uint64_t umask = 0;
    uint64_t ignored;
    event->fixed = get_number(entry, "fixed_counter", &ignored);
    if (!event->fixed && !get_number(entry, "number", &number))
        return KPEP_BAD_ARGUMENT;
    if (!get_number(entry, "umask", &umask) && db->architecture == KPEP_X86_64)
        return KPEP_BAD_ARGUMENT;
#ifdef KPEP_LAYOUT_OLD
    event->number = (uint8_t)number;
#else
    event->number = (uint16_t)number;
#endif
    event->umask = (uint8_t)umask;
    event->mask = get_mask(entry, "counters_mask", db->config_mask);
    event->description = get_text(entry, "description");
    event->errata = get_text(entry, "errata");
    event->fallback = get_text(entry, "fallback");
    return KPEP_OK;
}

static int by_number_then_umask(const void *left, const void *right)
{
    const kpep_event *a = left;
    const kpep_event *b = right;
    if (a->number != b->number)
        return a->number - b->number;
    return a->umask != b->umask ? a->umask - b->umask : strcmp(a->name, b->name);
}

static int parse_events(kpep_db *db)
{
    size_t count = plist_dict_get_size(db->event_dictionary);
    char **names = calloc(count + 1, sizeof *names);
    db->events = calloc(count + 1, sizeof *db->events);
    db->fixed_events = calloc(32, sizeof(kpep_event *));
    if (!names || !db->events || !db->fixed_events) {
        free(names);
        return KPEP_NO_MEMORY;
    }
    get_keys(db->event_dictionary, names, count);
    for (db->event_count = 0; db->event_count < count; db->event_count++)
        db->events[db->event_count].name = names[db->event_count];
    free(names);

    for (size_t i = 0; i < count; i++) {
        int error = parse_event(db, &db->events[i]);
        if (error)
            return error;
    }
    qsort(db->events, count, sizeof *db->events, by_number_then_umask);
    for (size_t i = 0; i < count; i++)
        if (db->events[i].fixed && db->events[i].mask)
            db->fixed_events[__builtin_ctz(db->events[i].mask)] = &db->events[i];
    return KPEP_OK;
}

static int parse_aliases(kpep_db *db)
{
    size_t count = db->alias_dictionary ? plist_dict_get_size(db->alias_dictionary) : 0;
    if (count == 0)
        return KPEP_OK;
    db->aliases = calloc(count, sizeof *db->aliases);
    if (!db->aliases)
        return KPEP_NO_MEMORY;
    get_keys(db->alias_dictionary, db->aliases, count);
    db->alias_count = count;
    for (size_t i = 0; i < count; i++) {
        const char *target = get_text(db->alias_dictionary, db->aliases[i]);
        kpep_event *event = db->events;
        kpep_event *end = db->events + db->event_count;
        while (target && event < end && strcmp(event->name, target) != 0)
            event++;
        if (!target || event == end || event->alias)
            return KPEP_CORRUPT;
        event->alias = db->aliases[i];
    }
    return KPEP_OK;
}

int kpep_parse(kpep_db *db)
{
    plist_t cpu = get(get(db->plist, "system", PLIST_DICT), "cpu", PLIST_DICT);
    const char *architecture = get_text(cpu, "architecture");
    db->name = get_text(db->plist, "name");
    db->marketing_name = get_text(cpu, "marketing_name");
    db->event_dictionary = get(cpu, "events", PLIST_DICT);
    db->alias_dictionary = get(cpu, "aliases", PLIST_DICT);
    if (!version_is_one(db->plist) || !db->name || !db->marketing_name || !architecture ||
        !db->event_dictionary)
        return KPEP_CORRUPT;

    db->fixed_mask = get_mask(cpu, "fixed_counters", 0);
    db->config_mask = get_mask(cpu, "config_counters", 0);
    db->power_mask = get_mask(cpu, "power_counters", 0);
    db->fixed_count = (size_t)__builtin_popcount(db->fixed_mask);
    db->config_count = (size_t)__builtin_popcount(db->config_mask);
    db->power_count = (size_t)__builtin_popcount(db->power_mask);
#ifndef KPEP_LAYOUT_OLD
    plist_t internal = get(db->plist, "internal", PLIST_BOOLEAN);
    db->internal_is_known = internal != NULL;
    if (internal)
        plist_get_bool_val(internal, &db->internal);
#endif

    int error = parse_architecture(db, architecture);
    if (!error)
        error = parse_events(db);
    return error ? error : parse_aliases(db);
}
