/* From the part of a name that the user gave to one function of a profile. */
#include "views/profile.h"

#include "profile/table.h"
#include "support/errors.h"
#include "views/short_names.h"

#include <string.h>

static int fail_to_find(const hwt_profile *p, const char *wanted, hwtally_error *err)
{
    hwt_suggestions suggestions = {.wanted = wanted};
    char remedy[sizeof err->remedy];
    for (size_t i = 0; i < p->function_count; i++)
        hwt_suggest(&suggestions, p->functions[i].label);
    if (!hwt_suggestions_text(&suggestions, remedy, sizeof remedy))
        hwt_copy(remedy, sizeof remedy, "give a name as the table of functions shows it");
    return fail_usage(err, remedy, "no sample is in a function named '%.300s'", wanted);
}

static bool is_part_of_name(const char *part, const char *label)
{
    return strstr(label, part) != NULL;
}

static bool is_in_word(char c)
{
    return hwt_is_letter(c) || c == '_' || (c >= '0' && c <= '9');
}

static bool has_word(const char *label, const char *word)
{
    for (const char *at = label; *word && (at = strstr(at, word)); at++)
        if ((at == label || !is_in_word(at[-1])) && !is_in_word(at[strlen(word)]))
            return true;
    return false;
}

typedef struct matches {
    size_t count, word_count;
    const char *likeliest[2]; /* the hottest, of those that have the part as a whole word first */
} matches;

static matches find_matches(const profile_table *t, const char *part,
                            bool (*is_part)(const char *part, const char *label))
{
    matches found = {0};
    for (int as_word = 1; as_word >= 0; as_word--)
        for (size_t i = 0; i < t->count; i++) {
            const char *label = t->rows[i].label;
            if (has_word(label, part) != as_word || !is_part(part, label))
                continue;
            found.word_count += (size_t)as_word;
            if (found.count++ < HWT_LENGTH(found.likeliest))
                found.likeliest[found.count - 1] = label;
        }
    return found;
}

/* The examples are shortened as in a table, so that each can be given as the name. */
static int fail_to_choose(const matches *found, const char *wanted, hwtally_error *err)
{
    enum { EXAMPLE_WIDTH = 150 };
    char first[4 * EXAMPLE_WIDTH + 4], second[sizeof first];
    shorten_function(first, sizeof first, found->likeliest[0], EXAMPLE_WIDTH);
    shorten_function(second, sizeof second, found->likeliest[1], EXAMPLE_WIDTH);
    return fail_usage(err, "give more of the name",
                      "'%.100s' is part of %zu names, such as '%.170s' and '%.170s'", wanted,
                      found->count, first, second);
}

static int find_in_table(const profile_table *t, const hwt_profile *p, const char **name,
                         hwtally_error *err)
{
    for (size_t i = 0; i < t->count; i++)
        if (is_named(t->rows[i].function, *name))
            return HWTALLY_OK;
    matches found = find_matches(t, *name, is_part_of_name);
    if (found.count == 0)
        found = find_matches(t, *name, is_part_of_short_name);
    if (found.count == 0)
        return fail_to_find(p, *name, err);
    if (found.count > 1 && found.word_count != 1)
        return fail_to_choose(&found, *name, err);
    *name = found.likeliest[0];
    return HWTALLY_OK;
}

int find_function(const hwt_results *results, const char **name, hwtally_error *err)
{
    int code = HWTALLY_OK;
    for (size_t i = 0; *name && i < results->measurements.count && !code; i++) {
        const hwt_measurement *m = &results->measurements.items[i];
        if (!m->profile)
            continue;
        profile_table t = table_by_function(m->profile, m->profile_event);
        code = t.arena.failed ? hwt_fail_no_memory(err) : find_in_table(&t, m->profile, name, err);
        table_free(&t);
    }
    return code;
}
