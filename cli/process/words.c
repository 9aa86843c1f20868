#include "process/words.h"

#include <string.h>

typedef struct splitter {
    const char *line, *at;
    char *out;
    hwtally_error *err;
} splitter;

static int fail_needs_shell(const splitter *s, const char *what)
{
    return hwt_fail(s->err, HWTALLY_ERR_SYNTAX,
                    "add --shell to run it with sh, or quote that character",
                    "'%.300s' has %s, which takes a shell", s->line, what);
}

static int fail_unclosed(const splitter *s)
{
    return hwt_fail(s->err, HWTALLY_ERR_SYNTAX, "close it, or put a backslash before it",
                    "'%.300s' has a quote that is never closed", s->line);
}

static bool starts_expansion(const char *at)
{
    return *at == '`' ||
           (*at == '$' && at[1] &&
            (hwt_is_letter(at[1]) || hwt_is_digit(at[1]) || strchr("_{($?*@#!", at[1])));
}

/* Returns what an unquoted character means to a shell, for an error; NULL if it is ordinary. */
static const char *meaning_of(const char *at, bool starts_word)
{
    if (*at == '|')
        return "a pipe";
    if (*at == '<' || *at == '>')
        return "a redirection";
    if (strchr(";&()\n", *at))
        return "more than one command";
    if (starts_expansion(at))
        return "a variable or a substitution";
    if (*at == '*' || *at == '?')
        return "a wildcard";
    return starts_word && *at == '~'   ? "a ~ for the home folder"
           : starts_word && *at == '#' ? "a comment"
                                       : NULL;
}

static int take_quoted(splitter *s)
{
    char quote = *s->at++;
    for (; *s->at != quote; s->at++) {
        if (!*s->at)
            return fail_unclosed(s);
        if (quote == '"' && starts_expansion(s->at))
            return fail_needs_shell(s, "a variable or a substitution");
        bool is_escape = quote == '"' && *s->at == '\\' && s->at[1] && strchr("\"\\$`\n", s->at[1]);
        s->at += is_escape;
        if (!is_escape || *s->at != '\n')
            *s->out++ = *s->at;
    }
    s->at++;
    return HWTALLY_OK;
}

static bool ends_word(const char *at)
{
    return !*at || *at == ' ' || *at == '\t' || (*at == '\n' && !at[strspn(at, " \t\n")]);
}

static int take_word(splitter *s)
{
    for (const char *start = s->at; !ends_word(s->at);) {
        const char *meaning = meaning_of(s->at, s->at == start);
        int code = meaning ? fail_needs_shell(s, meaning) : HWTALLY_OK;
        if (*s->at == '\'' || *s->at == '"') {
            code = take_quoted(s);
        } else if (*s->at == '\\' && s->at[1] == '\n') {
            s->at += 2;
        } else {
            s->at += *s->at == '\\' && s->at[1];
            *s->out++ = *s->at++;
        }
        if (code)
            return code;
    }
    *s->out = '\0';
    return HWTALLY_OK;
}

int split_words(const char *line, hwt_arena *arena, hwt_strings *words, hwtally_error *err)
{
    char *word = hwt_arena_array(arena, strlen(line) + 1, 1);
    if (!word)
        return hwt_fail_no_memory(err);
    *words = (hwt_strings){0};
    for (splitter s = {line, line + strspn(line, " \t\n"), word, err}; *s.at;) {
        if (ends_word(s.at) || (*s.at == '\\' && s.at[1] == '\n')) {
            s.at += *s.at == '\\' ? 2 : 1;
            continue;
        }
        s.out = word;
        int code = take_word(&s);
        if (code)
            return code;
        hwt_strings_add(arena, words, word);
    }
    if (arena->failed)
        return hwt_fail_no_memory(err);
    if (words->count == 0)
        return hwt_fail(err, HWTALLY_ERR_SYNTAX, "check for an unset variable",
                        "a command is empty");
    return HWTALLY_OK;
}

/* Writes value in single quotes, closing open_quote, if any, before it and reopening it after. */
static char *put_quoted(char *end, const char *value, char open_quote)
{
    const char around[] = {open_quote, '\0'};
    end = stpcpy(stpcpy(end, around), "'");
    for (; *value; value++) {
        if (*value == '\'')
            end = stpcpy(end, "'\\'");
        *end++ = *value;
    }
    return stpcpy(stpcpy(end, "'"), around);
}

static bool needs_quotes(const char *word)
{
    for (const char *c = word; *c; c++)
        if (!hwt_is_letter(*c) && !hwt_is_digit(*c) && !strchr("_-+=.,/:@%", *c) && !(*c & 0x80))
            return true;
    return !*word;
}

const char *quote_words(hwt_arena *arena, const hwt_strings *words)
{
    size_t size = 1;
    for (size_t i = 0; i < words->count; i++)
        size += 4 * strlen(words->items[i]) + 3;
    char *line = hwt_arena_array(arena, size, 1), *end = line;
    for (size_t i = 0; line && i < words->count; i++) {
        const char *word = words->items[i];
        end = stpcpy(end, i ? " " : "");
        end = needs_quotes(word) ? put_quoted(end, word, '\0') : stpcpy(end, word);
    }
    return line;
}

/* Returns the name and value of the {name} that text starts with, or NULL. */
static const char **find_placeholder(const char *text, const hwt_strings *parameters)
{
    for (size_t i = 0; *text == '{' && i < parameters->count; i += 2) {
        size_t length = strlen(parameters->items[i]);
        if (strncmp(text + 1, parameters->items[i], length) == 0 && text[length + 1] == '}')
            return &parameters->items[i];
    }
    return NULL;
}

bool has_placeholder(const char *text, const char *name)
{
    const hwt_strings one = {(const char *[]){name, ""}, 2};
    while (*text && !find_placeholder(text, &one))
        text++;
    return *text;
}

/* Plain values are not quoted, since quotes would break $(({n} * 2)). */
static bool is_plain(const char *value)
{
    const char *at = value;
    while (*at && (hwt_is_letter(*at) || hwt_is_digit(*at) || strchr("_-+./=:%@", *at)))
        at++;
    return *value && !*at;
}

static const char *fill(hwt_arena *arena, const char *text, const hwt_strings *parameters,
                        bool is_script)
{
    size_t size = strlen(text) + 1;
    const char **found;
    for (const char *at = text; *at; at++)
        size += (found = find_placeholder(at, parameters)) ? 4 * strlen(found[1]) + 4 : 0;
    char *filled = hwt_arena_array(arena, size, 1), *end = filled, open_quote = '\0';
    while (filled && *text) {
        if ((found = find_placeholder(text, parameters))) {
            end = is_script && !is_plain(found[1]) ? put_quoted(end, found[1], open_quote)
                                                   : stpcpy(end, found[1]);
            text += strlen(found[0]) + 2;
            continue;
        }
        bool is_escape = *text == '\\' && open_quote != '\'' && text[1];
        /* Copied unchanged, this backslash would escape the quote that comes before the value. */
        if (is_escape && is_script && (found = find_placeholder(text + 1, parameters)) &&
            !is_plain(found[1])) {
            end = stpcpy(end, open_quote ? "\\\\" : "");
            text++;
            continue;
        }
        if (is_escape && text[1] != '{')
            *end++ = *text++;
        else if (*text == open_quote)
            open_quote = '\0';
        else if (!open_quote && (*text == '\'' || *text == '"'))
            open_quote = *text;
        *end++ = *text++;
    }
    return filled;
}

const char *fill_in(hwt_arena *arena, const char *text, const hwt_strings *parameters)
{
    return fill(arena, text, parameters, false);
}

const char *fill_in_script(hwt_arena *arena, const char *script, const hwt_strings *parameters)
{
    return fill(arena, script, parameters, true);
}
