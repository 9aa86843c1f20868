#include "measure/compare/variants.h"

#include "process/words.h"
#include "support/errors.h"
#include "support/files.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_VARIANTS = 1000, MOST_SCANS = 16 };

#define SCAN_EXAMPLE "write --scan n=1,2,4 or n=1..8 or n=0..100..25, and {n} in the command"

typedef struct scan {
    const char *name;
    hwt_strings values;
} scan;

static int fail_too_many(hwtally_error *err)
{
    return hwt_fail(err, HWTALLY_ERR_LIMIT,
                    "scan fewer values: each command runs at every combination of them",
                    "there are more than %d commands to compare", MOST_VARIANTS);
}

/* Returns false if the text is not FIRST..LAST or FIRST..LAST..STEP. */
static bool parse_range(const char *text, uint64_t range[3])
{
    range[2] = 1;
    for (size_t i = 0; i < 3 && (text = hwt_parse_u64(text, 10, &range[i])); i++, text += 2) {
        if (!*text)
            return i > 0;
        if (strncmp(text, "..", 2) != 0)
            return false;
    }
    return false;
}

static int parse_scan(scan *s, const char *text, hwt_arena *arena, hwtally_error *err)
{
    size_t length = strcspn(text, "=");
    if (length == 0 || !text[length] || !text[length + 1])
        return fail_usage(err, SCAN_EXAMPLE, "'%.200s' will not do for --scan", text);
    s->name = hwt_arena_copy_part(arena, text, length);
    const char *at = text + length + 1;
    uint64_t range[3];
    if (!parse_range(at, range)) {
        if (strstr(at, "..") && !at[strspn(at, "-.0123456789")] && strpbrk(at, "0123456789"))
            return fail_usage(err, SCAN_EXAMPLE,
                              "'%.200s' is not a range of whole numbers from 0 up", at);
        do {
            length = strcspn(at, ",");
            hwt_strings_add(arena, &s->values, hwt_arena_copy_part(arena, at, length));
            at += length;
        } while (*at++);
        return arena->failed ? hwt_fail_no_memory(err) : HWTALLY_OK;
    }
    if (range[0] > range[1] || range[2] == 0)
        return fail_usage(err, SCAN_EXAMPLE, "the range '%.200s' is empty", at);
    uint64_t steps = (range[1] - range[0]) / range[2];
    for (uint64_t i = 0; i <= steps && steps < MOST_VARIANTS; i++) {
        char value[24];
        hwt_format(value, sizeof value, "%" PRIu64, range[0] + i * range[2]);
        hwt_strings_add(arena, &s->values, value);
    }
    return steps >= MOST_VARIANTS ? fail_too_many(err)
           : arena->failed        ? hwt_fail_no_memory(err)
                                  : HWTALLY_OK;
}

typedef struct variant_builder {
    const variant_options *given;
    hwt_arena *arena;
    scan scans[MOST_SCANS];
    size_t combination_count;
    hwt_strings parameters; /* of the current combination */
} variant_builder;

static const char *filled(const variant_builder *m, const char *text, bool is_for_shell)
{
    const char *result = (is_for_shell ? fill_in_script : fill_in)(m->arena, text, &m->parameters);
    return result ? result : text;
}

static void set_output(program *p, const char *place)
{
    p->output = strcmp(place, "pipe") == 0  ? OUTPUT_PIPE
                : is_standard_output(place) ? OUTPUT_SHARED
                                            : OUTPUT_FILE;
    p->output_path = p->output == OUTPUT_PIPE     ? NULL
                     : strcmp(place, "null") == 0 ? "/dev/null"
                                                  : place;
}

/* A scan's value is substituted after the splitting, so that it stays within one word. */
static int make_program(const variant_builder *m, program *p, const char *line, bool uses_shell,
                        hwtally_error *err)
{
    *p = (program){.input_path = "/dev/null", .discards_errors = !m->given->show_output};
    set_output(p, m->given->show_output ? "-" : "null");
    if (!line)
        return HWTALLY_OK;
    if (uses_shell) {
        const char *const words[] = {"/bin/sh", "-c", filled(m, line, true)};
        for (size_t i = 0; i < HWT_LENGTH(words); i++)
            hwt_strings_add(m->arena, &p->arguments, words[i]);
        return m->arena->failed ? hwt_fail_no_memory(err) : HWTALLY_OK;
    }
    int code = split_words(line, m->arena, &p->arguments, err);
    for (size_t i = 0; i < p->arguments.count && !code; i++)
        p->arguments.items[i] = filled(m, p->arguments.items[i], false);
    return code;
}

/* Returns the list's entry for that command: a single entry serves all. NULL if there is none. */
static const char *pick(const hwt_strings *list, size_t command_index)
{
    return list->count == 0 ? NULL : list->items[list->count == 1 ? 0 : command_index];
}

static bool is_taken(const variants *all, const char *name)
{
    for (size_t i = 0; i < all->count; i++)
        if (strcmp(all->items[i].name, name) == 0)
            return true;
    return false;
}

static const char *unique_name(const variant_builder *m, const variants *all, const char *name)
{
    size_t size = strlen(name) + 16, copies = 1;
    char *unique = hwt_arena_array(m->arena, size, 1);
    if (!unique)
        return name;
    hwt_copy(unique, size, name);
    while (is_taken(all, unique))
        hwt_format(unique, size, "%s (%zu)", name, ++copies);
    return unique;
}

/* The parameters that the name has no place for follow it, as in "sort (n=1, m=2)". */
static const char *name_for(const variant_builder *m, size_t index)
{
    const variant_options *given = m->given;
    const char *pattern =
        index < given->names.count ? given->names.items[index] : given->commands.items[index];
    const char *name = filled(m, pattern, false), **parameters = m->parameters.items;
    size_t size = strlen(name) + 2, added = 0;
    for (size_t i = 0; i < m->parameters.count; i++)
        size += strlen(parameters[i]) + 2;
    char *longer = hwt_arena_array(m->arena, size, 1);
    if (!longer)
        return name;
    hwt_copy(longer, size, name);
    for (size_t i = 0; i < m->parameters.count; i += 2)
        if (!has_placeholder(pattern, parameters[i]))
            hwt_append(longer, size, "%s%s=%s", added++ ? ", " : " (", parameters[i],
                       parameters[i + 1]);
    hwt_append(longer, size, "%s", added ? ")" : "");
    return longer;
}

static int add_variant(const variant_builder *m, variants *all, size_t index, hwtally_error *err)
{
    const variant_options *given = m->given;
    variant *c = &all->items[all->count];
    c->name = unique_name(m, all, name_for(m, index));
    /* One command is compared across the scans; several, with each other at each combination. */
    c->baseline = given->commands.count == 1 ? 0 : all->count - index;
    c->parameters = m->parameters;
    all->count++;
    int code = make_program(m, &c->program, given->commands.items[index], given->shell, err);
    c->program.input_path = given->input_path ? filled(m, given->input_path, false) : "/dev/null";
    if (given->output)
        set_output(&c->program, filled(m, given->output, false));
    /* The helpers are not measured, so they always get a shell. */
    if (!code)
        code = make_program(m, &c->setup, pick(&given->setups, index), true, err);
    if (!code)
        code = make_program(m, &c->prepare, pick(&given->prepares, index), true, err);
    return code ? code : make_program(m, &c->cleanup, pick(&given->cleanups, index), true, err);
}

static int check_counts(const variant_options *given, size_t count, hwtally_error *err)
{
    if (count < 2)
        return fail_usage(err, "put each in quotes: hwtally compare './old args' './new args'",
                          "compare takes two or more commands, or one with --scan or --git");
    if (count > MOST_VARIANTS)
        return fail_too_many(err);
    if (given->names.count > given->commands.count)
        return fail_usage(err, "give each command one --name at most",
                          "there are more names than commands");
    const hwt_strings *lists[] = {&given->setups, &given->prepares, &given->cleanups};
    for (size_t i = 0; i < HWT_LENGTH(lists); i++)
        if (lists[i]->count > 1 && lists[i]->count != given->commands.count)
            return fail_usage(
                err, "give it once for all, or once for each",
                "--setup, --prepare or --cleanup is given %zu times, for %zu commands",
                lists[i]->count, given->commands.count);
    return HWTALLY_OK;
}

static bool is_scan_used(const variant_options *given, const char *name)
{
    const char *input = given->input_path, *output = given->output;
    const hwt_strings lists[] = {given->commands,
                                 given->setups,
                                 given->prepares,
                                 {&input, input != NULL},
                                 {&output, output != NULL}};
    for (size_t list = 0; list < HWT_LENGTH(lists); list++)
        for (size_t i = 0; i < lists[list].count; i++)
            if (has_placeholder(lists[list].items[i], name))
                return true;
    return false;
}

static int parse_scans(variant_builder *m, hwtally_error *err)
{
    const hwt_strings *texts = &m->given->scans;
    if (texts->count > MOST_SCANS)
        return hwt_fail(err, HWTALLY_ERR_LIMIT, "write the fixed values into the command",
                        "--scan is given more than %d times", MOST_SCANS);
    m->combination_count = 1;
    for (scan *s = m->scans; s < m->scans + texts->count; s++) {
        int code = parse_scan(s, texts->items[s - m->scans], m->arena, err);
        if (code)
            return code;
        for (const scan *earlier = m->scans; earlier < s; earlier++)
            if (strcmp(earlier->name, s->name) == 0)
                return fail_usage(err, "list all its values in one --scan, or rename one",
                                  "two scans are named %.100s", s->name);
        if ((m->combination_count *= s->values.count) > MOST_VARIANTS)
            return fail_too_many(err);
    }
    return HWTALLY_OK;
}

/* The last scan's value changes fastest, as in nested loops. */
static void choose_combination(variant_builder *m, size_t index)
{
    size_t period = m->combination_count;
    m->parameters = (hwt_strings){0};
    for (const scan *s = m->scans; s < m->scans + m->given->scans.count; s++) {
        period /= s->values.count;
        hwt_strings_add(m->arena, &m->parameters, s->name);
        hwt_strings_add(m->arena, &m->parameters,
                        s->values.items[index / period % s->values.count]);
    }
}

int variants_make(variants *all, const variant_options *given, hwt_arena *arena, hwtally_error *err)
{
    variant_builder m = {.given = given, .arena = arena};
    int code = parse_scans(&m, err);
    size_t count = m.combination_count * given->commands.count;
    if (!code)
        code = check_counts(given, count, err);
    for (size_t i = 0; i < given->scans.count && !code; i++)
        if (!is_scan_used(given, m.scans[i].name))
            code = fail_usage(err, SCAN_EXAMPLE, "no command has {%.100s} in it", m.scans[i].name);
    if (code)
        return code;
    all->items = hwt_arena_array(arena, count, sizeof *all->items);
    for (size_t combination = 0; combination < m.combination_count; combination++) {
        choose_combination(&m, combination);
        for (size_t i = 0; i < given->commands.count && !code && !arena->failed; i++)
            code = add_variant(&m, all, i, err);
    }
    return code || !arena->failed ? code : hwt_fail_no_memory(err);
}

size_t variants_per_baseline(const variants *all)
{
    size_t count = 0;
    while (count < all->count && all->items[count].baseline == 0)
        count++;
    return count;
}
