#include "base/arena.h"
#include "support/test.h"

#include <string.h>

TEST(blocks_are_zeroed_aligned_and_apart)
{
    enum { COUNT = 250 };
    hwt_arena arena = {0};
    unsigned char *blocks[COUNT];
    size_t sizes[COUNT];
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT; i++) {
        sizes[i] = next_random(&seed) % (i % 50 ? 700 : 200000);
        blocks[i] = hwt_arena_array(&arena, sizes[i], 1);
        assert_non_null(blocks[i]);
        assert_int_equal((uintptr_t)blocks[i] % _Alignof(max_align_t), 0);
        for (size_t byte = 0; byte < sizes[i]; byte++)
            assert_int_equal(blocks[i][byte], 0);
        memset(blocks[i], (int)i + 1, sizes[i]);
    }
    for (size_t i = 0; i < COUNT; i++)
        for (size_t byte = 0; byte < sizes[i]; byte++)
            assert_int_equal(blocks[i][byte], i + 1);
    assert_false(arena.failed);
    hwt_arena_free(&arena);
}

TEST(a_size_that_overflows_fails_and_is_remembered)
{
    hwt_arena arena = {0};
    assert_null(hwt_arena_array(&arena, SIZE_MAX / 2 + 2, 2));
    assert_null(hwt_arena_array(&arena, SIZE_MAX - 3, 1));
    assert_non_null(hwt_arena_array(&arena, 1, 1));
    assert_true(arena.failed);
    hwt_arena_free(&arena);
    assert_false(arena.failed);
}

TEST(strings_are_copied)
{
    hwt_arena arena = {0};
    char text[] = "cycles";
    const char *whole = hwt_arena_copy(&arena, text), *part = hwt_arena_copy_part(&arena, text, 3);
    text[0] = 'x';
    assert_string_equal(whole, "cycles");
    assert_string_equal(part, "cyc");
    assert_null(hwt_arena_copy(&arena, NULL));
    assert_false(arena.failed);
    hwt_arena_free(&arena);
}

TEST(an_array_keeps_its_items_as_it_grows)
{
    hwt_arena arena = {0};
    size_t *items = NULL;
    for (size_t count = 0; count < 1000; count++) {
        items = hwt_arena_grow(&arena, items, count, sizeof *items);
        assert_non_null(items);
        assert_int_equal(items[count], 0);
        items[count] = count + 1;
        assert_non_null(hwt_arena_copy(&arena, "a neighbour that it must not run into"));
    }
    for (size_t i = 0; i < 1000; i++)
        assert_int_equal(items[i], i + 1);
    hwt_arena_free(&arena);
}

TEST(equal_texts_are_shared)
{
    hwt_arena arena = {0};
    char text[] = "cycles";
    const char *first = hwt_arena_share(&arena, text);
    text[0] = 'x';
    assert_string_equal(hwt_arena_share(&arena, text), "xycles");
    assert_ptr_equal(hwt_arena_share(&arena, "cycles"), first);
    assert_null(hwt_arena_share(&arena, NULL));
    hwt_arena_free(&arena);
}

TEST(adopted_memory_lasts_and_only_the_released_array_goes)
{
    enum { LARGE = 1 << 20 };
    hwt_arena arena = {0}, other = {0};
    const char *small = hwt_arena_copy(&other, "cycles");
    char *released = hwt_arena_array(&other, LARGE, 1), *kept = hwt_arena_array(&other, LARGE, 1);
    kept[LARGE - 1] = 'k';
    other.failed = true;
    hwt_arena_adopt(&arena, &other);
    hwt_arena_free(&other);
    hwt_arena_release(&arena, released, LARGE);
    assert_true(arena.failed);
    assert_string_equal(small, "cycles");
    assert_int_equal(kept[LARGE - 1], 'k');
    hwt_arena_release(&arena, kept, LARGE);
    assert_null(arena.large);
    hwt_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_are_zeroed_aligned_and_apart),
        cmocka_unit_test(a_size_that_overflows_fails_and_is_remembered),
        cmocka_unit_test(strings_are_copied),
        cmocka_unit_test(an_array_keeps_its_items_as_it_grows),
        cmocka_unit_test(equal_texts_are_shared),
        cmocka_unit_test(adopted_memory_lasts_and_only_the_released_array_goes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
