#include "profile/causes.h"

#include "profile/edit.h"
#include "profile/names.h"

#include <string.h>

/* A function or a line is listed if its change is at least this fraction of the largest one's. */
enum { MOST_CAUSES = 10, MOST_LINES = 10, LEAST_CAUSE = 50, LEAST_LINE = 20 };

typedef struct search {
    hwt_measurement *sides; /* the old and the new */
    const char *trees[2];
    double work; /* that both are now of */
    profile_changes changes;
    line_changes lines;
    const bool *has_changed_throughout; /* by row */
    source_reader *read_source;
    hwt_arena *arena;
} search;

/* A line of the user's own says more than one in the header that it calls. */
static bool keep_own_code(frame_info *frame)
{
    if (!frame->function) {
        frame->function = UNNAMED_CODE;
        frame->offset = NO_OFFSET;
    }
    return !frame->is_inlined ||
           !is_library_file(frame->function_file ? frame->function_file : frame->file);
}

static hwt_measurement own_code_of(explained_side side, uint64_t factor, hwt_arena *arena)
{
    profile_builder b = builder_start(arena, 1);
    b.drops_offsets = true;
    profile_copy(&b, 0, side.profile, &(copy_options){side.section, factor, keep_own_code});
    hwt_measurement copy = *side.profile;
    copy.profile = builder_finish(&b);
    copy.profile_event = 0;
    return copy;
}

static bool has_file(const hwt_profile *p, const char *path)
{
    for (size_t i = 0; i < p->frame_count; i++)
        if (hwt_same_text(p->frames[i].file, path))
            return true;
    return false;
}

static const char *name_of_file(const search *s, const char *path)
{
    return path ? hwt_arena_copy(s->arena, s->trees[1] && *path != '/' ? path : base_name(path))
                : NULL;
}

/* A file that both builds were made from no longer holds a line that is gone. */
static cause_line describe_line(const search *s, const line_change *line)
{
    const profile_frame *frame = frame_of_line(line);
    char room[HWT_PATH_SIZE];
    const char *path = path_in_tree(room, s->trees[line->new_frame != NULL], frame->file);
    bool has_source =
        line->new_frame || frame->source_hash || !has_file(s->sides[1].profile, frame->file);
    return (cause_line){
        .file = name_of_file(s, frame->file ? frame->file : ""),
        .source =
            has_source ? s->read_source(path, frame->line, frame->source_hash, s->arena) : NULL,
        .old = (double)line->change.old / s->work,
        .new = (double)line->change.new / s->work,
        .line = frame->line,
        .is_gone = !line->new_frame};
}

static void add_lines(const search *s, line_changes lines, size_t row, cause *c)
{
    uint64_t largest = 0;
    c->lines = hwt_arena_array(s->arena, MOST_LINES, sizeof *c->lines);
    for (size_t i = 0; c->lines && i < lines.count && c->line_count < MOST_LINES; i++) {
        const line_change *line = &lines.items[i];
        uint64_t size = size_of_change(&line->change);
        if (size == 0 || size < largest / LEAST_LINE)
            break;
        if (line->row != row || !frame_of_line(line)->line || !frame_of_line(line)->file)
            continue;
        largest = largest ? largest : size;
        c->lines[c->line_count++] = describe_line(s, line);
    }
}

/* By row. When a function is called more often, or less, three quarters of its lines change alike,
 * and they hold three quarters of its count. */
static bool *find_changed_throughout(search *s)
{
    size_t rows = s->changes.count;
    bool *found = hwt_arena_array(&s->changes.arena, rows, sizeof *found);
    struct {
        double lines, count;
    } *balance = hwt_arena_array(&s->changes.arena, rows, sizeof *balance);
    if (!found || !balance)
        return NULL;
    for (const line_change *line = s->lines.items; line < s->lines.items + s->lines.count; line++) {
        double vote = line->change.verdict == s->changes.rows[line->row].self.verdict ? 1 : -3;
        balance[line->row].lines += vote;
        balance[line->row].count += vote * ((double)line->change.old + (double)line->change.new);
    }
    for (size_t i = 0; i < rows; i++)
        found[i] = balance[i].lines >= 0 && balance[i].count >= 0 &&
                   size_of_change(&s->changes.rows[i].self) > 0;
    return found;
}

static bool is_library(const change_row *row)
{
    return is_library_module(row->module) || is_library_file(row->file);
}

/* Callers are sampled, so one is named only if it outweighs all the others together. */
static void add_caller(search *s, size_t row, cause *c)
{
    const profile_change *self = &s->changes.rows[row].self;
    line_charge *charges = hwt_arena_array(&s->changes.arena, s->changes.count, sizeof *charges);
    if (!charges)
        return;
    charges[row] = CHARGE_CALLER;
    line_changes calls = compare_lines(&s->changes, &s->sides[0], &s->sides[1], charges);
    uint64_t others = 0, size = calls.count ? size_of_change(&calls.items->change) : 0;
    for (size_t i = 1; i < calls.count; i++)
        others += size_of_change(&calls.items[i].change);
    if (size <= others || size < size_of_change(self) / 2 ||
        (calls.items->change.new > calls.items->change.old) != (self->new > self->old))
        return;
    c->caller = describe_line(s, calls.items);
    c->caller.function = hwt_arena_copy(s->arena, s->changes.rows[calls.items->row].label);
}

static cause describe_function(const search *s, const change_row *row, profile_change change)
{
    return (cause){.function = hwt_arena_copy(s->arena, row->label),
                   .module = hwt_arena_copy(s->arena, base_name(row->module)),
                   .file = name_of_file(s, row->file),
                   .old = (double)change.old / s->work,
                   .new = (double)change.new / s->work};
}

static cause describe_cause(search *s, size_t index, bool needs_caller)
{
    const change_row *row = &s->changes.rows[index];
    cause c = describe_function(s, row, row->self);
    if (!is_library(row))
        add_lines(s, s->lines, index, &c);
    if (needs_caller && (is_library(row) || s->has_changed_throughout[index]))
        add_caller(s, index, &c);
    return c;
}

/* Library code that has hardly changed would only add its sampling error. */
static line_charge charge_of(const search *s, size_t index)
{
    const change_row *row = &s->changes.rows[index];
    bool has_changed = size_of_change(&row->self) >= size_of_change(&s->changes.whole) / 200;
    if (s->has_changed_throughout[index] || (is_library(row) && has_changed))
        return CHARGE_CALLER;
    return is_library(row) ? CHARGE_NONE : CHARGE_SELF;
}

/* A closing brace pays for destroying what another line made, so that line goes first. */
static void put_brace_second(cause *c)
{
    cause_line *lines = c->lines;
    if (c->line_count < 2 || !lines[0].source || lines[0].source[strspn(lines[0].source, "}); ")] ||
        (lines[1].new - lines[1].old) / (lines[0].new - lines[0].old) < 0.25)
        return;
    cause_line brace = lines[0];
    lines[0] = lines[1];
    lines[1] = brace;
}

/*
 * One new call, such as a copy of a string, spreads its cost over many functions that have not
 * changed themselves. This gives their counts to the functions that call them, and finds whether
 * one of those then accounts for most of the change, and says more than the largest self does.
 */
static bool find_calling_function(search *s, cause *c)
{
    profile_changes *all = &s->changes;
    line_charge *charges = hwt_arena_array(&all->arena, all->count, sizeof *charges);
    profile_change *sums = hwt_arena_array(&all->arena, all->count, sizeof *sums);
    if (!charges || !sums)
        return false;
    for (size_t i = 0; i < all->count; i++)
        charges[i] = charge_of(s, i);
    line_changes lines = compare_lines(all, &s->sides[0], &s->sides[1], charges);
    for (const line_change *line = lines.items; line < lines.items + lines.count; line++) {
        sums[line->row].old += line->change.old;
        sums[line->row].new += line->change.new;
    }
    size_t best = 0;
    uint64_t together = 0;
    for (size_t i = 0; i < all->count; i++) {
        together += size_of_change(&sums[i]);
        best = size_of_change(&sums[i]) > size_of_change(&sums[best]) ? i : best;
    }
    uint64_t size = size_of_change(&sums[best]), largest_self = size_of_change(&all->rows->self);
    bool accounts_for_it = size > together / 2 && size >= size_of_change(&all->whole) / 2 &&
                           (sums[best].new > sums[best].old) == (all->whole.new > all->whole.old);
    bool says_more = is_library(all->rows) || size > largest_self + largest_self / 4;
    if (!accounts_for_it || !says_more)
        return false;
    *c = describe_function(s, &all->rows[best], sums[best]);
    c->has_calls = true;
    add_lines(s, lines, best, c);
    put_brace_second(c);
    return c->line_count > 0;
}

static void list_causes(search *s, explanation *found)
{
    if (s->changes.self_count == 0 || !(s->has_changed_throughout = find_changed_throughout(s)))
        return;
    bool has_calling_function = find_calling_function(s, found->causes);
    found->count = has_calling_function;
    for (size_t i = 0; i < s->changes.self_count && found->count < MOST_CAUSES; i++) {
        uint64_t size = size_of_change(&s->changes.rows[i].self);
        if (size > 0 && size >= size_of_change(&s->changes.rows->self) / LEAST_CAUSE)
            found->causes[found->count++] = describe_cause(s, i, !has_calling_function);
    }
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

explanation *find_causes(explained_side old, explained_side new, source_reader *read_source,
                         bool keeps_profiles, hwt_arena *arena)
{
    hwt_arena scratch = {0}, *copies = keeps_profiles ? arena : &scratch;
    uint64_t divisor = common_divisor(old.work, new.work);
    uint64_t old_factor = new.work / divisor, new_factor = old.work / divisor;
    search s = {.sides = hwt_arena_array(copies, 2, sizeof *s.sides),
                .trees = {old.tree, new.tree},
                .work = (double)old.work * (double)old_factor,
                .read_source = read_source,
                .arena = arena};
    explanation *found = hwt_arena_array(arena, 1, sizeof *found);
    if (found && s.sides) {
        s.sides[0] = own_code_of(old, old_factor, copies);
        s.sides[1] = own_code_of(new, new_factor, copies);
        *found = (explanation){.causes = hwt_arena_array(arena, MOST_CAUSES, sizeof(cause)),
                               .profiles = keeps_profiles ? s.sides : NULL};
    }
    if (found && s.sides && !scratch.failed && !arena->failed) {
        s.changes = compare_profiles(&s.sides[0], &s.sides[1]);
        s.lines = compare_lines(&s.changes, &s.sides[0], &s.sides[1], NULL);
        found->has_lines_by_number = s.lines.are_some_by_number;
        list_causes(&s, found);
    }
    arena->failed |= scratch.failed || s.changes.arena.failed;
    changes_free(&s.changes);
    hwt_arena_free(&scratch);
    return found && found->count && !arena->failed ? found : NULL;
}
