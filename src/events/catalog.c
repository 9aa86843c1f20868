#include "events/catalog.h"

#include "events/event.h"

#include <stdlib.h>

hwtally_event *hwt_catalog_add(hwtally_catalog *catalog)
{
    hwtally_event *events =
        hwt_arena_grow(&catalog->arena, catalog->events, catalog->count, sizeof *events);
    if (!events)
        return NULL;
    catalog->events = events;
    return &events[catalog->count++];
}

static int compare_events(const void *a, const void *b)
{
    return hwt_compare_fold(((const hwtally_event *)a)->name, ((const hwtally_event *)b)->name);
}

void hwt_catalog_sort(hwtally_catalog *catalog)
{
    if (catalog->count)
        qsort(catalog->events, catalog->count, sizeof *catalog->events, compare_events);
}

hwtally_event *hwt_catalog_by_name(const hwtally_catalog *catalog, const char *name)
{
    hwtally_event key = {.name = name};
    if (!catalog->count)
        return NULL;
    return bsearch(&key, catalog->events, catalog->count, sizeof key, compare_events);
}

/* Aliases come first, as they do in kperfdata. */
const hwtally_event *hwt_catalog_by_name_or_alias(const hwtally_catalog *catalog, const char *name)
{
    for (size_t i = 0; i < catalog->count; i++)
        if (catalog->events[i].alias && hwt_equal_fold(catalog->events[i].alias, name))
            return &catalog->events[i];
    return hwt_catalog_by_name(catalog, name);
}

int hwtally_catalog_find(const hwtally_catalog *catalog, const char *name,
                         const hwtally_event **event, hwtally_error *err)
{
    if (!catalog || !name || !event)
        return hwt_fail(err, HWTALLY_ERR_ARGUMENT, "pass a catalogue, a name and a result",
                        "hwtally_catalog_find was given NULL");
    *event = hwt_catalog_by_name_or_alias(catalog, name);
    if (*event)
        return HWTALLY_OK;
    if (hwt_portable_find(name))
        return hwt_fail(err, HWTALLY_ERR_UNKNOWN_EVENT,
                        "hwtally_describe and `hwtally list` give the native event behind it",
                        "'%s' is a portable name, not an entry of the catalogue", name);
    hwt_suggestions suggestions = {.wanted = name};
    for (size_t i = 0; i < catalog->count; i++) {
        hwt_suggest(&suggestions, catalog->events[i].name);
        if (catalog->events[i].alias && !hwt_portable_find(catalog->events[i].alias))
            hwt_suggest(&suggestions, catalog->events[i].alias);
    }
    return hwt_fail_unknown_event(err, &suggestions);
}

void hwtally_catalog_close(hwtally_catalog *catalog)
{
    if (!catalog)
        return;
    hwt_arena_free(&catalog->arena);
    free(catalog->text);
    free(catalog);
}

const hwtally_database *hwtally_catalog_database(const hwtally_catalog *catalog)
{
    return catalog ? &catalog->database : NULL;
}

size_t hwtally_catalog_count(const hwtally_catalog *catalog)
{
    return catalog ? catalog->count : 0;
}

const hwtally_event *hwtally_catalog_event(const hwtally_catalog *catalog, size_t index)
{
    return index < hwtally_catalog_count(catalog) ? &catalog->events[index] : NULL;
}
