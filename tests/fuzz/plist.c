/* Event databases, binary and XML: the tree, the catalogue, and a plan for its events. */
#include "apple/plist.h"
#include "apple/chip.h"
#include "apple/encode.h"
#include "support/fuzz.h"

#include <plist/plist.h>

/* Shared containers let a small file hold a million values, which would slow every later run. */
enum { MOST_VALUES = 2000, MOST_PLANNED = 10 };

static bool has_twin(const hwt_plist *dictionary, const hwt_plist *item)
{
    return hwt_plist_get(dictionary, item->key) != item;
}

static bool suits_libplist(const char *text)
{
    return is_printable(text, "\t\n");
}

/* NULL for what libplist would not keep as it is. */
static plist_t to_libplist(const hwt_plist *value)
{
    if (value->type == HWT_PLIST_INTEGER)
        return value->integer <= INT64_MAX ? plist_new_uint(value->integer) : NULL;
    if (value->type == HWT_PLIST_STRING)
        return suits_libplist(value->string) ? plist_new_string(value->string) : NULL;
    if (value->type == HWT_PLIST_OTHER)
        return plist_new_bool(1);
    bool is_array = value->type == HWT_PLIST_ARRAY;
    plist_t copy = is_array ? plist_new_array() : plist_new_dict();
    for (const hwt_plist *item = value->first; item; item = item->next) {
        bool is_kept = is_array || (suits_libplist(item->key) && !has_twin(value, item));
        plist_t child = is_kept ? to_libplist(item) : NULL;
        if (!child) {
            plist_free(copy);
            return NULL;
        }
        if (is_array)
            plist_array_append_item(copy, child);
        else
            plist_dict_set_item(copy, item->key, child);
    }
    return copy;
}

static void check_same_tree(const hwt_plist *a, const hwt_plist *b)
{
    for (; a && b; a = a->next, b = b->next) {
        CHECK(a->type == b->type && is_same_text(a->key, b->key));
        CHECK(a->type != HWT_PLIST_INTEGER || a->integer == b->integer);
        CHECK(a->type != HWT_PLIST_STRING || is_same_text(a->string, b->string));
        if (a->type == HWT_PLIST_ARRAY || a->type == HWT_PLIST_DICTIONARY)
            check_same_tree(a->first, b->first);
    }
    CHECK(!a && !b);
}

/* Whatever was read comes back the same from both of the forms that libplist writes. */
static void check_round_trips(const hwt_plist *root, hwt_arena *arena)
{
    plist_t copy = to_libplist(root);
    for (int is_binary = 0; copy && is_binary < 2; is_binary++) {
        char *written = NULL;
        uint32_t size = 0;
        if (is_binary)
            plist_to_bin(copy, &written, &size);
        else
            plist_to_xml(copy, &written, &size);
        hwt_bytes bytes = {copy_input((const uint8_t *)written, size), size};
        check_same_tree(root, hwt_plist_parse(&(hwt_plist_reader){.arena = arena}, &bytes));
        free(bytes.data);
        free(written);
    }
    plist_free(copy);
}

/* Every event that was taken has a seat on a counter that it may use, and shares it with no other.
 */
static void check_seats(const hwt_pass_plan *plan, const hwtally_catalog *catalog)
{
    bool is_seated[2 * MOST_PLANNED] = {false};
    for (const hwt_pass *pass = plan->passes; pass < plan->passes + plan->pass_count; pass++) {
        uint64_t words[HWT_MAX_COUNTERS] = {0};
        for (size_t i = 0; i < pass->count; i++) {
            hwt_pass_entry entry = pass->entries[i];
            const hwt_event *event = &plan->events->items[entry.event];
            hwt_kpc_event encoded;
            is_seated[entry.event] = true;
            if (!event->backend)
                continue;
            CHECK(hwt_kpc_encode(catalog, event, &encoded, NULL) == HWTALLY_OK);
            CHECK(entry.counter >= 0 && entry.counter < HWT_MAX_COUNTERS);
            CHECK(encoded.counters >> entry.counter & 1);
            CHECK(!words[entry.counter] || words[entry.counter] == encoded.word + 1);
            words[entry.counter] = encoded.word + 1;
        }
    }
    for (size_t i = 0; i < plan->events->count; i++)
        CHECK(is_seated[i]);
    CHECK(plan->pass_count <= plan->events->count);
}

static void check_plan(hwtally_catalog *catalog)
{
    hwt_event_list events = {0};
    CHECK(!hwt_event_list_parse(&events, "{cycles:u,branches},instructions,r8d:k,cpu/event=2/",
                                MOST_PLANNED, NULL));
    for (size_t i = 0; i < catalog->count && i < MOST_PLANNED; i++) {
        const char *name = catalog->events[i].name;
        if (strlen(name) <= HWT_MAX_EVENT_NAME)
            CHECK(hwt_event_list_add(&events, &(hwt_event){.name = name, .base = name}));
    }
    hwt_chip chip;
    hwt_pass_plan plan = {.events = &events};
    hwtally_error err = {0};
    hwt_apple_chip_from(&chip, catalog);
    if (succeeded(chip.plan(&chip, &plan, &err), &err))
        check_seats(&plan, catalog);
    hwt_event_list_free(&events);
}

static void check_catalog(const uint8_t *data, size_t size)
{
    hwtally_catalog *catalog;
    hwtally_error err = {0};
    hwt_bytes bytes = {copy_input(data, size), size};
    if (!succeeded(hwt_database_parse(bytes, "input", &catalog, &err), &err))
        return;
    CHECK(!(catalog->database.fixed_counters & catalog->database.configurable_counters));
    for (size_t i = 0; i < catalog->count; i++) {
        const hwtally_event *event = hwtally_catalog_event(catalog, i), *found;
        CHECK(!hwtally_catalog_find(catalog, event->name, &found, NULL));
        /* An alias may hide a name, as it does in kperfdata. */
        CHECK(found == event || hwt_equal_fold(found->alias, event->name));
        CHECK(!event->alias || !hwtally_catalog_find(catalog, event->alias, &found, NULL));
        CHECK(event->is_fixed || event->has_number);
    }
    check_plan(catalog);
    hwtally_catalog_close(catalog);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    hwt_arena arena = {0};
    hwt_bytes bytes = {copy_input(data, size), size};
    hwt_plist_reader reader = {.arena = &arena};
    const hwt_plist *root = hwt_plist_parse(&reader, &bytes);
    CHECK(!root == (*reader.problem != '\0'));
    if (root && reader.value_count <= MOST_VALUES)
        check_round_trips(root, &arena);
    if (reader.value_count <= MOST_VALUES)
        check_catalog(data, size);
    hwt_arena_free(&arena);
    free(bytes.data);
    return 0;
}
