#include "options/command.h"

#include "base/duration.h"
#include "results/file_name.h"
#include "support/errors.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

static bool has_word(const char *words, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = words; (at = strstr(at, word)); at++)
        if ((at == words || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

/* value is NULL for an option that cmd does not have. */
static const perf_option *find_perf_option(const command *cmd, const char *name, const char *value)
{
    for (const perf_option *row = cmd->perf_options; row && row->names; row++)
        if (has_word(row->names, name) &&
            (!row->value || (value && fnmatch(row->value, value, 0) == 0)))
            return row;
    return NULL;
}

static int parse_number(const command *cmd, const option_spec *spec, const char *text,
                        uint64_t *value, hwtally_error *err)
{
    if (hwt_is_u64(text, 10, value) && *value >= spec->minimum && *value <= spec->maximum)
        return HWTALLY_OK;
    char name[64];
    hwt_format(name, sizeof name, "--%s", spec->name);
    const perf_option *perfs = find_perf_option(cmd, name, text);
    if (perfs)
        return fail_usage(err, perfs->remedy, "'%.60s' will not do for %s: %s", text, name,
                          perfs->reason);
    hwt_set_error(err, HWTALLY_ERR_ARGUMENT, 0, "", "'%.60s' will not do for %s", text, name);
    hwt_set_remedy(err, "give a whole number from %" PRIu64 " to %" PRIu64, spec->minimum,
                   spec->maximum);
    return HWTALLY_ERR_ARGUMENT;
}

static bool looks_like_option(const char *word)
{
    return word[0] == '-' && word[1];
}

static int parse_path(const option_spec *spec, const char *text, hwt_arena *arena,
                      const char **path, hwtally_error *err)
{
    /* Otherwise `--json -e cycles` would write a file named -e. */
    if (looks_like_option(text))
        return fail_usage(err, "put a file name after it; write ./-name if you mean that one",
                          "--%s needs a file, but '%.60s' looks like an option", spec->name, text);
    *path = text;
    if (spec->type != OPTION_OUTPUT || !strchr(text, '%'))
        return HWTALLY_OK;
    char name[HWT_PATH_SIZE];
    int code = hwt_expand_file_name(name, text, err);
    *path = code ? text : hwt_arena_copy(arena, name);
    return *path ? code : hwt_fail_no_memory(err);
}

/* getopt_long would take abbreviations, which any option added later could break. */
typedef struct parser {
    const command *cmd;
    char **next; /* the words not yet read */
    struct settings *given;
    command_line *line;
} parser;

static int store(parser *p, const option_spec *spec, const char *text, hwtally_error *err)
{
    hwt_arena *arena = &p->line->arena;
    void *member = (char *)p->given + spec->offset;
    command_line *line = p->line;
    if (!(line->options =
              hwt_arena_grow(arena, line->options, line->option_count, sizeof(given_option))))
        return hwt_fail_no_memory(err);
    line->options[line->option_count++] = (given_option){spec, spec->argument ? text : NULL};
    if (spec->given_offset)
        *((bool *)p->given + spec->given_offset) = true;
    switch (spec->type) {
    case OPTION_HELP:
        p->line->wants_help = true;
        return HWTALLY_OK;
    case OPTION_FLAG:
        *(bool *)member = true;
        return HWTALLY_OK;
    case OPTION_LIST:
        hwt_strings_add(arena, member, text);
        return arena->failed ? hwt_fail_no_memory(err) : HWTALLY_OK;
    case OPTION_NUMBER:
        return parse_number(p->cmd, spec, text, member, err);
    case OPTION_DURATION:
        return hwt_parse_duration(text, spec->name, member, err);
    case OPTION_TEXT:
        *(const char **)member = text;
        return HWTALLY_OK;
    default:
        return parse_path(spec, text, arena, member, err);
    }
}

/* name includes its dashes. Returns NULL, with err set, if cmd has no such option. */
static const option_spec *find_option(const command *cmd, const char *name, hwtally_error *err)
{
    bool is_long = name[1] == '-' && name[2];
    hwt_suggestions suggestions = {.wanted = name};
    const option_spec *spec;
    for (size_t i = 0; (spec = option_at(cmd, i)); i++) {
        if (!is_long && spec->letter == name[1])
            return spec;
        if (!is_long || !spec->name)
            continue;
        char candidate[64];
        hwt_format(candidate, sizeof candidate, "--%s", spec->name);
        if (strcmp(name, candidate) == 0)
            return spec;
        hwt_suggest(&suggestions, candidate);
    }
    const perf_option *perfs = find_perf_option(cmd, name, NULL);
    if (perfs) {
        fail_usage(err, perfs->remedy, "%s has no option '%s': %s", cmd->name, name, perfs->reason);
        return NULL;
    }
    char remedy[sizeof err->remedy];
    if (!hwt_suggestions_text(&suggestions, remedy, sizeof remedy))
        hwt_format(remedy, sizeof remedy, "`hwtally %s --help` lists the options", cmd->name);
    fail_usage(err, remedy, "%s has no option '%s'", cmd->name, name);
    return NULL;
}

/* value is NULL unless it was in the same word as the name. */
static int take_value(parser *p, const option_spec *spec, const char *name, const char *value,
                      hwtally_error *err)
{
    if (!value && *spec->argument == '[' && (!*p->next || looks_like_option(*p->next)))
        value = "-";
    if (!value && !*p->next)
        return fail_usage(err, spec->help, "%s must be followed by %s", name, spec->argument);
    return store(p, spec, value ? value : *p->next++, err);
}

static int parse_long(parser *p, const char *word, hwtally_error *err)
{
    char name[64];
    const char *equals = strchr(word, '=');
    hwt_copy_part(name, sizeof name, word, strcspn(word, "="));
    const option_spec *spec = find_option(p->cmd, name, err);
    if (!spec)
        return HWTALLY_ERR_ARGUMENT;
    if (spec->argument)
        return take_value(p, spec, name, equals ? equals + 1 : NULL, err);
    if (equals)
        return fail_usage(err, "leave out the = and what follows it", "%s takes no value", name);
    return store(p, spec, "", err);
}

/* Otherwise -delay would be read as -d -e lay. */
static int check_dashes(const command *cmd, const char *letters, hwtally_error *err)
{
    /* Release 1.0 takes -output for -o utput, and likewise -name and -input. */
    if (strchr("oni", *letters))
        return HWTALLY_OK;
    const option_spec *spec;
    for (size_t i = 0; (spec = option_at(cmd, i)); i++) {
        const char *rest = spec->name ? hwt_skip_prefix_fold(letters, spec->name) : NULL;
        if (rest && (!*rest || *rest == '=') && spec->type != OPTION_HELP) {
            hwt_set_error(err, HWTALLY_ERR_ARGUMENT, 0, "", "-%s needs two dashes", spec->name);
            hwt_set_remedy(err, "write --%s", spec->name);
            return HWTALLY_ERR_ARGUMENT;
        }
    }
    return HWTALLY_OK;
}

static int parse_letters(parser *p, const char *letters, hwtally_error *err)
{
    int code = check_dashes(p->cmd, letters, err);
    for (const char *at = letters; *at && !code && !p->line->wants_help; at++) {
        const char name[] = {'-', *at, '\0'};
        const option_spec *spec = find_option(p->cmd, name, err);
        if (spec && spec->argument)
            return take_value(p, spec, name, at[1] ? at + 1 : NULL, err);
        code = spec ? store(p, spec, "", err) : HWTALLY_ERR_ARGUMENT;
    }
    return code;
}

int parse_options(const command *cmd, int argc, char **argv, struct settings *given,
                  command_line *line, hwtally_error *err)
{
    parser p = {cmd, argv + 1, given, line};
    line->command = cmd;
    line->operands = hwt_arena_array(&line->arena, (size_t)argc, sizeof(char *));
    if (!line->operands)
        return hwt_fail_no_memory(err);
    int code = HWTALLY_OK;
    for (bool takes_options = true; *p.next && !code && !line->wants_help;) {
        char *word = *p.next++;
        if (!takes_options || !looks_like_option(word)) {
            line->operands[line->operand_count++] = word;
            takes_options &= cmd->operands != OPERANDS_PROGRAM;
        } else if (strcmp(word, "--") == 0) {
            takes_options = false;
        } else {
            code = word[1] == '-' ? parse_long(&p, word, err) : parse_letters(&p, word + 1, err);
        }
    }
    return code;
}
