/* Apple's own databases, which cannot be shipped: every plist in KPEP_DIR and its folders. */
#include "databases.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

static glob_t files;

TEST(each_lists_what_libplist_finds_in_either_encoding)
{
    boot("guest");
    for (char **path = files.gl_pathv; *path; path++) {
        assert_same_as_libplist(*path);
        assert_same_as_libplist(saved(to_binary(contents_of(*path))));
    }
}

/* Boots a Mac of the database's architecture that has it as its own, and allows every selector. */
static hwtally_catalog *boot_with(const char *path)
{
    hwtally_catalog *catalog;
    assert_ok(try_catalog(&catalog, path));
    const hwtally_database *database = hwtally_catalog_database(catalog);
    bool is_arm = strcmp(database->architecture, "arm64") == 0;
    if (!is_arm && strcmp(database->architecture, "x86_64") != 0) {
        hwtally_catalog_close(catalog);
        return NULL;
    }
    boot("%s,macos=12,counters=%u+%u,db=%s", is_arm ? "m3" : "intel", database->fixed_count,
         database->configurable_count, path);
    return catalog;
}

/* The framework's word and counter for one event alone, in user mode. */
static uint64_t word_from_kperfdata(const hwtally_kperfdata *kpep, struct kpep_db *db,
                                    const char *name, size_t *index)
{
    struct kpep_config *config;
    struct kpep_event *event;
    uint64_t words[HWTALLY_KPC_MAX_COUNTERS];
    assert_int_equal(kpep->kpep_config_create(db, &config), 0);
    assert_int_equal(kpep->kpep_config_force_counters(config), 0);
    assert_int_equal(kpep->kpep_db_event(db, name, &event), 0);
    assert_int_equal(kpep->kpep_config_add_event(config, &event, 1, NULL), 0);
    assert_int_equal(kpep->kpep_config_kpc(config, words, sizeof words), 0);
    assert_int_equal(kpep->kpep_config_kpc_map(config, index, sizeof *index), 0);
    kpep->kpep_config_free(config);
    return words[*index];
}

/* Returns whether the chip can count the event. */
static bool compare_word(const hwtally_kperfdata *kpep, struct kpep_db *db,
                         const hwtally_catalog *catalog, const char *name)
{
    char request[160];
    snprintf(request, sizeof request, "%s:u", name);
    int code = try_begin(request, NULL);
    if (code == HWTALLY_ERR_UNSUPPORTED)
        return false;
    assert_ok(code);
    size_t index;
    const hwtally_event *event;
    hwtally_event_info info = described(counters, 0);
    assert_ok(hwtally_catalog_find(catalog, info.native, &event, &err));
    /* kperfdata ignores the edge, invert and counter-mask bits that older Intel files have. */
    uint64_t qualifiers = (uint64_t)(event->other & 0xff84) << 16;
    uint64_t expected = word_from_kperfdata(kpep, db, info.native, &index) | qualifiers;
    assert_int_equal(info.counter, hwtally_catalog_database(catalog)->fixed_count + index);
    assert_int_equal(state_now().config[index], expected);
    return true;
}

TEST(programmed_words_are_those_of_kperfdata)
{
    for (char **path = files.gl_pathv; *path; path++) {
        hwtally_catalog *catalog = boot_with(*path);
        hwtally_kperfdata *kpep;
        struct kpep_db *db;
        uint32_t layout;
        if (!catalog)
            continue;
        assert_ok(hwtally_kperfdata_open(&kpep, NULL, &err));
        assert_ok(hwtally_kpep_error(kpep->kpep_db_create(NULL, &db), &err));
        assert_ok(hwtally_kpep_event_layout(kpep, db, &layout, &err));
        size_t portable = 0, native = 0, count = hwtally_catalog_count(catalog);
        FOR_EACH (name, "cycles", "instructions", "branches", "branch-misses", "l1d-loads",
                  "l1d-misses", "l1d-store-misses", "l1i-misses", "l2-misses", "llc-misses",
                  "dtlb-misses", "itlb-misses", "cache-references")
            portable += compare_word(kpep, db, catalog, *name);
        for (size_t i = 0; i < count; i++)
            native += compare_word(kpep, db, catalog, hwtally_catalog_event(catalog, i)->name);
        assert_true(portable >= 2 && native >= count / 4);
        kpep->kpep_db_free(db);
        hwtally_kperfdata_close(kpep);
        hwtally_catalog_close(catalog);
    }
}

TEST(the_m_series_counts_right_from_its_real_database)
{
    static const char *const chips[][2] = {{"m1", "/a14.plist"},
                                           {"m2", "/a15.plist"},
                                           {"m3", "/as1.plist"},
                                           {"m3", "/as3.plist"},
                                           {"m4", "/as4.plist"}};
    size_t found = 0;
    for (char **path = files.gl_pathv; *path; path++) {
        for (size_t i = 0; i < LENGTH(chips); i++) {
            if (!strstr(*path, chips[i][1]))
                continue;
            boot("%s,db=%s", chips[i][0], *path);
            assert_measures(BASIC_EVENTS ",l1d-misses,l1i-misses,dtlb-misses,itlb-misses");
            assert_measures("l1d-store-misses");
            assert_fails(try_begin("l2-misses", NULL), HWTALLY_ERR_UNSUPPORTED, "no such event");
            assert_tidy();
            found++;
        }
    }
    if (!found)
        skip();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_lists_what_libplist_finds_in_either_encoding),
        cmocka_unit_test(programmed_words_are_those_of_kperfdata),
        cmocka_unit_test(the_m_series_counts_right_from_its_real_database),
    };
    glob(KPEP_DIR "/*.plist", 0, NULL, &files);
    glob(KPEP_DIR "/*/*.plist", GLOB_APPEND, NULL, &files);
    if (files.gl_pathc == 0) {
        puts("Skipped: HWTALLY_KPEP_DIR holds none of Apple's databases");
        return 77;
    }
    return cmocka_run_group_tests(tests, NULL, shut_down) != 0;
}
