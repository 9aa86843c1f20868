#include "base/sized.h"
#include "support/test.h"

typedef struct older {
    size_t size;
    uint64_t first;
} older;

typedef struct newer {
    size_t size;
    uint64_t first, second;
} newer;

TEST(members_that_the_caller_lacks_are_zero)
{
    newer ours = {9, 9, 9};
    assert_ok(hwt_sized_import(&ours, sizeof ours, &(older){sizeof(older), 1}, "thing", &err));
    assert_memory_equal(&ours, (&(newer){sizeof ours, 1, 0}), sizeof ours);
    assert_ok(hwt_sized_import(&ours, sizeof ours, NULL, "thing", &err));
    assert_memory_equal(&ours, (&(newer){sizeof ours, 0, 0}), sizeof ours);
}

TEST(members_that_we_lack_must_be_zero)
{
    older ours;
    newer theirs = {sizeof theirs, 1, 0};
    assert_ok(hwt_sized_import(&ours, sizeof ours, &theirs, "thing", &err));
    assert_memory_equal(&ours, (&(older){sizeof ours, 1}), sizeof ours);
    for (unsigned bit = 0; bit < 64; bit += 9) {
        theirs.second = UINT64_C(1) << bit;
        assert_fails(hwt_sized_import(&ours, sizeof ours, &theirs, "thing", &err),
                     HWTALLY_ERR_ARGUMENT, "newer");
    }
}

TEST(an_export_fills_exactly_what_the_caller_has)
{
    newer theirs = {sizeof(older), 9, 9};
    assert_ok(hwt_sized_export(&theirs, &(newer){0, 1, 2}, sizeof(newer), "thing", &err));
    assert_memory_equal(&theirs, (&(newer){sizeof(older), 1, 9}), sizeof theirs);
    theirs.size = sizeof theirs;
    assert_ok(hwt_sized_export(&theirs, &(older){0, 3}, sizeof(older), "thing", &err));
    assert_memory_equal(&theirs, (&(newer){sizeof theirs, 3, 0}), sizeof theirs);
}

TEST(a_size_that_was_never_set_is_refused)
{
    static const size_t sizes[] = {0, 4, 17, 0xaaaaaaa0, SIZE_MAX};
    for (size_t i = 0; i < LENGTH(sizes); i++) {
        older ours = {0}, theirs = {sizes[i], 9};
        assert_fails(hwt_sized_import(&ours, sizeof ours, &theirs, "thing", &err),
                     HWTALLY_ERR_ARGUMENT, "sizeof(thing)");
        assert_fails(hwt_sized_export(&theirs, &ours, sizeof ours, "thing", &err),
                     HWTALLY_ERR_ARGUMENT, "sizeof(thing)");
        assert_int_equal(theirs.first, 9);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(members_that_the_caller_lacks_are_zero),
        cmocka_unit_test(members_that_we_lack_must_be_zero),
        cmocka_unit_test(an_export_fills_exactly_what_the_caller_has),
        cmocka_unit_test(a_size_that_was_never_set_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
