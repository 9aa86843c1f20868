#include "views/plots.h"

#include "base/text.h"
#include "profile/intern.h"
#include "results/compare.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Of one measurement. Each number costs a copy of its name, and a file may hold any name. */
enum { MOST_NUMBERS = 16 };

typedef struct line_finder {
    const hwt_results *results;
    hwt_arena *arena;
    plot_lines lines;
    interner line_keys, plot_keys;
    interner candidates, combinations;
    const char **baselines; /* by candidate */
    size_t *command_counts; /* by combination of a scan's values */
} line_finder;

/* A command of a scan, which its regions or benchmarks follow in the results. */
typedef struct owner {
    const hwt_measurement *command;
    size_t place; /* among the commands that were given */
} owner;

static const char *joined(hwt_arena *arena, const char *a, const char *b, const char *c)
{
    size_t size = strlen(a) + strlen(b) + strlen(c) + 1;
    char *text = hwt_arena_array(arena, size, 1);
    if (text)
        hwt_format(text, size, "%s%s%s", a, b, c);
    return text ? text : "";
}

static const char *part_of(hwt_arena *arena, const char *start, const char *end)
{
    const char *text = hwt_arena_copy_part(arena, start, (size_t)(end - start));
    return text ? text : "";
}

/* NaN unless the whole text is a number. */
static double number_in(const char *text)
{
    double size;
    const char *end = hwt_parse_double(text + (*text == '-'), &size);
    return !end || *end || !isfinite(size) ? NAN : *text == '-' ? -size : size;
}

/* The line's plot and points are not yet set. */
static void add_point(line_finder *f, plot_line line, const char *key, uint64_t place,
                      plot_point point)
{
    const hwt_measurement *m = &f->results->measurements.items[point.measurement];
    const char *unit;
    hwt_work_of(m, &unit);
    line.plot = intern_names(&f->plot_keys, f->arena, line.axis, line.title,
                             m->kind == HWT_BENCHMARK ? unit : "", m->kind);
    size_t index = intern_names(&f->line_keys, f->arena, key, m->is_old ? "old" : "", NULL,
                                place << 32 | line.plot);
    plot_line *lines = index == f->lines.count
                           ? hwt_arena_grow(f->arena, f->lines.items, index, sizeof line)
                           : f->lines.items;
    if (f->arena->failed)
        return;
    f->lines.items = lines;
    if (index == f->lines.count)
        lines[f->lines.count++] = line;
    plot_line *own = &lines[index];
    plot_point *points = hwt_arena_grow(f->arena, own->points, own->count, sizeof point);
    if (!points)
        return;
    own->points = points;
    points[own->count++] = point;
}

/* The scans' values, but for the one at index `left_out`, as one text. */
static const char *combination(hwt_arena *arena, const hwt_strings *parameters, size_t left_out)
{
    const char *text = "";
    for (size_t i = 1; i < parameters->count && i / 2 < MOST_NUMBERS; i += 2)
        text = joined(arena, text, "\n", i == left_out ? "" : parameters->items[i]);
    return text;
}

/* At each combination the commands come in the order in which they were given. */
static owner owner_from(line_finder *f, const hwt_measurement *command)
{
    size_t index =
        intern_names(&f->combinations, f->arena, combination(f->arena, &command->parameters, 0),
                     NULL, NULL, command->is_old);
    return (owner){command, f->arena->failed ? 0 : f->command_counts[index]++};
}

static void add_scan_points(line_finder *f, size_t id, owner from, const char *own_name)
{
    const hwt_strings *parameters = &from.command->parameters;
    for (size_t i = 1; i < parameters->count && i / 2 < MOST_NUMBERS; i += 2) {
        plot_point point = {id, from.command->name, parameters->items[i],
                            number_in(parameters->items[i])};
        if (!isnan(point.x))
            add_point(f, (plot_line){.axis = parameters->items[i - 1], .title = own_name},
                      combination(f->arena, parameters, i), from.place, point);
    }
}

/* A variant goes in its baseline's plot, if their names end alike from the parameter on. */
static const char *family_start(line_finder *f, const char *name, const char *from)
{
    size_t candidate = intern_find(&f->candidates, name, strlen(name)), length = strlen(from);
    const char *baseline = candidate == HWT_ABSENT ? "" : f->baselines[candidate];
    const char *end = strlen(baseline) > length ? baseline + strlen(baseline) - length : "";
    return strcmp(end, from) == 0 ? part_of(f->arena, baseline, end)
                                  : part_of(f->arena, name, from);
}

/* Each part after a slash may be a number, as in "sum/1000" or "copy/8/threads:2". */
static void add_parameter_points(line_finder *f, size_t id, const char *name, const char *own_name)
{
    size_t unnamed = 0, found = 0;
    for (const char *slash = strchr(own_name, '/'); slash && found < MOST_NUMBERS;
         slash = strchr(slash + 1, '/')) {
        const char *start = slash + 1, *end = start + strcspn(start, "/");
        const char *colon = memchr(start, ':', (size_t)(end - start));
        const char *digits = colon ? colon + 1 : start, *text = part_of(f->arena, digits, end);
        plot_point point = {id, name, text, number_in(text)};
        if (isnan(point.x))
            continue;
        found++;
        char axis[32] = "parameter";
        if (!colon && ++unnamed > 1)
            hwt_append(axis, sizeof axis, " %zu", unnamed);
        const char *ending = joined(f->arena, part_of(f->arena, slash, digits), "*", end);
        plot_line line = {.axis = colon ? part_of(f->arena, start, colon)
                                        : joined(f->arena, axis, "", ""),
                          .title = joined(f->arena, family_start(f, own_name, slash), ending, ""),
                          .label = joined(f->arena, part_of(f->arena, name, slash), ending, "")};
        add_point(f, line, line.label, 0, point);
    }
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Gives back the name that was scanned, as in "gzip -{n}", from two that were made of it. */
static const char *scanned_name(hwt_arena *arena, const plot_line *line)
{
    const plot_point *first = line->points, *last = first + line->count - 1;
    const char *a = first->name, *b = last->name, *copied = a, *name = "";
    const char *place = joined(arena, "{", line->axis, "}");
    for (size_t found = 0; *a || *b;) {
        if (found < MOST_NUMBERS && starts_with(a, first->text) && starts_with(b, last->text) &&
            a[strlen(first->text)] == b[strlen(last->text)]) {
            name = joined(arena, name, part_of(arena, copied, a), place);
            copied = a += strlen(first->text);
            b += strlen(last->text);
            found++;
        } else if (*a++ != *b++) {
            return first->name;
        }
    }
    return joined(arena, name, copied, "");
}

static int by_x(const void *a, const void *b)
{
    double left = ((const plot_point *)a)->x, right = ((const plot_point *)b)->x;
    return (left > right) - (left < right);
}

static void finish_lines(line_finder *f)
{
    bool is_diff = hwt_is_diff(f->results);
    size_t kept = 0;
    for (size_t i = 0; i < f->lines.count && !f->arena->failed; i++) {
        plot_line line = f->lines.items[i];
        qsort(line.points, line.count, sizeof *line.points, by_x);
        if (line.points[0].x == line.points[line.count - 1].x)
            continue;
        bool is_old = f->results->measurements.items[line.points->measurement].is_old;
        line.label = joined(f->arena,
                            !is_diff ? ""
                            : is_old ? "old: "
                                     : "new: ",
                            line.label ? line.label : scanned_name(f->arena, &line), "");
        f->lines.items[kept++] = line;
    }
    f->lines.count = kept;
}

static void index_baselines(line_finder *f)
{
    for (size_t i = 0; i < f->results->comparison_count && !f->arena->failed; i++) {
        const hwt_comparison *c = &f->results->comparisons[i];
        size_t index = intern(&f->candidates, f->arena, c->candidate, strlen(c->candidate));
        if (index != HWT_ABSENT)
            f->baselines[index] = c->baseline;
    }
}

plot_lines find_plot_lines(const hwt_results *results, hwt_arena *arena)
{
    const hwt_measurements *all = &results->measurements;
    line_finder f = {.results = results,
                     .arena = arena,
                     .baselines = (const char **)hwt_arena_array(
                         arena, results->comparison_count + 1, sizeof(char *)),
                     .command_counts = hwt_arena_array(arena, all->count + 1, sizeof(size_t))};
    index_baselines(&f);
    owner owners[2] = {{0}}; /* by is_old */
    for (size_t id = 0; id < all->count && !arena->failed; id++) {
        const hwt_measurement *m = &all->items[id];
        owner *from = &owners[m->is_old];
        if (m->kind == HWT_COMMAND)
            *from = owner_from(&f, m);
        const char *name = hwt_full_name(arena, m);
        const char *prefix = from->command ? joined(arena, from->command->name, ": ", "") : "";
        if (!name || m->event_count == 0)
            continue;
        bool is_part = m->kind != HWT_COMMAND && *prefix && starts_with(name, prefix);
        const char *own_name = is_part ? name + strlen(prefix) : name;
        if (is_part || m->kind == HWT_COMMAND)
            add_scan_points(&f, id, *from, is_part ? own_name : "");
        if (m->kind == HWT_BENCHMARK)
            add_parameter_points(&f, id, name, own_name);
    }
    finish_lines(&f);
    interner *tables[] = {&f.line_keys, &f.plot_keys, &f.candidates, &f.combinations};
    for (size_t i = 0; i < HWT_LENGTH(tables); i++)
        interner_free(tables[i]);
    return f.lines;
}
