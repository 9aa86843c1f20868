#include "formats/view_json.h"

#include "base/json.h"
#include "base/text.h"
#include "formats/full_table.h"
#include "profile/builder.h"
#include "results/compare.h"
#include "views/changes.h"
#include "views/gate.h"
#include "views/hot_source.h"
#include "views/plots.h"
#include "views/ranking.h"
#include "views/results.h"
#include "views/short_names.h"

#include <math.h>
#include <string.h>

typedef struct view_writer {
    hwt_json json;
    bool has_source;
} view_writer;

static const char *const style_names[] = {
    [HWT_PLAIN] = "",       [HWT_BOLD] = "strong",    [HWT_DIM] = "dim", [HWT_RED] = "worse",
    [HWT_GREEN] = "better", [HWT_YELLOW] = "caution", [HWT_BLUE] = "",   [HWT_MAGENTA] = ""};

static const char *const kind_names[] = {
    [HWT_CELL_TEXT] = "text",     [HWT_CELL_NAME] = "name",         [HWT_CELL_VERDICT] = "verdict",
    [HWT_CELL_NUMBER] = "number", [HWT_CELL_INTERVAL] = "interval", [HWT_CELL_VALUE] = "value",
    [HWT_CELL_SHARE] = "share"};

static void write_lines(hwt_json *json, const hwt_section *section)
{
    static const char *const roles[] = {
        [HWT_LINE_HEADING] = "heading", [HWT_LINE_INTRO] = "intro", [HWT_LINE_NOTE] = "note"};
    hwt_json_open(json, "lines", '[');
    for (size_t i = 0; i < section->line_count; i++) {
        const hwt_line *line = &section->lines[i];
        hwt_json_open(json, NULL, '{');
        hwt_json_string(json, "role", roles[line->role]);
        hwt_json_string(json, "style", style_names[line->style]);
        hwt_json_string(json, "label", line->label);
        hwt_json_string(json, "text", line->text);
        hwt_json_string(json, "facts", line->facts);
        hwt_json_close(json, '}');
    }
    hwt_json_close(json, ']');
}

/* An array, since keys would be most of a large page. */
static void write_cell(hwt_json *json, hwt_cell cell)
{
    hwt_json_open(json, NULL, '[');
    hwt_json_string(json, NULL, cell.text);
    hwt_json_string(json, NULL, kind_names[cell.kind]);
    hwt_json_string(json, NULL, style_names[cell.style]);
    bool has_status = (cell.kind == HWT_CELL_VALUE || cell.kind == HWT_CELL_VERDICT) &&
                      cell.status != HWTALLY_EXACT;
    if (cell.kind >= HWT_CELL_VALUE || has_status)
        hwt_json_double(json, NULL, cell.value);
    if (has_status)
        hwt_json_string(json, NULL, hwtally_status_name(cell.status));
    hwt_json_close(json, ']');
}

static void write_change(hwt_json *json, const char *key, const profile_change *change)
{
    hwt_json_open(json, key, '[');
    hwt_json_double(json, NULL,
                    (change->verdict == CHANGE_GREW) - (change->verdict == CHANGE_SHRANK));
    hwt_json_double(json, NULL, change->error);
    hwt_json_close(json, ']');
}

static void write_short_name(hwt_json *json, const char *label)
{
    enum { WIDTH = 28 };
    char name[1024];
    collapse_arguments(name, sizeof name, label, WIDTH);
    char *clone = strlen(name) > WIDTH ? strstr(name, " [clone ") : NULL;
    if (clone)
        *clone = '\0';
    if (strcmp(name, label) != 0)
        hwt_json_string(json, "short", name);
}

static void write_row(hwt_json *json, const char *key, const hwt_section *section,
                      const full_table *full, const hwt_row *row)
{
    const change_row *changes = section->sides && section->sides->count > 1 ? row->source : NULL;
    hwt_json_open(json, key, '{');
    if (row->id != SIZE_MAX)
        hwt_json_u64(json, "id", row->id);
    if (section->sides)
        write_short_name(json, full_cell(row, full->columns[0].index).text);
    if (changes) {
        write_change(json, "self", &changes->self);
        write_change(json, "total", &changes->total);
    }
    hwt_json_open(json, "cells", '[');
    for (size_t i = 0; i < full->column_count; i++)
        write_cell(json, full_cell(row, full->columns[i].index));
    hwt_json_close(json, ']');
    hwt_json_close(json, '}');
}

static void write_table(hwt_json *json, const hwt_section *section, const full_table *full)
{
    const hwt_table *table = &section->table;
    hwt_json_open(json, "columns", '[');
    for (size_t i = 0; i < full->column_count; i++) {
        hwt_json_open(json, NULL, '{');
        hwt_json_string(json, "title", full_cell(table->rows, full->columns[i].index).text);
        hwt_json_bool(json, "isLeft", !full->columns[i].is_right_aligned);
        hwt_json_close(json, '}');
    }
    hwt_json_close(json, ']');
    hwt_json_open(json, "rows", '[');
    for (size_t i = 1; full->column_count && i + table->has_total < table->count; i++)
        if (has_full_text(&table->rows[i]))
            write_row(json, NULL, section, full, &table->rows[i]);
    hwt_json_close(json, ']');
    if (full->column_count && table->has_total)
        write_row(json, "total", section, full, &table->rows[table->count - 1]);
}

/* Frames that differ only in their instruction become one, whose index goes into merged. */
static void write_frames(hwt_json *json, const struct profile_side *side, profile_builder *b,
                         uint32_t *merged)
{
    const hwt_profile *p = side->measurement->profile;
    hwt_json_open(json, "frames", '[');
    for (uint32_t i = 0; i < p->frame_count && !b->arena->failed; i++) {
        frame_info frame = describe_frame(p, i);
        size_t function = p->frames[i].function, known = b->profile.frame_count;
        merged[i] = builder_frame(b, frame);
        if (merged[i] < known)
            continue;
        hwt_json_open(json, NULL, '[');
        hwt_json_u64(json, NULL, side->id_of_function ? side->id_of_function[function] : function);
        hwt_json_string(json, NULL, frame.file);
        hwt_json_u64(json, NULL, frame.line);
        hwt_json_bool(json, NULL, frame.is_inlined);
        hwt_json_close(json, ']');
    }
    hwt_json_close(json, ']');
}

/* Stacks that become equal are added up, and so are their terms of the sum of squares in sum_of. */
static void write_stacks(hwt_json *json, const hwt_measurement *m, profile_builder *b,
                         const uint32_t *merged)
{
    const hwt_profile *p = m->profile;
    struct {
        double value, squares, waiting;
    } *sums = hwt_arena_array(b->arena, p->stack_count + 1, sizeof *sums);
    for (size_t i = 0; i < p->stack_count && !b->arena->failed; i++) {
        const profile_stack *stack = &p->stacks[i];
        profile_weight w = stack->weights[m->profile_event];
        uint32_t frames[MAX_STACK_DEPTH];
        for (size_t depth = 0; depth < stack->depth; depth++)
            frames[depth] = merged[stack->frames[depth]];
        uint32_t at = builder_stack(b, stack->thread, frames, stack->depth);
        if (b->arena->failed)
            break;
        sums[at].value += (double)w.value;
        sums[at].waiting += (double)w.waiting;
        sums[at].squares += squares_of(&p->events[m->profile_event], w);
    }
    hwt_json_open(json, "stacks", '[');
    for (size_t i = 0; i < b->profile.stack_count && !b->arena->failed; i++) {
        const profile_stack *stack = &b->profile.stacks[i];
        hwt_json_open(json, NULL, '[');
        hwt_json_u64(json, NULL, stack->thread);
        hwt_json_double(json, NULL, sums[i].value);
        hwt_json_double(json, NULL, sums[i].squares);
        hwt_json_double(json, NULL, sums[i].waiting);
        for (size_t depth = stack->depth; depth-- > 0;)
            hwt_json_u64(json, NULL, stack->frames[depth]);
        hwt_json_close(json, ']');
    }
    hwt_json_close(json, ']');
}

/* Of a profile the page gets only what it draws. */
static void write_side(hwt_json *json, const struct profile_side *side, hwt_arena *arena)
{
    const hwt_profile *p = side->measurement->profile;
    profile_builder b = builder_start(arena, 1);
    b.drops_offsets = true;
    uint32_t *merged = hwt_arena_array(arena, p->frame_count + 1, sizeof *merged);
    hwt_json_open(json, NULL, '{');
    hwt_json_bool(json, "hasEveryEvent", side->sum.has_every_event);
    hwt_json_u64(json, "stackSamples", side->sum.stack_samples);
    hwt_json_open(json, "threads", '[');
    for (size_t i = 0; i < p->thread_count; i++) {
        hwt_json_open(json, NULL, '{');
        hwt_json_string(json, "name", p->threads[i].name);
        hwt_json_u64(json, "id", p->threads[i].id);
        hwt_json_close(json, '}');
    }
    hwt_json_close(json, ']');
    write_frames(json, side, &b, merged);
    write_stacks(json, side->measurement, &b, merged);
    hwt_json_close(json, '}');
    builder_free(&b);
}

/* The sources of a merged measurement, which are its parts, are files and not text. */
static void drop_source_column(const hwt_section *section, full_table *full)
{
    size_t kept = 0;
    for (size_t i = 0; i < full->column_count; i++)
        if (strcmp(full_cell(section->table.rows, full->columns[i].index).text, "source") != 0 ||
            strcmp(section->kind, "part") == 0)
            full->columns[kept++] = full->columns[i];
    full->column_count = kept;
}

static void write_section(hwt_view *view, const hwt_section *section)
{
    view_writer *writer = view->context;
    hwt_json *json = &writer->json;
    full_table full = full_table_of(&section->table);
    if (!writer->has_source)
        drop_source_column(section, &full);
    hwt_json_open_one_line(json, NULL, '{');
    hwt_json_string(json, "kind", section->kind);
    hwt_json_u64(json, "id", section->id);
    write_lines(json, section);
    write_table(json, section, &full);
    hwt_json_open(json, "sides", '[');
    for (size_t i = 0; section->sides && full.column_count && i < section->sides->count; i++)
        write_side(json, &section->sides->items[i], &full.arena);
    hwt_json_close(json, ']');
    hwt_json_close(json, '}');
    view->has_failed |= full.arena.failed;
    hwt_arena_free(&full.arena);
}

/* What the page adds to each measurement of the results. */
static void write_subjects(hwt_json *json, const hwt_results *results, hwt_arena *arena)
{
    hwt_json_open(json, "subjects", '[');
    for (size_t i = 0, commands = 0; i < results->measurements.count; i++) {
        const hwt_measurement *m = &results->measurements.items[i];
        const char *per = "";
        char letter[24] = "";
        if (m->kind == HWT_COMMAND)
            write_letter(letter, sizeof letter, commands++);
        hwt_json_open_one_line(json, NULL, '{');
        hwt_json_string(json, "fullName", hwt_full_name(arena, m));
        hwt_json_string(json, "letter", letter);
        hwt_json_optional(json, "flag", m->is_too_short ? "too short" : hwt_why_incomparable(m));
        hwt_json_double(json, "work", m->kind == HWT_BENCHMARK ? hwt_work_of(m, &per) : 1);
        hwt_json_string(json, "per", per);
        hwt_json_close(json, '}');
    }
    hwt_json_close(json, ']');
}

static void write_figure(hwt_json *json, const char *name, hwt_estimate figure)
{
    hwt_json_open(json, NULL, '[');
    hwt_json_string(json, NULL, name);
    hwt_json_double(json, NULL, figure.value);
    hwt_json_double(json, NULL, figure.low);
    hwt_json_double(json, NULL, figure.high);
    hwt_json_close(json, ']');
}

/* A measurement that failed has no figures, and so leaves a gap in its line. */
static void write_point(hwt_json *json, const plot_point *point, const hwt_measurement *m)
{
    bool is_sound = !hwt_why_incomparable(m);
    hwt_json_open(json, NULL, '{');
    hwt_json_u64(json, "id", point->measurement);
    hwt_json_double(json, "x", point->x);
    hwt_json_string(json, "text", point->text);
    hwt_json_open(json, "figures", '[');
    for (size_t i = 0; is_sound && i < m->event_count; i++)
        write_figure(json, m->events[i].name, hwt_typical_value(m, &m->events[i]));
    for (size_t i = 0; is_sound && i < m->asked_metric_count; i++)
        write_figure(json, m->metrics[i].name, (hwt_estimate){m->metrics[i].value, NAN, NAN});
    hwt_json_close(json, ']');
    hwt_json_close(json, '}');
}

static void write_curves(hwt_json *json, const hwt_results *results, hwt_arena *arena)
{
    plot_lines lines = find_plot_lines(results, arena);
    hwt_json_open(json, "curves", '[');
    for (size_t i = 0; i < lines.count; i++) {
        const plot_line *line = &lines.items[i];
        hwt_json_open_one_line(json, NULL, '{');
        hwt_json_u64(json, "plot", line->plot);
        hwt_json_string(json, "axis", line->axis);
        hwt_json_string(json, "title", line->title);
        hwt_json_string(json, "label", line->label);
        hwt_json_open(json, "points", '[');
        for (const plot_point *point = line->points; point < line->points + line->count; point++)
            write_point(json, point, &results->measurements.items[point->measurement]);
        hwt_json_close(json, ']');
        hwt_json_close(json, '}');
    }
    hwt_json_close(json, ']');
}

static void write_source_file(hwt_json *json, const hot_file *file)
{
    hwt_json_open_one_line(json, NULL, '{');
    hwt_json_string(json, "path", file->path);
    hwt_json_optional(json, "problem", file->problem);
    hwt_json_open(json, "lines", '[');
    for (size_t i = 0; !file->problem && i < file->text.count; i++) {
        char text[LONGEST_KEPT_LINE + 1];
        if (!file->is_kept[i])
            continue;
        hwt_copy(text, sizeof text, file->text.lines[i]);
        hwt_json_open(json, NULL, '[');
        hwt_json_u64(json, NULL, i + 1);
        hwt_json_string(json, NULL, text);
        hwt_json_close(json, ']');
    }
    hwt_json_close(json, ']');
    hwt_json_close(json, '}');
}

static void write_sources(hwt_json *json, const hwt_results *results, hwt_arena *arena)
{
    hot_files files = read_hot_source(results, arena);
    hwt_json_open(json, "sources", '[');
    for (size_t i = 0; i < files.count; i++)
        write_source_file(json, &files.items[i]);
    hwt_json_close(json, ']');
}

void write_view_as_json(const export_job *job)
{
    view_writer writer = {{.out = job->out}, !job->shown || !job->shown->no_source};
    hwt_json *json = &writer.json;
    hwt_view view = {.draw = write_section, .context = &writer, .is_complete = true};
    hwt_json_open(json, NULL, '{');
    hwt_json_bool(json, "isDiff", hwt_is_diff(job->results));
    hwt_json_bool(json, "hasCode", notes_have_code(job->results));
    write_subjects(json, job->results, job->scratch);
    write_curves(json, job->results, job->scratch);
    if (writer.has_source && !hwt_is_diff(job->results))
        write_sources(json, job->results, job->scratch);
    hwt_json_open(json, "sections", '[');
    view_outcome(&view, job->results);
    view_rankings(&view, job->results);
    view_results(&view, job->results, job->shown);
    hwt_json_close(json, ']');
    hwt_json_close(json, '}');
    job->scratch->failed |= view.has_failed;
}
