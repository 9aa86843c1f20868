/* Command lines. The C library's wordexp is the oracle; it is given nothing to run or look up. */
#include "process/words.h"
#include "support/fuzz.h"

#include <wordexp.h>

#define V_IS(value) (&(const hwt_strings){(const char *[]){"v", value}, 2})

static bool split(const char *line, hwt_arena *arena, hwt_strings *words)
{
    hwtally_error err = {0};
    return succeeded(split_words(line, arena, words, &err), &err);
}

/* wordexp refuses braces, and mishandles empty words and joined lines. */
static void compare_with_libc(const char *line, const hwt_strings *words)
{
    if (strpbrk(line, "$`~*?[{}\n") || strstr(line, "''") || strstr(line, "\"\""))
        return;
    wordexp_t expected;
    if (wordexp(line, &expected, WRDE_NOCMD) != 0) {
        CHECK(line[strlen(line) - 1] == '\\');
        return;
    }
    CHECK(expected.we_wordc == words->count);
    for (size_t i = 0; i < words->count; i++)
        CHECK(is_same_text(expected.we_wordv[i], words->items[i]));
    wordfree(&expected);
}

/* Whatever a scanned value holds, and whichever quotes it lands in, it arrives as it was. */
static void check_value_stays_text(const char *value, hwt_arena *arena)
{
    hwt_strings words;
    CHECK(split(fill_in_script(arena, "{v} '{v}' \"{v}\" \\'", V_IS(value)), arena, &words));
    CHECK(words.count == 4 && is_same_text(words.items[3], "'"));
    for (size_t i = 0; i < 3; i++)
        CHECK(is_same_text(words.items[i], value));
}

/* Filling a script in and then splitting it is the same as splitting and then filling in. */
static void check_both_orders(const char *line, const hwt_strings *words, hwt_arena *arena)
{
    const char *value = "a 'b\" $c\\";
    size_t in_line = 0, in_words = 0;
    for (const char *at = line; (at = strstr(at, "{v}")); at++)
        in_line++;
    for (size_t i = 0; i < words->count; i++)
        for (const char *at = words->items[i]; (at = strstr(at, "{v}")); at++)
            in_words++;
    /* Quotes or backslashes within the braces make a name of them only once the line is split. */
    if (in_line != in_words)
        return;
    hwt_strings filled;
    CHECK(split(fill_in_script(arena, line, V_IS(value)), arena, &filled));
    CHECK(filled.count == words->count);
    for (size_t i = 0; i < words->count; i++)
        CHECK(is_same_text(filled.items[i], fill_in(arena, words->items[i], V_IS(value))));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *line = copy_input(data, size);
    hwt_arena arena = {0};
    hwt_strings words;
    if (split(line, &arena, &words)) {
        CHECK(words.count > 0);
        compare_with_libc(line, &words);
        check_both_orders(line, &words, &arena);
    }
    check_value_stays_text(line, &arena);
    CHECK(is_same_text(fill_in(&arena, line, V_IS("{v}")), line));
    hwt_arena_free(&arena);
    free(line);
    return 0;
}
