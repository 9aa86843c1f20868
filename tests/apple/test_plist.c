/* The reader of property lists, on sound and damaged files. */
#include "databases.h"

#include <stdlib.h>
#include <string.h>

static bytes fixture(bool binary, const char *old, const char *new)
{
    return binary ? to_binary(fixture_with(old, new)) : fixture_with(old, new);
}

TEST(text_is_decoded_as_libplist_does)
{
    boot("guest");
    for (int binary = 0; binary < 2; binary++) {
        FOR_EACH (text, "", "&lt;&gt;&quot;&apos;&amp;amp;", "&#65;&#x3bc;s",
                  "\xce\xbc \xe2\x89\xa4 \xf0\x9f\x98\x80", "a<![CDATA[<&>]]>b", "a<!-- no -->b",
                  "two\nlines")
            assert_same_as_libplist(saved(fixture(binary, "Jumps &amp; calls", *text)));
    }
}

TEST(unknown_keys_of_any_type_are_ignored)
{
    boot("guest");
    for (int binary = 0; binary < 2; binary++) {
        FOR_EACH (value, "<real>1.5</real>", "<data>AAEC</data>", "<array/>", "<dict/>",
                  "<string/>", "<date>2024-01-01T00:00:00Z</date>",
                  "<integer>18446744073709551615</integer>")
            assert_same_as_libplist(saved(fixture(binary, "<false/>", *value)));
    }
}

TEST(malformed_xml_is_refused)
{
    static const char *const cases[][3] = {
        {"&amp;", "&nbsp;", "unknown entity"},
        {"&amp;", "&#0;", "unknown entity"},
        {"&amp;", "&#x110000;", "unknown entity"},
        {"tiny</string>", "tiny</key>", "not closed"},
        {"</array>", "</dict>", "not closed"},
        {"<key>internal</key>", "", "has no key"},
        {"<false/>", "<maybe/>", "do not have"},
        {"<false/>", "no", "text outside a value"},
        {">141<", ">14l<", "integer is malformed"},
        {">141<", ">18446744073709551757<", "integer is malformed"},
        {"<plist version=\"1.0\">", "<html>", "no <plist>"},
        {"<?xml", "{", "neither a binary nor an XML"},
    };
    boot("guest");
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_refused(saved(fixture_with(cases[i][0], cases[i][1])), cases[i][2]);
}

static bytes copy_of(bytes original, size_t size)
{
    char *data = malloc(size + 1);
    assert_non_null(data);
    return (bytes){memcpy(data, original.data, size), size};
}

TEST(a_file_cut_at_any_length_is_refused)
{
    boot("guest");
    for (int binary = 0; binary < 2; binary++) {
        bytes whole = fixture(binary, "", "");
        for (size_t size = 0; size < whole.size; size++)
            assert_refused(saved(copy_of(whole, size)), size > 8 ? "cut short" : "not a usable");
        assert_same_as_libplist(saved(whole));
    }
}

TEST(no_damaged_byte_causes_worse_than_an_error)
{
    static const unsigned char damage[] = {0x00, 0x01, 0x1f, '<', '&', 0x6f, 0xaf, 0xdf, 0xff};
    boot("guest");
    for (int binary = 0; binary < 2; binary++) {
        bytes whole = fixture(binary, "", "");
        size_t refused = 0;
        for (size_t trial = 0; trial < whole.size * LENGTH(damage); trial++) {
            hwtally_catalog *catalog;
            bytes damaged = copy_of(whole, whole.size);
            damaged.data[trial / LENGTH(damage)] = (char)damage[trial % LENGTH(damage)];
            int code = try_catalog(&catalog, saved(damaged));
            check_code(code, code ? HWTALLY_ERR_DATABASE : HWTALLY_OK, "test.plist", __FILE__,
                       __LINE__);
            refused += code != HWTALLY_OK;
            hwtally_catalog_close(catalog);
        }
        assert_true(refused > whole.size);
        free(whole.data);
    }
}

static const char *padded_to(size_t size)
{
    bytes small = fixture_with("", "");
    char *data = realloc(small.data, size);
    assert_non_null(data);
    memset(data + small.size, '\n', size - small.size);
    return saved((bytes){data, size});
}

TEST(sixteen_mebibytes_is_the_limit)
{
    boot("guest");
    assert_same_as_libplist(padded_to(16 << 20));
    assert_refused(padded_to((16 << 20) + 1), "larger than 16 MiB");
    assert_refused("/dev/zero", "larger than 16 MiB");
}

/* The root is the first level. */
static const char *nested_to(bool binary, size_t levels)
{
    char *arrays = calloc(levels, sizeof "<array></array>"), *at = arrays;
    assert_non_null(arrays);
    for (size_t i = 0; i < 2 * (levels - 1); i++)
        at = stpcpy(at, i < levels - 1 ? "<array>" : "</array>");
    const char *path = saved(fixture(binary, "<false/>", arrays));
    free(arrays);
    return path;
}

TEST(thirty_two_levels_is_the_limit)
{
    boot("guest");
    for (int binary = 0; binary < 2; binary++) {
        assert_same_as_libplist(nested_to(binary, 32));
        assert_refused(nested_to(binary, 33), "more than 32 levels");
    }
    assert_refused(nested_to(false, 500000), "more than 32 levels");
}

/* Array n holds array n + 1 twice, and the last holds `innermost` twice. Then comes a boolean. */
static const char *chain_of_arrays(unsigned char count, unsigned char innermost)
{
    unsigned char file[256] = "bplist00";
    size_t size = 8;
    for (unsigned char n = 0; n < count; n++) {
        file[size++] = 0xa2;
        memset(file + size, n + 1 < count ? n + 1 : innermost, 2);
        size += 2;
    }
    file[size++] = 0x08;
    size_t table = size;
    for (unsigned n = 0; n <= count; n++)
        file[size++] = (unsigned char)(8 + 3 * n);
    unsigned char *trailer = file + size;
    trailer[6] = trailer[7] = 1;
    trailer[15] = (unsigned char)(count + 1);
    trailer[31] = (unsigned char)table;
    return saved(copy_of((bytes){(char *)file, 0}, size + 32));
}

TEST(references_can_neither_loop_nor_explode)
{
    boot("guest");
    assert_refused(chain_of_arrays(3, 3), "'version' is missing");
    assert_refused(chain_of_arrays(1, 0), "more than 32 levels");
    assert_refused(chain_of_arrays(3, 1), "more than 32 levels");
    assert_refused(chain_of_arrays(3, 4), "does not exist");
    assert_refused(chain_of_arrays(31, 31), "more than 1000000 values");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_decoded_as_libplist_does),
        cmocka_unit_test(unknown_keys_of_any_type_are_ignored),
        cmocka_unit_test(malformed_xml_is_refused),
        cmocka_unit_test(a_file_cut_at_any_length_is_refused),
        cmocka_unit_test(no_damaged_byte_causes_worse_than_an_error),
        cmocka_unit_test(sixteen_mebibytes_is_the_limit),
        cmocka_unit_test(thirty_two_levels_is_the_limit),
        cmocka_unit_test(references_can_neither_loop_nor_explode),
    };
    return cmocka_run_group_tests(tests, NULL, shut_down) != 0;
}
