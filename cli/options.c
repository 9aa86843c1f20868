#include "command.h"

#include "results/file_name.h"

#include <getopt.h>
#include <inttypes.h>
#include <string.h>

enum { MAX_OPTIONS = 48, HELP = 'h', FIRST_LONG_ID = 256 };

static int parse_number(const option_spec *spec, const char *text, uint64_t *value,
                        hwtally_error *err)
{
    if (hwt_is_u64(text, 10, value) && *value >= spec->minimum && *value <= spec->maximum)
        return HWTALLY_OK;
    hwt_set_error(err, HWTALLY_ERR_ARGUMENT, 0, "", "'%.60s' will not do for --%s", text,
                  spec->name);
    hwt_set_remedy(err, "give a whole number from %" PRIu64 " to %" PRIu64, spec->minimum,
                   spec->maximum);
    return HWTALLY_ERR_ARGUMENT;
}

static int parse_duration(const option_spec *spec, const char *text, uint64_t *ns,
                          hwtally_error *err)
{
    static const struct {
        const char *suffix;
        double ns;
    } units[] = {{"", 1e6}, {"ms", 1e6}, {"s", 1e9}, {"m", 60e9}, {"h", 3600e9}};
    const double shortest = 1e6, longest = 1000 * 3600e9;
    double number = 0;
    const char *suffix = hwt_parse_double(text, &number);
    for (size_t i = 0; suffix && i < HWT_LENGTH(units); i++) {
        double value = number * units[i].ns;
        if (strcmp(suffix, units[i].suffix) == 0 && value >= shortest && value <= longest) {
            *ns = (uint64_t)(value + 0.5);
            return HWTALLY_OK;
        }
    }
    return fail_usage(err, "give milliseconds, or a time such as 2.5s or 10m, from 1ms to 1000h",
                      "'%.60s' will not do for --%s", text, spec->name);
}

static int parse_path(const option_spec *spec, const char *text, hwt_arena *arena,
                      const char **path, hwtally_error *err)
{
    /* Otherwise `--json -e cycles` would write a file named -e. */
    if (text[0] == '-' && text[1])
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

static int store(const option_spec *spec, const char *text, settings *given, hwtally_error *err)
{
    void *member = (char *)given + spec->offset;
    if (spec->given_offset)
        *((bool *)given + spec->given_offset) = true;
    switch (spec->type) {
    case OPTION_FLAG:
        *(bool *)member = true;
        return HWTALLY_OK;
    case OPTION_LIST:
        hwt_strings_add(&given->arena, member, text);
        return given->arena.failed ? hwt_fail_no_memory(err) : HWTALLY_OK;
    case OPTION_NUMBER:
        return parse_number(spec, text, member, err);
    case OPTION_DURATION:
        return parse_duration(spec, text, member, err);
    case OPTION_TEXT:
        *(const char **)member = text;
        return HWTALLY_OK;
    default:
        return parse_path(spec, text, &given->arena, member, err);
    }
}

static const option_spec *spec_of(const command *cmd, int id)
{
    if (id >= FIRST_LONG_ID)
        return &cmd->options[id - FIRST_LONG_ID];
    for (size_t i = 0; id && i < cmd->option_count; i++)
        if (cmd->options[i].letter == id)
            return &cmd->options[i];
    return NULL;
}

static int fail_unknown(const command *cmd, const char *word, hwtally_error *err)
{
    const option_spec *spec = spec_of(cmd, optopt);
    if (spec || optopt == HELP)
        return fail_usage(err, "leave out the = and what follows it", "--%s takes no value",
                          spec ? spec->name : "help");
    char name[64] = {'-', (char)optopt}, remedy[sizeof err->remedy];
    if (!optopt)
        hwt_copy_part(name, sizeof name, word, strcspn(word, "="));
    hwt_suggestions suggestions = {.wanted = name};
    for (size_t i = 0; !optopt && i < cmd->option_count; i++) {
        char candidate[64];
        hwt_format(candidate, sizeof candidate, "--%s", cmd->options[i].name);
        hwt_suggest(&suggestions, candidate);
    }
    if (!hwt_suggestions_text(&suggestions, remedy, sizeof remedy))
        hwt_format(remedy, sizeof remedy, "`hwtally %s --help` lists the options", cmd->name);
    return fail_usage(err, remedy, "%s has no option '%s'", cmd->name, name);
}

/* getopt takes abbreviations, which any option added later could break. */
static bool is_abbreviated(const option_spec *spec, const char *word)
{
    return strcspn(word + 2, "=") != strlen(spec->name);
}

int parse_options(const command *cmd, int argc, char **argv, settings *given, bool *wants_help,
                  hwtally_error *err)
{
    /* "-" hands operands back in order, so that POSIXLY_CORRECT changes nothing. */
    char letters[2 * MAX_OPTIONS + 4] = {cmd->options_end_at_word ? '+' : '-', ':', HELP};
    struct option longs[MAX_OPTIONS + 2] = {{"help", no_argument, NULL, HELP}};
    for (size_t i = 0; i < cmd->option_count; i++) {
        const option_spec *spec = &cmd->options[i];
        longs[i + 1] = (struct option){spec->name, spec->argument ? required_argument : no_argument,
                                       NULL, FIRST_LONG_ID + (int)i};
        if (spec->letter)
            hwt_append(letters, sizeof letters, "%c%s", spec->letter, spec->argument ? ":" : "");
    }
    given->operands = hwt_arena_array(&given->arena, (size_t)argc, sizeof(char *));
    int code = given->operands ? HWTALLY_OK : hwt_fail_no_memory(err);
    while (!code && !*wants_help) {
        const char *word = argv[optind];
        optopt = 0;
        int id = getopt_long(argc, argv, letters, longs, NULL);
        const option_spec *spec = spec_of(cmd, id == ':' ? optopt : id);
        if (id == -1)
            break;
        if (id == 1)
            given->operands[given->operand_count++] = optarg;
        else if (id == HELP)
            *wants_help = true;
        else if (!spec || (id >= FIRST_LONG_ID && is_abbreviated(spec, word)))
            code = fail_unknown(cmd, word, err);
        else if (id == ':')
            code = fail_usage(err, spec->help, "%s must be followed by %s", word, spec->argument);
        else
            code = store(spec, optarg, given, err);
    }
    while (!code && optind < argc)
        given->operands[given->operand_count++] = argv[optind++];
    return code;
}
