/* The sink at its limits, and the decoder on records that the model never writes. */
#include "sample/darwin/decoder.h"

/* After the product's headers, whose parameters would shadow its `err`. */
#include "mac.h"

#include <string.h>
#include <unistd.h>

/* Spelt out, so that a wrong constant in the product cannot pass. */
enum { LOST = 0x07020008, OUT_OF_ORDER = 0x07020014 };
enum { THREAD_INFO = 0x25010004, STACK_HEADER = 0x25020018, STACK_FRAMES = 0x25020010 };
enum { OVERFLOW = 0x25060001 };

enum { CODE = 0x100000, PAGE = 0x1000, THREAD = 777777 };

static hwt_arena arena;
static sample_sink sink;

static int open_sink(void **state)
{
    (void)state;
    return !sink_open(&sink, &arena, 1, false);
}

static int forget(void **state)
{
    (void)state;
    sink_free(&sink);
    hwt_arena_free(&arena);
    return 0;
}

static void name_nothing(const module *m, code_place *places, size_t count, profile_builder *b,
                         hwt_strings *warnings)
{
    (void)m, (void)places, (void)count, (void)b, (void)warnings;
}

/* With no symbols, so that each frame is an offset. Valid until the arena is freed. */
static const hwt_profile *built(void)
{
    const hwt_profile *profile = sink_finish(&sink, name_nothing, NULL);
    assert_non_null(profile);
    return profile;
}

TEST(threads_past_4096_share_a_row_and_keep_their_samples)
{
    for (int round = 0; round < 2; round++)
        for (uint64_t id = 1; id <= 4099; id++)
            sink_add(&sink, &(raw_sample){.thread = {1, id, "worker"}, .count = 1, .value = id});
    const hwt_profile *profile = built();
    assert_int_equal(profile->thread_count, 4097);
    assert_int_equal(profile->stack_count, 4097);
    assert_int_equal(profile->stacks[4095].weights[0].value, 2 * 4096);
    assert_string_equal(profile->threads[profile->stacks[4096].thread].name, "[other threads]");
    assert_int_equal(profile->stacks[4096].weights[0].value, 2 * (4097 + 4098 + 4099));
}

TEST(a_stack_keeps_its_innermost_512_frames)
{
    uint64_t addresses[513];
    for (size_t i = 0; i < LENGTH(addresses); i++)
        addresses[i] = CODE + 4 * i;
    space *s = spaces_add(&sink.symbols.spaces, 1, 0);
    space_map(
        &sink.symbols.spaces, s,
        (mapping){CODE, CODE + PAGE, 0, (uint32_t)symboliser_module(&sink.symbols, "prog", 0)});
    for (size_t depth = 512; depth <= 513; depth++)
        sink_add(&sink, &(raw_sample){{1, 1, "main"}, s, addresses, depth, .count = 1});
    const hwt_profile *profile = built();
    assert_int_equal(profile->stack_count, 1);
    assert_int_equal(profile->stacks[0].weights[0].samples, 2);
    assert_int_equal(profile->stacks[0].depth, 512);
    assert_int_equal(profile->frames[profile->stacks[0].frames[511]].offset, 4 * 511 - 1);
}

TEST(a_child_has_its_parents_mappings_and_then_its_own)
{
    enum { COUNT = 2000 };
    space *parent = spaces_add(&sink.symbols.spaces, 1, 0);
    for (uint64_t i = 0; i < COUNT; i++)
        space_map(&sink.symbols.spaces, parent, (mapping){i * PAGE, (i + 2) * PAGE, .offset = i});
    uint64_t parents_version = parent->version;
    space *child = spaces_add(&sink.symbols.spaces, 2, 1);
    assert_int_not_equal(child->version, parents_version);
    for (uint64_t i = 0; i < COUNT; i++)
        assert_int_equal(space_look_up(child, i * PAGE)->offset, i);
    space_map(&sink.symbols.spaces, child, (mapping){0, PAGE, .offset = 5555});
    assert_int_equal(space_look_up(child, 0)->offset, 5555);
    assert_int_equal(space_look_up(spaces_find(&sink.symbols.spaces, 1), 0)->offset, 0);
}

static void put(decoder *d, uint32_t id, uint64_t a, uint64_t b)
{
    decoder_add(&(kdebug_record){.arguments = {a, b}, .thread = THREAD, .id = id}, 1, d);
}

TEST(frames_after_a_gap_are_not_joined_to_the_sample_before_it)
{
    static const uint32_t markers[] = {0, LOST, OUT_OF_ORDER};
    boot("m1");
    xnu_map(CODE, PAGE, 'x', NULL, 0);
    for (size_t i = 0; i < LENGTH(markers); i++) {
        decoder d = decoder_start(&sink, &(traced_event){.counter = 2, .period = 1});
        tree_follow(&d.tree, getpid(), true, 0);
        put(&d, THREAD_INFO, (uint64_t)getpid(), THREAD);
        put(&d, OVERFLOW, UINT64_C(2) << 32, 0);
        put(&d, STACK_HEADER, 1, 2);
        put(&d, markers[i], 0, 0);
        put(&d, STACK_FRAMES, CODE, 0);
        decoder_finish(&d, 0);
        decoder_free(&d);
        assert_int_equal(built()->stack_count, markers[i] == 0);
        assert_int_equal(sink_event(&sink, 0)->lost, markers[i] != 0);
        forget(NULL);
        open_sink(NULL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(threads_past_4096_share_a_row_and_keep_their_samples,
                                        open_sink, forget),
        cmocka_unit_test_setup_teardown(a_stack_keeps_its_innermost_512_frames, open_sink, forget),
        cmocka_unit_test_setup_teardown(a_child_has_its_parents_mappings_and_then_its_own,
                                        open_sink, forget),
        cmocka_unit_test_setup_teardown(frames_after_a_gap_are_not_joined_to_the_sample_before_it,
                                        open_sink, forget),
    };
    return cmocka_run_group_tests(tests, NULL, shut_down) != 0;
}
