#include "databases.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char fixture[] =
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
    "<plist version=\"1.0\"><dict>\n"
    "<key>internal</key><false/>\n"
    "<key>name</key><string>tiny</string>\n"
    "<key>version</key><array><integer>1</integer><integer>0</integer></array>\n"
    "<key>system</key><dict><key>cpu</key><dict>\n"
    " <key>architecture</key><string>arm64</string>\n"
    " <key>marketing_name</key><string>Tiny chip</string>\n"
    " <key>fixed_counters</key><integer>3</integer>\n"
    " <key>config_counters</key><integer>1020</integer>\n"
    " <key>power_counters</key><integer>224</integer>\n"
    " <key>aliases</key><dict><key>Ticks</key><string>FIXED_CYCLES</string></dict>\n"
    " <key>events</key><dict>\n"
    "  <key>INST_BRANCH</key><dict><key>number</key><integer>141</integer>\n"
    "   <key>counters_mask</key><integer>224</integer>\n"
    "   <key>description</key><string>Jumps &amp; calls</string>\n"
    "   <key>errata</key><string>Counts too few on Tuesdays</string></dict>\n"
    "  <key>CORE_ACTIVE_CYCLE</key><dict><key>number</key><integer>2</integer></dict>\n"
    "  <key>FIXED_CYCLES</key><dict><key>fixed_counter</key><integer>0</integer>\n"
    "   <key>fallback</key><string>CORE_ACTIVE_CYCLE</string></dict>\n"
    " </dict>\n"
    "</dict></dict></dict></plist>";

bytes fixture_with(const char *old, const char *new)
{
    const char *at = strstr(fixture, old);
    assert_non_null(at);
    char *text;
    int size = asprintf(&text, "%.*s%s%s", (int)(at - fixture), fixture, new, at + strlen(old));
    assert_true(size > 0);
    return (bytes){text, (size_t)size};
}

static plist_t parse(bytes contents)
{
    plist_t root = NULL;
    if (contents.size > 8 && memcmp(contents.data, "bplist", 6) == 0)
        plist_from_bin(contents.data, (uint32_t)contents.size, &root);
    else
        plist_from_xml(contents.data, (uint32_t)contents.size, &root);
    free(contents.data);
    assert_non_null(root);
    return root;
}

bytes to_binary(bytes xml)
{
    plist_t root = parse(xml);
    char *data = NULL;
    uint32_t size = 0;
    plist_to_bin(root, &data, &size);
    plist_free(root);
    return (bytes){data, size};
}

const char *saved(bytes contents)
{
    static char path[4096];
    snprintf(path, sizeof path, "%s", on_mac("test.plist"));
    /* Truncating a file makes some file systems flush it. */
    remove(path);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(contents.data, 1, contents.size, file), contents.size);
    assert_int_equal(fclose(file), 0);
    free(contents.data);
    return path;
}

bytes contents_of(const char *path)
{
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    fseek(file, 0, SEEK_END);
    bytes contents = {.size = (size_t)ftell(file)};
    rewind(file);
    contents.data = malloc(contents.size);
    assert_int_equal(fread(contents.data, 1, contents.size, file), contents.size);
    fclose(file);
    return contents;
}

int try_catalog(hwtally_catalog **catalog, const char *path)
{
    err = (hwtally_error){0};
    return hwtally_catalog_open(catalog, OPTIONS(.database_path = path), &err);
}

void check_refused(const char *path, const char *text, const char *file, int line)
{
    hwtally_catalog *catalog;
    check_code(try_catalog(&catalog, path), HWTALLY_ERR_DATABASE, text, file, line);
    check_contains(err.cause, path, file, line);
    assert_null(catalog);
}

static uint64_t number_or(plist_t dictionary, const char *key, uint64_t absent)
{
    plist_t node = plist_dict_get_item(dictionary, key);
    if (node)
        plist_get_uint_val(node, &absent);
    return absent;
}

static void assert_text(const char *text, plist_t dictionary, const char *key)
{
    plist_t node = plist_dict_get_item(dictionary, key);
    assert_int_equal(text != NULL, node != NULL);
    if (node)
        assert_string_equal(text, plist_get_string_ptr(node, NULL));
}

static void assert_same_event(const hwtally_event *event, plist_t cpu)
{
    plist_t entry = plist_access_path(cpu, 2, "events", event->name);
    assert_non_null(entry);
    assert_text(event->description, entry, "description");
    assert_text(event->fallback, entry, "fallback");
    assert_text(event->errata, entry, "errata");
    assert_int_equal(event->has_number, plist_dict_get_item(entry, "number") != NULL);
    assert_int_equal(event->is_fixed, plist_dict_get_item(entry, "fixed_counter") != NULL);
    assert_int_equal(event->number, number_or(entry, "number", 0));
    assert_int_equal(event->umask, number_or(entry, "umask", 0));
    assert_int_equal(event->other, number_or(entry, "other", 0));
    uint64_t unlisted = event->is_fixed ? UINT64_C(1) << number_or(entry, "fixed_counter", 0)
                                        : number_or(cpu, "config_counters", 0);
    assert_int_equal(event->counters, number_or(entry, "counters_mask", unlisted));
    if (event->alias)
        assert_text(event->name, plist_dict_get_item(cpu, "aliases"), event->alias);
}

void assert_same_as_libplist(const char *path)
{
    hwtally_catalog *catalog;
    assert_ok(try_catalog(&catalog, path));
    plist_t root = parse(contents_of(path)), cpu = plist_access_path(root, 2, "system", "cpu");
    const hwtally_database *database = hwtally_catalog_database(catalog);
    assert_text(database->name, root, "name");
    assert_text(database->marketing_name, cpu, "marketing_name");
    assert_text(database->architecture, cpu, "architecture");
    assert_int_equal(database->fixed_counters, number_or(cpu, "fixed_counters", 0));
    assert_int_equal(database->configurable_counters, number_or(cpu, "config_counters", 0));
    assert_int_equal(database->power_counters, number_or(cpu, "power_counters", 0));

    size_t count = hwtally_catalog_count(catalog), aliases = 0;
    assert_int_equal(count, plist_dict_get_size(plist_dict_get_item(cpu, "events")));
    for (size_t i = 0; i < count; i++) {
        const hwtally_event *event = hwtally_catalog_event(catalog, i);
        assert_true(!i ||
                    strcasecmp(hwtally_catalog_event(catalog, i - 1)->name, event->name) != 0);
        assert_same_event(event, cpu);
        aliases += event->alias != NULL;
    }
    assert_int_equal(aliases, plist_dict_get_size(plist_dict_get_item(cpu, "aliases")));
    plist_free(root);
    hwtally_catalog_close(catalog);
}
