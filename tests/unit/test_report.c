/* Paragraphs, tables, grids and notes: within 80 columns, and safe for a terminal. */
#include "text/notes.h"
#include "text/table.h"

#include "support/test.h"

#include <string.h>

static char output[1 << 16];

static hwt_terminal new_terminal(void)
{
    FILE *out = fmemopen(output, sizeof output, "w");
    assert_non_null(out);
    return (hwt_terminal){.out = out};
}

static const char *text_of(const hwt_terminal *term)
{
    assert_int_equal(fclose(term->out), 0);
    return output;
}

/* Every character beyond ASCII in these tests is a wide one of three bytes. */
static void assert_fits(const char *text)
{
    size_t column = 0;
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        assert_true(*c >= ' ' || *c == '\n');
        column = *c == '\n' ? 0 : column + (*c < 0x80 ? 1U : *c >= 0xe0 ? 2U : 0U);
        if (column > 80)
            fail_msg("a line is too long in:\n%s", text);
    }
}

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

TEST(widths_are_those_of_a_terminal)
{
    assert_int_equal(hwt_text_width("日本語"), 6);
    assert_int_equal(hwt_text_width("e\xcc\x81é"), 2);
    assert_int_equal(hwt_text_width("🚀✅￥"), 6);
    assert_int_equal(hwt_text_width("\033\xff"), strlen("\\x1b\\xff"));
}

TEST(text_cannot_steer_the_terminal)
{
    static const char hostile[] = {'\033', '[',    '2',    'J',    '\r',   '\xc2',
                                   '\x9b', '\xe2', '\x80', '\xae', '\xe6', 0};
    hwt_terminal term = new_terminal();
    term.has_colour = true;
    hwt_put(&term, HWT_RED, hostile);
    assert_string_equal(text_of(&term),
                        "\033[31m\\x1b[2J\\x0d\\xc2\\x9b\\xe2\\x80\\xae\\xe6\033[0m");
}

TEST(shortening_keeps_whole_characters_within_both_limits)
{
    static const struct {
        size_t size, width;
        const char *text;
    } cases[] = {
        {32, 8, "日本語字"}, {32, 7, "日本..."}, {32, 6, "日..."}, {32, 2, ".."}, {9, 80, "日..."}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        char out[32];
        hwt_shorten(out, cases[i].size, "日本語字", cases[i].width);
        assert_string_equal(out, cases[i].text);
    }
}

TEST(a_paragraph_fills_its_lines_and_leaves_a_long_word_whole)
{
    char expected[256];
    hwt_terminal term = new_terminal();
    hwt_paragraph(&term, HWT_DIM, "fix: ", "%073d a b %090d c", 1, 2);
    hwt_format(expected, sizeof expected, "fix: %073d a\n     b\n     %090d\n     c\n", 1, 2);
    assert_string_equal(text_of(&term), expected);
}

TEST(columns_line_up_and_empty_ones_take_no_room)
{
    static const char *const rows[][5] = {{"日本", "1.50", "ms", "", "partial"},
                                          {"cycles", "1,000,000", "", "", ""}};
    hwt_table table = {.layout = "lr-rl"};
    for (size_t r = 0; r < LENGTH(rows); r++) {
        hwt_table_row(&table);
        for (size_t c = 0; c < LENGTH(rows[r]); c++)
            hwt_table_cell(&table, HWT_BOLD, "%s", rows[r][c]);
    }
    hwt_terminal term = new_terminal();
    hwt_table_print(&table, &term);
    assert_string_equal(text_of(&term), "  日本         1.50 ms  partial\n"
                                        "  cycles  1,000,000\n");
}

/* Words of plain, wide and hostile characters, and then one "@". */
static const char *random_text(uint64_t *seed, unsigned most_words)
{
    static const char *const words[] = {"a ", "branches ", "日本語 ", "\033[2J ", "\xff\n "};
    static char text[1024];
    text[0] = '\0';
    for (unsigned count = next_random(seed) % (most_words + 1); count > 0; count--)
        hwt_append(text, sizeof text, "%s", words[next_random(seed) % LENGTH(words)]);
    hwt_append(text, sizeof text, "@");
    return text;
}

TEST(any_table_fits_the_terminal_and_loses_no_cell)
{
    static const char *const layouts[] = {"lll", "lr-ll", "lr-rrrl", "llr-l"};
    for (uint64_t i = 1; i <= 2000; i++) {
        uint64_t seed = i;
        hwt_table table = {.layout = layouts[i % LENGTH(layouts)]};
        size_t cells = 3 * strlen(table.layout);
        unsigned most_words = next_random(&seed) % 16;
        for (size_t cell = 0; cell < cells; cell++) {
            if (cell % strlen(table.layout) == 0)
                hwt_table_row(&table);
            hwt_table_cell(&table, HWT_PLAIN, "%s", random_text(&seed, most_words));
        }
        hwt_terminal term = new_terminal();
        hwt_table_print(&table, &term);
        assert_fits(text_of(&term));
        assert_int_equal(occurrences(output, "@"), cells);
        assert_null(strstr(output, "\n\n"));
    }
}

TEST(any_grid_fits_the_terminal_and_shows_each_cell_once)
{
    for (uint64_t i = 1; i <= 200; i++) {
        uint64_t seed = i;
        hwt_table grid = {.grid_columns = 11};
        hwt_table_titles(&grid, &(hwt_title){"thread", NULL}, 1);
        for (size_t column = 0; column < 10; column++)
            hwt_table_name(&grid, HWT_DIM, column == 1 ? "" : random_text(&seed, 16));
        for (size_t cell = 0; cell < 30; cell++) {
            if (cell % 10 == 0) {
                hwt_table_row(&grid);
                hwt_table_name(&grid, HWT_PLAIN, random_text(&seed, 16));
            }
            hwt_table_cell(&grid, HWT_PLAIN, "<%zu>", cell);
        }
        hwt_terminal term = new_terminal();
        hwt_table_print(&grid, &term);
        assert_fits(text_of(&term));
        for (size_t cell = 0; cell < 30; cell++) {
            char text[16];
            hwt_format(text, sizeof text, "<%zu>", cell);
            assert_int_equal(occurrences(output, text), cell % 10 != 1);
        }
    }
}

TEST(a_reason_is_given_once_for_all_that_share_it)
{
    hwt_tally events[] = {{.name = "a", .reason = "no PMU", .remedy = "get one"},
                          {.name = "b", .status = HWTALLY_EXACT},
                          {.name = "c", .reason = "no PMU", .remedy = "get one"}};
    hwtally_metric metrics[] = {{.name = "m", .reason = "no PMU", .caveat = "unseen"},
                                {.name = "n", .status = HWTALLY_EXACT, .caveat = "unproven"}};
    hwt_measurement measurement = {.events = events,
                                   .event_count = LENGTH(events),
                                   .metrics = metrics,
                                   .metric_count = LENGTH(metrics),
                                   .warnings = {(const char *[]){"it failed"}, 1}};
    hwt_notes notes = {0};
    hwt_notes_gather(&notes, &measurement);
    hwt_notes_gather(&notes, &measurement);
    hwt_terminal term = new_terminal();
    hwt_notes_print(&notes, &term);
    assert_string_equal(text_of(&term), "  Unavailable: a, c\n    why: no PMU\n    fix: get one\n\n"
                                        "  Note on: n\n    why: unproven\n\n"
                                        "  Warning: it failed\n\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(widths_are_those_of_a_terminal),
        cmocka_unit_test(text_cannot_steer_the_terminal),
        cmocka_unit_test(shortening_keeps_whole_characters_within_both_limits),
        cmocka_unit_test(a_paragraph_fills_its_lines_and_leaves_a_long_word_whole),
        cmocka_unit_test(columns_line_up_and_empty_ones_take_no_room),
        cmocka_unit_test(any_table_fits_the_terminal_and_loses_no_cell),
        cmocka_unit_test(any_grid_fits_the_terminal_and_shows_each_cell_once),
        cmocka_unit_test(a_reason_is_given_once_for_all_that_share_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
