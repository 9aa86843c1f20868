#include "base/file.h"
#include "support/test.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char content[10000];

/* Reads size bytes back from a file, or from a pipe, whose size nobody knows beforehand. */
static int read_back(size_t size, size_t limit, bool through_pipe)
{
    for (size_t i = 0; i < size; i++)
        content[i] = (char)(i * 7);
    char path[32] = "/tmp/hwtally-test-XXXXXX";
    int ends[2];
    if (through_pipe) {
        assert_int_equal(pipe(ends), 0);
        snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    } else {
        ends[1] = mkstemp(path);
    }
    assert_int_equal(write(ends[1], content, size), size);
    close(ends[1]);

    hwt_bytes bytes;
    int error = hwt_read_file(path, limit, &bytes);
    assert_int_equal(through_pipe ? close(ends[0]) : unlink(path), 0);
    if (error) {
        assert_null(bytes.data);
        return error;
    }
    assert_int_equal(bytes.size, size);
    assert_memory_equal(bytes.data, content, size);
    assert_int_equal(bytes.data[size], '\0');
    free(bytes.data);
    return 0;
}

TEST(files_and_pipes_are_read_whole_up_to_the_limit)
{
    static const size_t sizes[] = {1, 4095, 4096, 8191, sizeof content};
    for (int through_pipe = 0; through_pipe <= 1; through_pipe++) {
        assert_int_equal(read_back(0, 0, through_pipe), 0);
        for (size_t i = 0; i < LENGTH(sizes); i++) {
            assert_int_equal(read_back(sizes[i], sizes[i], through_pipe), 0);
            assert_int_equal(read_back(sizes[i], sizes[i] - 1, through_pipe), EFBIG);
        }
    }
}

TEST(what_is_not_a_file_is_an_error)
{
    hwt_bytes bytes;
    assert_int_equal(hwt_read_file("/no/such/file", 100, &bytes), ENOENT);
    assert_int_equal(hwt_read_file("/", SIZE_MAX, &bytes), EISDIR);
    assert_int_equal(hwt_read_file("/dev/zero", 100000, &bytes), EFBIG);
}

/* NULL expects a refusal. */
static void check_decoding(const char *data, size_t size, const char *expected)
{
    hwt_bytes bytes = {malloc(size + 1), size};
    assert_non_null(bytes.data);
    memcpy(bytes.data, data, size + 1);
    assert_int_equal(hwt_decode_text(&bytes), expected ? 0 : EILSEQ);
    if (expected) {
        assert_string_equal(bytes.data, expected);
        assert_int_equal(bytes.size, strlen(expected));
    }
    free(bytes.data);
}

#define assert_decodes(literal, expected) check_decoding(literal, sizeof(literal) - 1, expected)

TEST(text_becomes_utf8_with_no_mark)
{
    assert_decodes("", "");
    assert_decodes("x", "x");
    assert_decodes("x\xe2\x82\xac", "x\xe2\x82\xac");
    assert_decodes("\xef\xbb\xbfxy", "xy");
    assert_decodes("\xff\xfe", "");
    assert_decodes("\xff\xfex\0\xac\x20", "x\xe2\x82\xac");
    assert_decodes("\xfe\xff\0x\x20\xac", "x\xe2\x82\xac");
    assert_decodes("x\0y\0", "xy");
    assert_decodes("\0x\0y", "xy");
}

TEST(surrogates_are_joined_or_replaced)
{
    assert_decodes("\xfe\xff\xd8\x3d\xde\x00", "\xf0\x9f\x98\x80");
    assert_decodes("\xfe\xff\xd8\x3d\0x", "\xef\xbf\xbdx");
    assert_decodes("\xfe\xff\xde\x00\xd8\x3d", "\xef\xbf\xbd\xef\xbf\xbd");
}

TEST(binary_data_is_not_text)
{
    assert_decodes("xy\0z", NULL);
    assert_decodes("\xff\xfex", NULL);
    assert_decodes("\xff\xfe\0\0x\0\0\0", NULL); /* UTF-32 */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_and_pipes_are_read_whole_up_to_the_limit),
        cmocka_unit_test(what_is_not_a_file_is_an_error),
        cmocka_unit_test(text_becomes_utf8_with_no_mark),
        cmocka_unit_test(surrogates_are_joined_or_replaced),
        cmocka_unit_test(binary_data_is_not_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
