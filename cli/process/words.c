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

static bool is_placeholder(const char *text, const char *name)
{
    size_t length = strlen(name);
    return *text == '{' && strncmp(text + 1, name, length) == 0 && text[length + 1] == '}';
}

static const char *fill(hwt_arena *arena, const char *text, const char *name, const char *value,
                        bool quotes_value)
{
    size_t size = strlen(text) + 1;
    for (const char *brace = text; (brace = strchr(brace, '{')); brace++)
        size += 4 * strlen(value) + 4;
    char *filled = hwt_arena_array(arena, size, 1), *end = filled, open_quote = '\0';
    while (filled && *text) {
        if (is_placeholder(text, name)) {
            end = quotes_value ? put_quoted(end, value, open_quote) : stpcpy(end, value);
            text += strlen(name) + 2;
            continue;
        }
        bool is_escape = *text == '\\' && open_quote != '\'' && text[1];
        /* Copied unchanged, this backslash would escape the quote that comes before the value. */
        if (is_escape && is_placeholder(text + 1, name) && quotes_value) {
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

const char *fill_in(hwt_arena *arena, const char *text, const char *name, const char *value)
{
    return fill(arena, text, name, value, false);
}

/* Plain values are not quoted, since quotes would break $(({n} * 2)). */
const char *fill_in_script(hwt_arena *arena, const char *script, const char *name,
                           const char *value)
{
    const char *at = value;
    while (*at && (hwt_is_letter(*at) || hwt_is_digit(*at) || strchr("_-+./=:%@", *at)))
        at++;
    return fill(arena, script, name, value, *at || !*value);
}
