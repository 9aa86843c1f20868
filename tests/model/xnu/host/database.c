#include "database.h"

#include <plist/plist.h>
#include <stdlib.h>

#include "../kernel/events.h"

static void put_number(plist_t dictionary, const char *key, uint64_t number)
{
    plist_dict_set_item(dictionary, key, plist_new_uint(number));
}

static void put_text(plist_t dictionary, const char *key, const char *text)
{
    plist_dict_set_item(dictionary, key, plist_new_string(text));
}

static plist_t put_dictionary(plist_t dictionary, const char *key)
{
    plist_t child = plist_new_dict();
    plist_dict_set_item(dictionary, key, child);
    return child;
}

static void put_fixed_events(plist_t events)
{
    for (const struct fixed_event *fixed = events_fixed(); fixed->name; fixed++) {
        plist_t entry = put_dictionary(events, fixed->name);
        put_number(entry, "counters_mask", 1U << fixed->counter);
        if (fixed->fallback)
            put_text(entry, "fallback", fixed->fallback);
        put_number(entry, "fixed_counter", fixed->counter);
        if (is_intel())
            put_number(entry, "umask", fixed->umask);
    }
}

static void put_configurable_events(plist_t events)
{
    struct event event;
    for (size_t cursor = 0; events_next(&cursor, &event);) {
        char description[128];
        snprintf(description, sizeof description, "Occurrences of %s in the model", event.name);
        plist_t entry = put_dictionary(events, event.name);
        if (event.mask != events_any_counter())
            put_number(entry, "counters_mask", event.mask);
        put_text(entry, "description", description);
        put_number(entry, "number", is_intel() ? event.selector & 0xffU : event.selector);
        if (is_intel())
            put_number(entry, "umask", event.selector >> 8);
        if (is_gen_b() && events_capturing_counters(&event))
            put_number(entry, "pc_capture_counters_mask", events_capturing_counters(&event));
    }
}

static void put_cpu(plist_t cpu)
{
    const struct platform *platform = &machine->platform;
    plist_t aliases = put_dictionary(cpu, "aliases");
    for (const struct alias *alias = events_aliases(); alias->name; alias++)
        put_text(aliases, alias->alias, alias->name);
    put_text(cpu, "architecture", is_intel() ? "x86_64" : "arm64");
    put_number(cpu, "config_counters", events_any_counter());
    plist_t events = put_dictionary(cpu, "events");
    put_configurable_events(events);
    put_fixed_events(events);
    put_number(cpu, "fixed_counters", (1U << platform->fixed_count) - 1);
    put_text(cpu, "marketing_name", platform->marketing_name);
    if (platform->power_mask)
        put_number(cpu, "power_counters", platform->power_mask << platform->fixed_count);
}

void database_write(FILE *file, bool binary)
{
    plist_t root = plist_new_dict();
    if (!is_intel())
        plist_dict_set_item(root, "internal", plist_new_bool(0));
    put_text(root, "name", machine->platform.database);
    put_cpu(put_dictionary(put_dictionary(root, "system"), "cpu"));
    plist_t version = plist_new_array();
    plist_array_append_item(version, plist_new_uint(1));
    plist_array_append_item(version, plist_new_uint(0));
    plist_dict_set_item(root, "version", version);

    char *bytes = NULL;
    uint32_t size = 0;
    if (binary)
        plist_to_bin(root, &bytes, &size);
    else
        plist_to_xml(root, &bytes, &size);
    fwrite(bytes, 1, size, file);
    free(bytes);
    plist_free(root);
}
