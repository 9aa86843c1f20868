/* The pass planner against a search that shares nothing with it. */
#include "events/chip.h"
#include "mac.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_EVENTS = 4096, FIXED = 2, COUNTERS = 8, SETS = 2000 };

/* Events are told apart by selector. Masks hold the configurable counters, from bit 0. */
typedef struct wish {
    unsigned selector, mask, group;
} wish;

static hwt_chip chip;
static wish pool[256], wishes[MOST_EVENTS];
static const char *pool_names[256];
static size_t pool_size, wish_count;
static char text[MOST_EVENTS * 64];

/* A real database if there is one, and else the model's. */
static void open_chip(const char *spec, const char *database)
{
    char path[4096];
    hwtally_options options = HWTALLY_OPTIONS_INIT;
    static const char *const folders[] = {"xml-2024", "."};
    boot("%s", spec);
    for (size_t i = 0; database && i < LENGTH(folders) && !options.database_path; i++) {
        snprintf(path, sizeof path, "%s/%s/%s.plist", KPEP_DIR, folders[i], database);
        options.database_path = access(path, R_OK) == 0 ? path : NULL;
    }
    assert_ok(hwt_chip_open(&chip, &options, &err));
    pool_size = 0;
    for (size_t i = 0; i < hwtally_catalog_count(chip.catalog); i++) {
        const hwtally_event *event = hwtally_catalog_event(chip.catalog, i);
        pool_names[pool_size] = event->name;
        if (!event->is_fixed)
            pool[pool_size++] = (wish){(unsigned)event->number, event->counters >> FIXED, 0};
    }
    assert_true(pool_size > 50);
}

static void for_each_chip(void (*check)(uint64_t seed))
{
    static const char *const chips[][2] = {{"m1", "a14"}, {"m2", "a15"}, {"m3", "as1"},
                                           {"m3", "as3"}, {"m4", "as4"}, {"m4,gen=B", NULL},
                                           {"m5", "as5"}};
    for (size_t c = 0; c < LENGTH(chips); c++) {
        open_chip(chips[c][0], chips[c][1]);
        for (uint64_t set = 1; set <= SETS; set++)
            check(c * SETS + set);
        hwt_chip_close(&chip);
    }
}

/* ---- The independent search ---- */

/* By Hall's theorem, it is enough that no set of counters has too many events confined to it. */
static size_t passes_without_groups(const wish *events, size_t count)
{
    static uint64_t last_seen[1 << 16], call;
    size_t confined[1 << COUNTERS] = {0}, passes = 1;
    call++;
    for (size_t i = 0; i < count; i++) {
        confined[events[i].mask] += last_seen[events[i].selector] != call;
        last_seen[events[i].selector] = call;
    }
    for (unsigned bit = 1; bit < LENGTH(confined); bit *= 2)
        for (unsigned set = 0; set < LENGTH(confined); set++)
            confined[set] += set & bit ? confined[set ^ bit] : 0;
    for (unsigned set = 1; set < LENGTH(confined); set++)
        while (confined[set] > passes * (size_t)__builtin_popcount(set))
            passes++;
    return passes;
}

/* Whether the groups in this set can share one pass. */
static bool fit_together(unsigned groups)
{
    wish events[64];
    size_t count = 0;
    for (size_t i = 0; i < wish_count; i++)
        if (groups >> wishes[i].group & 1)
            events[count++] = wishes[i];
    return passes_without_groups(events, count) == 1;
}

/* Tries every way of sharing the groups out. Returns SIZE_MAX if one cannot fit even alone. */
static size_t passes_with_groups(unsigned group_count)
{
    size_t fewest[256] = {0};
    bool fits[256];
    unsigned all = (1U << group_count) - 1;
    for (unsigned set = 1; set <= all; set++) {
        unsigned rest = set & (set - 1);
        fits[set] = (!rest || fits[rest]) && fit_together(set);
        fewest[set] = SIZE_MAX;
        for (unsigned pass = set; pass; pass = (pass - 1) & set)
            if (fits[pass] && fewest[set ^ pass] < fewest[set] - 1)
                fewest[set] = fewest[set ^ pass] + 1;
    }
    return fewest[all];
}

/* ---- Asking the planner ---- */

static char *add_wish(char *at, wish event, const char *name)
{
    wishes[wish_count++] = event;
    return at + sprintf(at, "%s,", name);
}

/* Half are drawn from the events that only some counters can count, which is where plans differ. */
static char *add_random_wish(char *at, uint64_t *seed, unsigned group)
{
    bool wants_choosy = next_random(seed) % 2;
    size_t i;
    do
        i = next_random(seed) % pool_size;
    while (wants_choosy && pool[i].mask == 0xff);
    return add_wish(at, (wish){pool[i].selector, pool[i].mask, group}, pool_names[i]);
}

static void check_placement(const hwt_pass_plan *plan, bool keeps_groups)
{
    static bool is_placed[MOST_EVENTS];
    memset(is_placed, 0, sizeof is_placed);
    for (const hwt_pass *pass = plan->passes; pass < plan->passes + plan->pass_count; pass++) {
        static size_t seated[MOST_EVENTS], sizes[MOST_EVENTS];
        unsigned on_counter[COUNTERS] = {0};
        assert_true(pass->count > 0);
        for (const hwt_pass_entry *entry = pass->entries; entry < pass->entries + pass->count;
             entry++) {
            const wish *event = &wishes[entry->event];
            int counter = entry->counter - FIXED;
            assert_true(counter >= 0 && counter < COUNTERS && event->mask >> counter & 1);
            assert_true(!on_counter[counter] || on_counter[counter] == event->selector);
            on_counter[counter] = event->selector;
            seated[event->group] = sizes[event->group] = 0;
        }
        /* With groups, an event is placed only by a pass that has its whole group. */
        for (size_t i = 0; keeps_groups && i < wish_count; i++)
            sizes[wishes[i].group]++;
        for (size_t i = 0; i < pass->count; i++)
            seated[wishes[pass->entries[i].event].group]++;
        for (size_t i = 0; i < pass->count; i++) {
            unsigned group = wishes[pass->entries[i].event].group;
            is_placed[pass->entries[i].event] |= !keeps_groups || seated[group] == sizes[group];
        }
    }
    for (size_t i = 0; i < wish_count; i++)
        assert_true(is_placed[i]);
}

/* The text ends with a comma at `end`. A long list of groups may outrun the proof. */
static void check_plan(char *end, bool keeps_groups, size_t expected)
{
    hwt_event_list events = {0};
    hwt_pass_plan plan = {.events = &events};
    end[-1] = '\0';
    assert_ok(hwt_event_list_parse(&events, text, MOST_EVENTS, &err));
    if (expected == SIZE_MAX) {
        assert_fails(chip.plan(&chip, &plan, &err), HWTALLY_ERR_TOO_MANY, "can never fit");
    } else {
        assert_ok(chip.plan(&chip, &plan, &err));
        bool needs_proof = !keeps_groups || wish_count < 100;
        if (plan.pass_count != expected || (needs_proof && !plan.is_proven_fewest))
            fail_msg("%zu passes, not %zu, for %.900s", plan.pass_count, expected, text);
        check_placement(&plan, keeps_groups);
    }
    hwt_event_list_free(&events);
    wish_count = 0;
}

static void check_loose_events(uint64_t seed)
{
    char *at = text;
    for (size_t count = 1 + next_random(&seed) % 60; count--;)
        at = add_random_wish(at, &seed, 0);
    check_plan(at, false, passes_without_groups(wishes, wish_count));
}

TEST(loose_events_take_the_fewest_passes)
{
    for_each_chip(check_loose_events);
}

/* A group of one has no braces. */
static char *add_random_group(char *at, uint64_t *seed, unsigned group)
{
    size_t size = 1 + next_random(seed) % 5;
    if (size == 1)
        return add_random_wish(at, seed, group);
    *at++ = '{';
    while (size--)
        at = add_random_wish(at, seed, group);
    return at - 1 + sprintf(at - 1, "},");
}

static void check_groups(uint64_t seed)
{
    char *at = text;
    unsigned group_count = 2 + next_random(&seed) % 7;
    /* One set in fifty may keep a group that can never fit. */
    bool may_be_impossible = next_random(&seed) % 50 == 0;
    for (unsigned group = 0; group < group_count;) {
        size_t old_count = wish_count;
        char *end = add_random_group(at, &seed, group);
        bool is_kept = may_be_impossible || fit_together(1U << group);
        at = is_kept ? end : at;
        wish_count = is_kept ? wish_count : old_count;
        group += is_kept;
    }
    check_plan(at, true, passes_with_groups(group_count));
}

TEST(groups_stay_whole_and_take_the_fewest_passes)
{
    for_each_chip(check_groups);
}

/* Raw codes are the only way to so many different events. Those with no name fit any counter. */
static char *add_raw_wish(char *at, unsigned selector, unsigned group)
{
    char name[16];
    wish event = {selector, 0xff, group};
    for (size_t i = 0; i < pool_size; i++)
        event.mask &= pool[i].selector == selector ? pool[i].mask : 0xff;
    snprintf(name, sizeof name, "r%x", selector);
    return add_wish(at, event, name);
}

TEST(the_longest_lists_are_planned)
{
    open_chip("m4", "as4");
    char *at = text;
    for (unsigned selector = 1; selector <= MOST_EVENTS; selector++)
        at = add_raw_wish(at, selector, 0);
    check_plan(at, false, MOST_EVENTS / COUNTERS);

    /* Only two groups of three fit a pass, which no count of seats would show. */
    at = text;
    for (unsigned group = 0; group < MOST_EVENTS / 3; group++) {
        *at++ = '{';
        for (unsigned i = 0; i < 3; i++)
            at = add_raw_wish(at, 0x1000 + 3 * group + i, group);
        at += sprintf(at - 1, "},") - 1;
    }
    check_plan(at, true, (MOST_EVENTS / 3 + 1) / 2);
    hwt_chip_close(&chip);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loose_events_take_the_fewest_passes),
        cmocka_unit_test(groups_stay_whole_and_take_the_fewest_passes),
        cmocka_unit_test(the_longest_lists_are_planned),
    };
    return cmocka_run_group_tests(tests, NULL, shut_down) != 0;
}
