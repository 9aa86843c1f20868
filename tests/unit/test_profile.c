/* The profile model: identity, several events, time order, and matching two builds. */
#include "formats/profile_writer.h"
#include "profile/changes.h"
#include "profile/names.h"
#include "sample/sink.h"

/* After the product's headers, whose parameters would shadow its `err`. */
#include "support/test.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

static hwt_arena arena;

static int forget(void **state)
{
    (void)state;
    hwt_arena_free(&arena);
    return 0;
}

typedef struct leaf {
    const char *module, *function, *file;
    uint64_t value;
    bool has_namesake;
} leaf;

/* Every event was sampled, and each stack is one frame. The list ends with a NULL module. */
static hwt_measurement profile_of(const leaf *leaves)
{
    profile_builder b = builder_start(&arena, 1);
    b.profile.events->period = 1;
    uint32_t thread = builder_thread(&b, (thread_info){1, 1, "main"});
    for (const leaf *l = leaves; l->module; l++) {
        uint32_t frame = builder_frame(&b, (frame_info){.module = l->module,
                                                        .function = l->function,
                                                        .function_file = l->file,
                                                        .offset = (uint64_t)(l - leaves),
                                                        .has_namesake = l->has_namesake});
        builder_add_weight(&b, builder_stack(&b, thread, &frame, 1), 0,
                           (profile_weight){l->value, l->value, 0});
    }
    hwt_measurement m = {.profile = builder_finish(&b)};
    assert_non_null(m.profile);
    return m;
}

#define PROFILE(...) profile_of((const leaf[]){__VA_ARGS__, {0}})

static void assert_rows(const hwt_profile *p, size_t event, const char *expected)
{
    char text[512] = "";
    profile_table t = table_by_function(p, event);
    for (size_t i = 0; i < t.count; i++)
        hwt_append(text, sizeof text, "%s=%d;", t.rows[i].label, (int)t.rows[i].self);
    table_free(&t);
    assert_string_equal(text, expected);
}

static void assert_changes(hwt_measurement old, hwt_measurement new, const char *expected)
{
    char text[512] = "";
    hwt_tally event = {.name = "instructions"};
    old.events = new.events = &event;
    profile_changes c = compare_profiles(&old, &new);
    for (size_t i = 0; i < c.count; i++)
        hwt_append(text, sizeof text, "%s=%d>%d;", c.rows[i].label, (int)c.rows[i].self.old,
                   (int)c.rows[i].self.new);
    changes_free(&c);
    assert_string_equal(text, expected);
}

TEST(a_function_is_its_module_name_and_file)
{
    hwt_measurement m =
        PROFILE({"/p", "step", "/s/a.c", 30, 0}, {"/p", "step", "/s/b.c", 10, 0},
                {"/p", "step", "/s/a.c", 1, 0}, {"/lib.so", "step", "/s/a.c", 5, 0});
    assert_int_equal(m.profile->module_count, 2);
    assert_int_equal(m.profile->frame_count, 4);
    assert_int_equal(m.profile->frames[2].offset, 2);
    assert_rows(m.profile, 0, "step (a.c)=31;step (b.c)=10;step=5;");
}

TEST(a_label_has_as_much_of_a_path_as_it_needs)
{
    hwt_measurement m = PROFILE({"/p", "f", "/s/x/util.c", 5, 0}, {"/p", "f", "/s/y/util.c", 4, 0},
                                {"/p", "f", "/s/y/io.c", 3, 0}, {"/one/q", "g", "g.c", 2, 0},
                                {"/two/q", "g", "g.c", 1, 0});
    assert_rows(m.profile, 0, "f (x/util.c)=5;f (y/util.c)=4;f (io.c)=3;g (one/q)=2;g (two/q)=1;");
}

TEST(a_compilers_hash_is_no_part_of_a_name)
{
    hwt_measurement m = PROFILE({"/p", "app::run::h0123456789abcdef", NULL, 8, 0},
                                {"/p", "app::run::hfedcba9876543210.llvm.77", NULL, 8, 0},
                                {"/p", "f.__uniq.1234.llvm.99", NULL, 4, 0},
                                {"/p", "f", NULL, 4, 0}, {"/p", "app::head", NULL, 3, 0},
                                {"/p", "f.part.0", NULL, 2, 0}, {"/p", "::h", NULL, 1, 0});
    assert_rows(m.profile, 0, "app::run=16;f=8;app::head=3;f.part.0=2;::h=1;");
}

TEST(code_with_no_file_joins_the_only_function_that_it_can_be)
{
    hwt_measurement m =
        PROFILE({"/p", "one", NULL, 10, 0}, {"/p", "one", "a.h", 10, 0}, {"/p", "two", NULL, 7, 0},
                {"/p", "two", "a.c", 6, 0}, {"/p", "two", "b.c", 5, 0},
                {"/p", "both", NULL, 2, true}, {"/p", "both", "a.c", 1, true});
    assert_rows(m.profile, 0, "one=20;two=7;two (a.c)=6;two (b.c)=5;both=2;both (a.c)=1;");
}

TEST(paths_are_simplified)
{
    static const char *const cases[][2] = {{"/s/a/../inc/./h.h", "/s/inc/h.h"},
                                           {"/s//a/b/../../h.h", "/s/h.h"},
                                           {"a/../../h.h", "../h.h"},
                                           {"../../a/..b/.c", "../../a/..b/.c"},
                                           {"", ""}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        char path[64];
        hwt_copy(path, sizeof path, cases[i][0]);
        simplify_path(path);
        assert_string_equal(path, cases[i][1]);
    }
}

TEST(builds_match_across_folders_and_program_names)
{
    hwt_measurement old =
        PROFILE({"/1/old", "step", "/1/x/u.c", 30, true}, {"/1/old", "step", "/1/y/u.c", 10, true},
                {"/1/old", "main", "/1/old.c", 1, 0});
    hwt_measurement new =
        PROFILE({"/2/new", "step", "/2/y/u.c", 15, true}, {"/2/new", "step", "/2/x/u.c", 20, true},
                {"/2/new", "main", "/2/new.c", 1, 0});
    assert_changes(old, new, "step (x/u.c)=30>20;step (y/u.c)=10>15;main=1>1;");
    assert_string_equal(old.profile->modules->path, "/1/old");
}

TEST(a_function_is_not_matched_with_its_namesake)
{
    assert_changes(PROFILE({"/p", "step", "a.c", 30, true}),
                   PROFILE({"/p", "step", "b.c", 30, true}), "step (a.c)=30>0;step (b.c)=0>30;");
}

TEST(namesakes_are_added_together_against_a_profile_with_no_files)
{
    assert_changes(PROFILE({"/p", "step", NULL, 40, 0}),
                   PROFILE({"/p", "step", "a.c", 30, true}, {"/p", "step", "b.c", 10, true}),
                   "step=40>40;");
}

enum { CODE = 0x1000, CYCLES = 0, MISSES = 1 };

static void name_by_page(const module *m, code_place *places, size_t count, profile_builder *b,
                         hwt_strings *warnings)
{
    (void)warnings;
    for (size_t i = 0; i < count && *m->path == '/'; i++)
        places[i].named =
            single_frame(b, (frame_info){.module = m->path,
                                         .function = places[i].offset < 0x100 ? "add" : "load",
                                         .offset = places[i].offset});
}

static hwt_strings read_command(uint64_t pid, hwt_arena *scratch)
{
    hwt_strings command = {0};
    hwt_strings_add(scratch, &command, pid == 8 ? "child" : "other");
    return command;
}

/* Two events, out of time order. The last sample's link register points into its own function, so
 * its stack becomes the first one's only once it is named. */
static const hwt_profile *sample_two_events(bool keeps_time_order, size_t rounds)
{
    static const struct {
        uint64_t time_ns, offset, link, value;
        uint16_t event;
        bool is_off_cpu;
    } samples[] = {{30, 0x10, 0, 100, CYCLES, false},
                   {10, 0x200, 0, 7, MISSES, false},
                   {40, 0x200, 0, 50, CYCLES, true},
                   {20, 0x10, CODE + 0x20, 100, CYCLES, false}};
    sample_sink sink;
    assert_true(sink_open(&sink, &arena, 2, keeps_time_order));
    sink.read_command = read_command;
    space *process = spaces_add(&sink.symbols.spaces, 8, 0);
    space_map(&sink.symbols.spaces, process,
              (mapping){CODE, CODE + CODE, 0, (uint32_t)symboliser_module(&sink.symbols, "/p", 0)});
    for (size_t i = 0; i < rounds * LENGTH(samples); i++) {
        size_t at = i % LENGTH(samples);
        uint64_t address = CODE + samples[at].offset;
        sink_add(&sink, &(raw_sample){.thread = {8, 9, "worker"},
                                      .space = process,
                                      .addresses = &address,
                                      .depth = 1,
                                      .link_register = samples[at].link,
                                      .count = 1,
                                      .value = samples[at].value,
                                      .time_ns = samples[at].time_ns,
                                      .event = samples[at].event,
                                      .is_off_cpu = samples[at].is_off_cpu});
    }
    const hwt_profile *p = sink_finish(&sink, name_by_page, NULL);
    sink_free(&sink);
    assert_non_null(p);
    return p;
}

static int empty_reads;

static hwt_strings read_command_late(uint64_t pid, hwt_arena *scratch)
{
    return empty_reads-- > 0 ? (hwt_strings){0} : read_command(pid, scratch);
}

/* Returns how many words the command line has after an exec and 1,000 samples. */
static size_t words_after_exec(int late_by)
{
    sample_sink sink;
    assert_true(sink_open(&sink, &arena, 1, false));
    sink.read_command = read_command_late;
    raw_sample sample = {.thread = {8, 9, "worker"},
                         .space = spaces_add(&sink.symbols.spaces, 8, 0)};
    sink_stack(&sink, &sample);
    empty_reads = late_by;
    sink_note_exec(&sink, 8);
    for (int i = 0; i < 1000; i++)
        sink_stack(&sink, &sample);
    size_t count = sink.builder.profile.processes[0].command.count;
    sink_free(&sink);
    return count;
}

TEST(a_command_line_is_read_again_until_exec_has_finished)
{
    assert_int_not_equal(words_after_exec(1), 0);
    assert_int_not_equal(words_after_exec(20), 0);
    /* A process that has gone is not looked for at every sample. */
    assert_int_equal(words_after_exec(500), 0);
}

TEST(a_stack_has_a_weight_for_each_event)
{
    const hwt_profile *p = sample_two_events(false, 1000);
    assert_int_equal(p->stack_count, 2);
    assert_int_equal(p->sample_count, 0);
    assert_rows(p, CYCLES, "add=200000;load=50000;");
    assert_rows(p, MISSES, "load=7000;");
    assert_int_equal(sum_of(p, CYCLES).samples, 3000);
    assert_string_equal(p->processes[p->threads->process].command.items[0], "child");
}

TEST(samples_are_kept_in_time_order_when_asked)
{
    const hwt_profile *p = sample_two_events(true, 1);
    char text[256] = "";
    for (size_t i = 0; i < p->sample_count; i++) {
        const profile_sample *s = &p->samples[i];
        const profile_stack *stack = &p->stacks[s->stack];
        hwt_append(text, sizeof text, "%d %s %s %d:%d%s;", (int)s->time_ns,
                   p->threads[stack->thread].name, function_of(p, stack->frames[0])->name, s->event,
                   (int)s->value, s->is_off_cpu ? " off" : "");
    }
    assert_string_equal(text, "10 worker load 1:7;20 worker add 0:100;30 worker add 0:100;"
                              "40 worker load 0:50 off;");
}

TEST(each_event_is_saved_as_a_measurement_with_its_own_stacks)
{
    const hwt_profile *p = sample_two_events(false, 1);
    hwt_measurement both[] = {{.name = "a", .profile = p, .profile_event = CYCLES},
                              {.name = "b", .profile = p, .profile_event = MISSES}};
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    hwt_results_write(&(hwt_results){.measurements = {both, 2}}, out,
                      &(hwt_extra_members){write_profile, .scratch = &arena});
    fclose(out);
    json_t *file = json_loads(text, 0, NULL);
    int add, load, misses;
    assert_int_equal(json_unpack(file, "{s:[{s:{s:[{s:i},{s:i}!]}},{s:{s:[{s:i}!]}}!]}",
                                 "measurements", "profile", "stacks", "value", &add, "value", &load,
                                 "profile", "stacks", "value", &misses),
                     0);
    assert_int_equal(add, 200);
    assert_int_equal(load, 50);
    assert_int_equal(misses, 7);
    json_decref(file);
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_function_is_its_module_name_and_file),
        cmocka_unit_test(a_label_has_as_much_of_a_path_as_it_needs),
        cmocka_unit_test(a_compilers_hash_is_no_part_of_a_name),
        cmocka_unit_test(code_with_no_file_joins_the_only_function_that_it_can_be),
        cmocka_unit_test(paths_are_simplified),
        cmocka_unit_test(builds_match_across_folders_and_program_names),
        cmocka_unit_test(a_function_is_not_matched_with_its_namesake),
        cmocka_unit_test(namesakes_are_added_together_against_a_profile_with_no_files),
        cmocka_unit_test(a_command_line_is_read_again_until_exec_has_finished),
        cmocka_unit_test(a_stack_has_a_weight_for_each_event),
        cmocka_unit_test(samples_are_kept_in_time_order_when_asked),
        cmocka_unit_test(each_event_is_saved_as_a_measurement_with_its_own_stacks),
    };
    return cmocka_run_group_tests(tests, NULL, forget) != 0;
}
