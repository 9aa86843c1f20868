/*
 * The fake kperfdata. With no argument it runs on the generated databases. With one, it runs on
 * Apple's, in that directory's xml-2024/, and compares the generated ones with them.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../frameworks/kpep_layout.h"
#include "support.h"

static const char *real_databases;
static void *kperfdata;

/* Calls a function of the loaded framework, with the type that its declaration gives. */
#define CALL(function, ...)          \
    ((union {                        \
        void *symbol;                \
        __typeof__(function) *call;  \
    }){dlsym(kperfdata, #function)}) \
        .call(__VA_ARGS__)

static const struct chip {
    const char *name;
    const char *database;
} m1 = {"m1", "a14"}, m2 = {"m2", "a15"}, m3 = {"m3", "as1"}, m4 = {"m4", "as4"},
  intel = {"intel", "skylake"};

static kpep_db *open_database(const char *spec)
{
    kpep_db *db = NULL;
    xnu_boot(spec);
    kperfdata = open_framework("kperfdata");
    assert_int_equal(CALL(kpep_db_create, NULL, &db), KPEP_OK);
    return db;
}

static kpep_db *open_real_database(const struct chip *chip)
{
    char spec[4200];
    snprintf(spec, sizeof spec, "%s,db=%s/xml-2024/%s.plist", chip->name, real_databases,
             chip->database);
    return open_database(spec);
}

struct vector {
    const struct chip *chip;
    const char *events;
    uint32_t flags;
    uint32_t classes;
    uint64_t words[8];
    size_t map[8];
    int error; /* from the last event */
    uint32_t conflicts;
};

#define BASICS "FIXED_CYCLES FIXED_INSTRUCTIONS INST_BRANCH BRANCH_MISPRED_NONSPEC"
#define FOUR_MISSES "L1D_CACHE_MISS_LD L1D_CACHE_MISS_ST L1D_TLB_MISS L1I_CACHE_MISS_DEMAND"

static const struct vector vectors[] = {
    {&m1, BASICS, .classes = 3, .words = {0, 0, 0, 0x8d, 0xcb}, .map = {0, 1, 5, 6}},
    {&m3, BASICS, .classes = 3, .words = {0, 0, 0, 0x8d, 0xcb}, .map = {0, 1, 5, 6}},
    {&m4, BASICS, .classes = 3, .words = {0x21, 0x22}, .map = {0, 1, 2, 3}},
    {&m1, "Instructions Cycles", .classes = 1, .map = {1, 0}},
    {&m1, "INST_BRANCH", .classes = 2, .words = {0, 0, 0, 0x8d}, .map = {3}},
    {&m1, "INST_BRANCH", .flags = 1, .classes = 2, .words = {0, 0, 0, 0x2008d}, .map = {3}},
    {&m3, "FIXED_CYCLES L1D_CACHE_MISS_LD L1I_CACHE_MISS_DEMAND", .classes = 3,
     .words = {0x5a3, 0x1db}, .map = {0, 2, 3}},
    {&m4, "L1I_CACHE_MISS_DEMAND INST_LDST", .classes = 2, .words = {0x4006, 0, 0, 0, 0, 0x89b},
     .map = {0, 5}},
    {&m1, FOUR_MISSES " INST_BRANCH BRANCH_MISPRED_NONSPEC INST_ALL", .error = 12,
     .conflicts = 0x20},
    {&m1, "INST_ALL BRANCH_MISPRED_NONSPEC INST_BRANCH " FOUR_MISSES, .classes = 2,
     .words = {0xa3, 0xa2, 0xa1, 0xcb, 0x8d, 0x8c, 0xdb}, .map = {5, 3, 4, 0, 1, 2, 6}},
    {&m1, "INST_ALL INST_LDST", .error = 12, .conflicts = 1},
    {&m4, "INST_ALL INST_LDST", .classes = 2, .words = {0x8, 0, 0, 0, 0, 0x89b}, .map = {0, 5}},
    {&m1, "FIXED_CYCLES Cycles", .error = 12, .conflicts = 1},
    {&intel, "CPU_CLK_UNHALTED.THREAD INST_ALL INST_BRANCH LONGEST_LAT_CACHE.MISS", .classes = 2,
     .words = {0x43003c, 0x4300c0, 0x4300c4, 0x43412e}, .map = {0, 1, 2, 3}},
    {&intel, "INST_BRANCH", .flags = 1, .classes = 2, .words = {0x4100c4}},
    {&intel, "ReferenceCycles", .error = 14},
};

static void check_vector(kpep_db *db, const struct vector *vector)
{
    kpep_config *config;
    struct vector got = {0};
    char names[256];
    snprintf(names, sizeof names, "%s", vector->events);
    assert_int_equal(CALL(kpep_config_create, db, &config), KPEP_OK);
    assert_int_equal(CALL(kpep_config_force_counters, config), KPEP_OK);
    for (char *rest = names; rest;) {
        kpep_event *event;
        assert_int_equal(got.error, KPEP_OK);
        assert_int_equal(CALL(kpep_db_event, db, strsep(&rest, " "), &event), KPEP_OK);
        got.error = CALL(kpep_config_add_event, config, &event, vector->flags, &got.conflicts);
    }
    assert_int_equal(got.error, vector->error);
    assert_int_equal(got.conflicts, vector->conflicts);
    if (!got.error) {
        assert_int_equal(CALL(kpep_config_kpc_classes, config, &got.classes), KPEP_OK);
        assert_int_equal(CALL(kpep_config_kpc, config, got.words, sizeof got.words), KPEP_OK);
        assert_int_equal(CALL(kpep_config_kpc_map, config, got.map, sizeof got.map), KPEP_OK);
    }
    assert_int_equal(got.classes, vector->classes);
    assert_memory_equal(got.words, vector->words, sizeof got.words);
    assert_memory_equal(got.map, vector->map, sizeof got.map);
    CALL(kpep_config_free, config);
}

TEST(events_are_placed_as_the_framework_does)
{
    for (const struct vector *vector = vectors; vector < vectors + LENGTH(vectors); vector++) {
        kpep_db *db =
            real_databases ? open_real_database(vector->chip) : open_database(vector->chip->name);
        check_vector(db, vector);
        CALL(kpep_db_free, db);
    }
}

TEST(every_layout_and_encoding_answers_alike)
{
    static const char *const specs[] = {"m1,kperfdata=old", "m1,kperfdata=unknown", "m1,db=xml"};
    for (size_t i = 0; i < LENGTH(specs); i++) {
        kpep_db *db = open_database(specs[i]);
        check_vector(db, &vectors[0]);
        CALL(kpep_db_free, db);
    }
}

TEST(a_database_without_a_file_can_be_serialized)
{
    void *bytes;
    size_t size;
    kpep_db *copy;
    kpep_db *db = open_database("m4,db=none");
    assert_int_equal(CALL(kpep_db_serialize, db, &bytes, &size), KPEP_OK);
    assert_memory_equal(bytes, "bplist00", 8);
    assert_int_equal(CALL(kpep_db_deserialize, bytes, size, &copy), KPEP_OK);
    assert_string_equal(copy->id, "cpu_100000c_2_6f5129ac");
    check_vector(copy, &vectors[2]);
    free(bytes);
    CALL(kpep_db_free, copy);
    CALL(kpep_db_free, db);
    xnu_boot("m4,db=nowhere");
    assert_int_equal(CALL(kpep_db_create, NULL, &db), KPEP_NOT_FOUND);
    xnu_boot("m4,rosetta");
    assert_int_equal(CALL(kpep_db_create, NULL, &db), KPEP_NOT_FOUND);
}

TEST(generated_databases_agree_with_the_real_ones)
{
    const struct chip chips[] = {m1, m2, m3, m4, intel};
    for (size_t i = 0; i < LENGTH(chips); i++) {
        kpep_db *real = open_real_database(&chips[i]);
        kpep_db *db = open_database(chips[i].name);
        assert_true(chips[i].name == intel.name || db->event_count == real->event_count);
        assert_int_equal(db->alias_count, real->alias_count);
        assert_int_equal(db->config_mask, real->config_mask);
        assert_int_equal(db->power_mask, real->power_mask);
        for (const kpep_event *event = db->events; event < db->events + db->event_count; event++) {
            kpep_event *twin;
            assert_int_equal(CALL(kpep_db_event, real, event->name, &twin), KPEP_OK);
            assert_int_equal(event->number, twin->number);
            assert_int_equal(event->umask, twin->umask);
            assert_int_equal(event->mask, twin->mask);
        }
        CALL(kpep_db_free, db);
        CALL(kpep_db_free, real);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest generated[] = {
        cmocka_unit_test(events_are_placed_as_the_framework_does),
        cmocka_unit_test(every_layout_and_encoding_answers_alike),
        cmocka_unit_test(a_database_without_a_file_can_be_serialized),
    };
    const struct CMUnitTest real[] = {
        cmocka_unit_test(events_are_placed_as_the_framework_does),
        cmocka_unit_test(generated_databases_agree_with_the_real_ones),
    };
    if (argc < 2)
        return cmocka_run_group_tests(generated, NULL, NULL) != 0;
    real_databases = argv[1];
    if (access(real_databases, R_OK) != 0) {
        printf("Skipped: there are no real databases in %s\n", real_databases);
        return 77;
    }
    return cmocka_run_group_tests(real, NULL, NULL) != 0;
}
