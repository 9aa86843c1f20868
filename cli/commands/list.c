/* hwtally list: the events and metrics that there are. */
#include "commands/commands.h"
#include "formats/exports.h"
#include "measure/availability.h"
#include "metrics/recipes.h"
#include "support/files.h"
#include "text/notes.h"
#include "text/table.h"

#include <fnmatch.h>
#include <string.h>

typedef struct listing {
    availability availability;
    const char *pattern; /* or NULL */
    const hwtally_event **events;
    usability *uses; /* by matching event */
    size_t event_count;
} listing;

static bool matches(const listing *l, const char *text)
{
    if (!l->pattern || !text)
        return !l->pattern;
    return strpbrk(l->pattern, "*?[") ? fnmatch(l->pattern, text, FNM_CASEFOLD) == 0
                                      : hwt_contains_fold(text, l->pattern);
}

static bool matches_portable(const listing *l, const portable_entry *entry)
{
    const hwt_portable *p = entry->portable;
    return matches(l, p->name) || matches(l, p->spellings[0]) || matches(l, p->spellings[1]) ||
           matches(l, entry->native) || matches(l, p->description);
}

static int select_events(listing *l, hwtally_error *err)
{
    size_t count = hwtally_catalog_count(l->availability.catalog);
    l->events = hwt_arena_array(&l->availability.arena, count, sizeof(const hwtally_event *));
    l->uses = hwt_arena_array(&l->availability.arena, count, sizeof *l->uses);
    for (size_t i = 0; i < count && !l->availability.arena.failed; i++) {
        const hwtally_event *event = hwtally_catalog_event(l->availability.catalog, i);
        if (!matches(l, event->name) && !matches(l, event->alias) &&
            !matches(l, event->description))
            continue;
        l->events[l->event_count] = event;
        l->uses[l->event_count++] = availability_native(&l->availability, event);
    }
    return l->availability.arena.failed ? hwt_fail_no_memory(err) : HWTALLY_OK;
}

static void write_event(hwt_json *json, const hwtally_event *event, usability use)
{
    hwt_json_open_one_line(json, NULL, '{');
    hwt_json_string(json, "name", event->name);
    if (event->has_number)
        hwt_json_u64(json, "number", event->number);
    else
        hwt_json_literal(json, "number", "null");
    if (event->umask)
        hwt_json_u64(json, "umask", event->umask);
    hwt_json_bits(json, "counters", event->counters);
    hwt_json_bool(json, "fixed", event->is_fixed);
    hwt_json_string(json, "description", event->description);
    hwt_json_optional(json, "alias", event->alias);
    hwt_json_optional(json, "fallback", event->fallback);
    hwt_json_optional(json, "errata", event->errata);
    write_usability(json, use);
    hwt_json_close(json, '}');
}

static void write_listing(const void *data, FILE *out)
{
    const listing *l = data;
    const hwtally_database *database = hwtally_catalog_database(l->availability.catalog);
    hwt_json json = {.out = out};
    hwt_json_open(&json, NULL, '{');
    hwt_json_open(&json, "database", '{');
    hwt_json_string(&json, "name", database ? database->name : NULL);
    hwt_json_string(&json, "marketing_name", database ? database->marketing_name : NULL);
    if (database) {
        hwt_json_string(&json, "architecture", database->architecture);
        hwt_json_string(&json, "path", database->path);
        hwt_json_bits(&json, "fixed_counters", database->fixed_counters);
        hwt_json_bits(&json, "configurable_counters", database->configurable_counters);
    } else {
        hwt_json_string(&json, "reason", l->availability.no_catalog.cause);
        hwt_json_string(&json, "remedy", l->availability.no_catalog.remedy);
    }
    hwt_json_close(&json, '}');
    hwt_json_open(&json, "portable", '[');
    for (size_t i = 0; i < HWT_LENGTH(l->availability.portables); i++)
        if (matches_portable(l, &l->availability.portables[i]))
            write_portable_entry(&json, &l->availability.portables[i]);
    hwt_json_close(&json, ']');
    hwt_json_open(&json, "events", '[');
    for (size_t i = 0; i < l->event_count; i++)
        write_event(&json, l->events[i], l->uses[i]);
    hwt_json_close(&json, ']');
    hwt_json_close(&json, '}');
}

static hwt_style style_of(usability use)
{
    return !use.code ? HWT_GREEN : use.code == HWTALLY_ERR_PERMISSION ? HWT_YELLOW : HWT_DIM;
}

static void note_unusable(hwt_notes *notes, const char *name, usability use)
{
    hwt_notes_add(notes, &(hwt_tally){.name = name, .reason = use.reason, .remedy = use.remedy});
}

static bool print_section(const hwt_terminal *term, const char *title, hwt_table *table)
{
    if (table->count == 0)
        return false;
    hwt_put(term, HWT_BOLD, title);
    putc('\n', term->out);
    hwt_table_print(table, term);
    putc('\n', term->out);
    return true;
}

static bool print_portables(const listing *l, const hwt_terminal *term, hwt_notes *notes)
{
    hwt_table table = {.layout = "lll"};
    for (size_t i = 0; i < HWT_LENGTH(l->availability.portables); i++) {
        const portable_entry *entry = &l->availability.portables[i];
        if (!matches_portable(l, entry))
            continue;
        hwt_table_row(&table);
        hwt_table_cell(&table, entry->use.code ? HWT_DIM : HWT_PLAIN, "%s", entry->portable->name);
        hwt_table_cell(&table, style_of(entry->use), "%s", usability_word(entry->use));
        hwt_table_cell(&table, HWT_PLAIN, "%s",
                       entry->native     ? entry->native
                       : entry->use.code ? ""
                                         : "from the system");
        note_unusable(notes, entry->portable->name, entry->use);
        if (!l->pattern)
            continue;
        hwt_table_row(&table);
        hwt_table_skip(&table, 2);
        hwt_table_cell(&table, HWT_DIM, "%s", entry->portable->description);
    }
    return print_section(term, "Portable names: whether each is usable, and what it counts",
                         &table);
}

static bool print_metrics(const listing *l, const hwt_terminal *term)
{
    hwt_table table = {.layout = "lll"};
    const hwt_recipe *recipe;
    for (size_t i = 0; (recipe = hwt_recipe_at(i)); i++) {
        const hwt_metric_label *label = hwt_metric_label_of(recipe->name);
        bool is_repeat = i > 0 && strcmp(hwt_recipe_at(i - 1)->name, recipe->name) == 0;
        if (is_repeat || !(matches(l, recipe->name) || matches(l, recipe->group)))
            continue;
        hwt_table_row(&table);
        hwt_table_cell(&table, HWT_PLAIN, "%s", recipe->name);
        hwt_table_cell(&table, HWT_PLAIN, "%s", recipe->group ? recipe->group : "");
        hwt_table_cell(&table, HWT_DIM, "%s%s", label && *label->unit ? "% " : "",
                       label ? label->description : HWT_TOPDOWN_SHARES);
    }
    return print_section(term, "Metrics for -M, and their groups", &table);
}

static void print_event(const hwt_terminal *term, const hwtally_event *event, usability use)
{
    char facts[256] = "", counters[96];
    hwt_format_counters(counters, sizeof counters, event->counters);
    /* Another PMU's number is no raw code of the core. */
    if (event->has_number && event->origin != HWTALLY_ORIGIN_KERNEL && !strchr(event->name, '/'))
        hwt_append(facts, sizeof facts, "  r%llx",
                   (unsigned long long)(event->number | event->umask << 8));
    if (event->counters)
        hwt_append(facts, sizeof facts, "  %s %s",
                   event->is_fixed           ? "fixed counter"
                   : strpbrk(counters, "-,") ? "counters"
                                             : "counter",
                   counters);
    fputs("  ", term->out);
    hwt_put(term, style_of(use), usability_word(use));
    fprintf(term->out, "%*s", 6 - (int)strlen(usability_word(use)), "");
    hwt_put(term, use.code ? HWT_DIM : HWT_BOLD, event->name);
    if (8 + hwt_text_width(event->name) + strlen(facts) > HWT_TERMINAL_WIDTH && *facts)
        fputs("\n        ", term->out);
    hwt_put(term, HWT_DIM, facts);
    putc('\n', term->out);
    if (event->description && *event->description)
        hwt_paragraph(term, HWT_PLAIN, "          ", "%s", event->description);
    if (event->alias && event->origin == HWTALLY_ORIGIN_DATABASE)
        hwt_paragraph(term, HWT_DIM, "          alias: ", "%s", event->alias);
    if (event->errata)
        hwt_paragraph(term, HWT_YELLOW, "          errata: ", "%s", event->errata);
}

static void print_listing(const listing *l)
{
    hwt_terminal term = hwt_terminal_on(stdout);
    hwt_notes notes = {0};
    bool has_any = print_portables(l, &term, &notes);
    has_any |= print_metrics(l, &term);
    if (l->event_count > 0) {
        const hwtally_database *database = hwtally_catalog_database(l->availability.catalog);
        hwt_paragraph(&term, HWT_BOLD, "Native events", " of %s (%s)", database->marketing_name,
                      database->name);
    }
    for (size_t i = 0; i < l->event_count; i++) {
        print_event(&term, l->events[i], l->uses[i]);
        note_unusable(&notes, l->events[i]->name, l->uses[i]);
    }
    fputs(l->event_count ? "\n" : "", stdout);
    if (!l->availability.catalog)
        note_unusable(
            &notes, "native events",
            (usability){0, l->availability.no_catalog.cause, l->availability.no_catalog.remedy});
    if (!has_any && l->event_count == 0)
        hwt_paragraph(&term, HWT_PLAIN, "", "Nothing matches '%s'.", l->pattern);
    hwt_notes_print(&notes, &term);
}

static int list_events(listing *l, const settings *given, hwtally_error *err)
{
    if (given->line.operand_count > 1)
        return fail_usage(err, "put the pattern in quotes, so that the shell leaves it alone",
                          "list takes one pattern, but was given %zu", given->line.operand_count);
    int code = exports_check(&given->exports, NULL, err);
    if (!code)
        code = availability_open(&l->availability, given->request.database_path, err);
    if (!code)
        code = select_events(l, err);
    if (!code && !is_standard_output(given->exports.json_path))
        print_listing(l);
    return code ? code : file_save(given->exports.json_path, write_listing, l, err);
}

/* In `list --json cache`, cache is more likely a pattern than a file. */
static int check_json_is_no_pattern(const settings *given, hwtally_error *err)
{
    const char *path = given->exports.json_path;
    if (given->line.operand_count > 0 || !path || strcmp(path, "-") == 0 || strpbrk(path, "./"))
        return HWTALLY_OK;
    return fail_usage(err, "put a pattern before --json; name a file with ./ or .json",
                      "'%.200s' could be a pattern or a file", path);
}

static int run_list(settings *given)
{
    listing l = {.pattern = given->line.operands[0]};
    hwtally_error err;
    int code = check_json_is_no_pattern(given, &err);
    if (!code)
        code = list_events(&l, given, &err);
    availability_close(&l.availability);
    return code ? complain(&err) : 0;
}

static const option_spec options[] = {DATABASE_OPTION, BARE_JSON_OPTION};

const command list_command = {
    .name = "list",
    .summary = "Show the events and metrics, and which are usable here",
    .usages = {"[PATTERN] [options]"},
    .about = "Lists the portable names with the native event behind each, then the metrics and the "
             "chip's own events. Each is marked yes, sudo or no, for whether it can be counted "
             "here. PATTERN is part of a name or a description, or a glob; case does not matter.",
    .exit_status = "0, or 125 if hwtally fails.",
    .options = options,
    .option_count = HWT_LENGTH(options),
    .examples = {{"Events about caches", "hwtally list cache"},
                 {"Another Mac's events, on any system", "hwtally list --db as4.plist 'INST_*'"}},
    .operands = OPERANDS_PATTERN,
    .run = run_list,
};
