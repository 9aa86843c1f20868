#include "base/suggest.h"

#include "base/text.h"

#include <string.h>

static bool is_separator(char c)
{
    return c == '-' || c == '_' || c == '.' || c == ' ';
}

static bool alike(char a, char b)
{
    return hwt_lower(a) == hwt_lower(b) || (is_separator(a) && is_separator(b));
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, substitutions and swaps of neighbours each cost 1. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t rows[3][HWT_SUGGESTION_SIZE] = {{0}};
    for (size_t j = 0; j <= b_length; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            row[j] = smaller(smaller(above[j], row[j - 1]) + 1,
                             above[j - 1] + !alike(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) && alike(a[i - 2], b[j - 1]))
                row[j] = smaller(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void hwt_suggest(hwt_suggestions *suggestions, const char *candidate)
{
    size_t wanted_length = strlen(suggestions->wanted), length = strlen(candidate);
    if (length >= HWT_SUGGESTION_SIZE || wanted_length >= HWT_SUGGESTION_SIZE)
        return;
    size_t distance = edit_distance(suggestions->wanted, wanted_length, candidate, length);
    bool is_part = wanted_length >= 3 && hwt_contains_fold(candidate, suggestions->wanted);
    if (distance > (wanted_length + 1) / 3 && !is_part)
        return;

    size_t place = 0;
    for (size_t i = 0; i < suggestions->count; i++) {
        if (hwt_equal_fold(suggestions->nearest[i].name, candidate))
            return;
        place += suggestions->nearest[i].distance <= distance;
    }
    if (place == HWT_SUGGESTION_COUNT)
        return;
    suggestions->count = smaller(suggestions->count + 1, HWT_SUGGESTION_COUNT);
    for (size_t i = suggestions->count - 1; i > place; i--)
        suggestions->nearest[i] = suggestions->nearest[i - 1];
    hwt_copy(suggestions->nearest[place].name, HWT_SUGGESTION_SIZE, candidate);
    suggestions->nearest[place].distance = distance;
}

bool hwt_suggestions_text(const hwt_suggestions *suggestions, char *out, size_t size)
{
    hwt_copy(out, size, "did you mean ");
    for (size_t i = 0; i < suggestions->count; i++) {
        size_t left = suggestions->count - 1 - i;
        const char *after = left > 1 ? ", " : left == 1 ? " or " : "?";
        hwt_append(out, size, "%s%s", suggestions->nearest[i].name, after);
    }
    return suggestions->count > 0;
}
