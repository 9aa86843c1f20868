/*
 * The old source may be gone, so lines are matched by what the profiles hold. Within one function
 * and file they keep their order, and most keep their text, their counts and their distance from
 * each other.
 */
#include "profile/lines.h"

#include "base/map.h"
#include "base/text.h"
#include "profile/names.h"
#include "support/source.h"

#include <stdlib.h>
#include <string.h>

/* Past this many pairs of lines in one function, only equal numbers match. */
enum { MOST_PAIRS = 1 << 25 };

#define LEAST_LIKENESS 0.5
#define SAME_TEXT 10.0

typedef struct counted_line {
    size_t row;
    const char *file; /* without its folder */
    const profile_frame *frame;
    uint64_t value;
    uint32_t text; /* its hash, or 0 if that cannot be relied on */
} counted_line;

typedef struct counted_lines {
    counted_line *items;
    size_t count;
} counted_lines;

static int compare_groups(const counted_line *a, const counted_line *b)
{
    return a->row != b->row ? (a->row > b->row) - (a->row < b->row) : strcmp(a->file, b->file);
}

static int in_source_order(const void *left, const void *right)
{
    const counted_line *a = left, *b = right;
    int order = compare_groups(a, b);
    return order ? order : (a->frame->line > b->frame->line) - (a->frame->line < b->frame->line);
}

/* The frame that the stack's value goes to, or HWT_ABSENT. */
static size_t charged_frame(const hwt_profile *p, const profile_stack *stack, const size_t *rows,
                            const line_charge *charges)
{
    line_charge own = charges ? charges[rows[p->frames[stack->frames[0]].function]] : CHARGE_SELF;
    if (own != CHARGE_CALLER)
        return own == CHARGE_SELF ? stack->frames[0] : HWT_ABSENT;
    for (const uint32_t *at = stack->frames; at < stack->frames + stack->depth; at++) {
        const profile_frame *frame = &p->frames[*at];
        if (charges[rows[frame->function]] != CHARGE_CALLER && frame->line &&
            !is_library_file(frame->file) && !is_library_module(module_of(p, function_of(p, *at))))
            return *at;
    }
    return HWT_ABSENT;
}

static counted_lines count_lines(const hwt_measurement *m, const size_t *rows,
                                 const line_charge *charges, hwt_arena *arena)
{
    const hwt_profile *p = m->profile;
    counted_line *items = hwt_arena_array(arena, p->frame_count, sizeof *items);
    if (!items)
        return (counted_lines){0};
    for (const profile_stack *stack = p->stacks; stack && stack < p->stacks + p->stack_count;
         stack++) {
        size_t frame = charged_frame(p, stack, rows, charges);
        if (frame != HWT_ABSENT)
            items[frame].value += stack->weights[m->profile_event].value;
    }
    size_t count = 0, distinct = 0;
    for (size_t i = 0; i < p->frame_count; i++)
        if (items[i].value)
            items[count++] = (counted_line){
                rows[p->frames[i].function], base_name(p->frames[i].file), &p->frames[i],
                items[i].value,
                p->frames[i].source_hash > EDITED_SOURCE ? p->frames[i].source_hash : 0};
    qsort(items, count, sizeof *items, in_source_order);
    for (size_t i = 0; i < count; i++)
        if (distinct && in_source_order(&items[distinct - 1], &items[i]) == 0)
            items[distinct - 1].value += items[i].value;
        else
            items[distinct++] = items[i];
    return (counted_lines){items, distinct};
}

static int64_t shift_of(counted_lines old, size_t i, counted_lines new, size_t j)
{
    return (int64_t) new.items[j].frame->line - old.items[i].frame->line;
}

static double likeness(counted_lines old, size_t i, counted_lines new, size_t j)
{
    double a = (double)old.items[i].value, b = (double)new.items[j].value;
    int64_t shift = shift_of(old, i, new, j);
    bool is_first = i == 0 && j == 0, is_last = i + 1 == old.count && j + 1 == new.count;
    bool follows_alike = i > 0 && j > 0 && shift_of(old, i - 1, new, j - 1) == shift;
    bool precedes_alike =
        i + 1 < old.count && j + 1 < new.count &&shift_of(old, i + 1, new, j + 1) == shift;
    /* Line 0 stands for all code with no line. */
    if (!old.items[i].frame->line || !new.items[j].frame->line)
        return shift == 0;
    bool has_same_text = old.items[i].text && old.items[i].text == new.items[j].text;
    return SAME_TEXT * has_same_text + (a == b ? 3 : 2 * (a < b ? a / b : b / a)) +
           0.5 * (follows_alike + precedes_alike) + 0.25 * (is_first + is_last + (shift == 0));
}

typedef enum step { STEP_BOTH, STEP_OLD, STEP_NEW } step;

/* For each pair of places, the step that begins the best matching of the lines from there on. */
static unsigned char *find_steps(counted_lines old, counted_lines new, hwt_arena *arena)
{
    unsigned char *steps = hwt_arena_array(arena, old.count, new.count);
    double *best = hwt_arena_array(arena, new.count + 1, sizeof *best);
    for (size_t i = old.count; steps && best && i-- > 0;) {
        double diagonal = 0;
        for (size_t j = new.count; j-- > 0;) {
            double like = likeness(old, i, new, j),
                   both = like < LEAST_LIKENESS ? -1 : diagonal + like;
            step chosen = both >= best[j] && both >= best[j + 1] ? STEP_BOTH
                          : best[j] >= best[j + 1]               ? STEP_OLD
                                                                 : STEP_NEW;
            steps[i * new.count + j] = (unsigned char)chosen;
            diagonal = best[j];
            best[j] = chosen == STEP_BOTH ? both : chosen == STEP_OLD ? best[j] : best[j + 1];
        }
    }
    return steps;
}

/* Both builds' lines may have been read from one file, which fits only one of them. */
static bool share_one_text(counted_lines old, counted_lines new)
{
    size_t common = 0;
    for (size_t i = 0, j = 0; i < old.count && j < new.count;) {
        int64_t shift = shift_of(old, i, new, j);
        if (shift == 0 && (old.items[i].text != new.items[j].text ||
                           !hwt_same_text(old.items[i].frame->file, new.items[j].frame->file)))
            return false;
        common += shift == 0;
        i += shift >= 0;
        j += shift <= 0;
    }
    return common > 0;
}

static void match_group(counted_lines old, counted_lines new, line_changes *found, hwt_arena *arena)
{
    hwt_arena scratch = {0};
    for (size_t i = share_one_text(old, new) ? old.count : 0; i-- > 0;)
        old.items[i].text = 0;
    bool is_by_number = old.count * new.count > MOST_PAIRS;
    const unsigned char *steps = is_by_number ? NULL : find_steps(old, new, &scratch);
    found->are_some_by_number |= is_by_number;
    for (size_t i = 0, j = 0; i < old.count || j < new.count;) {
        step next = i == old.count ? STEP_NEW : STEP_OLD;
        if (i < old.count && j < new.count) {
            int64_t shift = shift_of(old, i, new, j);
            next = steps       ? (step)steps[i * new.count + j]
                   : !shift    ? STEP_BOTH
                   : shift > 0 ? STEP_OLD
                               : STEP_NEW;
        }
        const counted_line a = next != STEP_NEW ? old.items[i++] : (counted_line){0};
        const counted_line b = next != STEP_OLD ? new.items[j++] : (counted_line){0};
        found->items[found->count++] = (line_change){
            a.frame ? a.row : b.row, a.frame, b.frame, {.old = a.value, .new = b.value}};
    }
    arena->failed |= scratch.failed;
    hwt_arena_free(&scratch);
}

/* Takes from the front of the lines those in the function and file of first. */
static counted_lines take_group(counted_lines *lines, const counted_line *first)
{
    counted_lines group = {lines->items, 0};
    for (; lines->count && compare_groups(lines->items, first) == 0; lines->count--, lines->items++)
        group.count++;
    return group;
}

static int largest_change_first(const void *left, const void *right)
{
    const line_change *a = left, *b = right;
    uint64_t a_size = size_of_change(&a->change), b_size = size_of_change(&b->change);
    uint32_t a_line = frame_of_line(a)->line, b_line = frame_of_line(b)->line;
    if (a_size != b_size)
        return a_size > b_size ? -1 : 1;
    return a->row != b->row ? (a->row > b->row) - (a->row < b->row)
                            : (a_line > b_line) - (a_line < b_line);
}

line_changes compare_lines(profile_changes *c, const hwt_measurement *old,
                           const hwt_measurement *new, const line_charge *charges)
{
    if (c->arena.failed)
        return (line_changes){0};
    counted_lines before = count_lines(old, c->row_of_old, charges, &c->arena);
    counted_lines after = count_lines(new, c->row_of_new, charges, &c->arena);
    line_changes found = {
        .items = hwt_arena_array(&c->arena, before.count + after.count, sizeof *found.items)};
    while (before.count + after.count > 0 && !c->arena.failed) {
        bool is_old_first =
            !after.count || (before.count && compare_groups(before.items, after.items) < 0);
        const counted_line *first = is_old_first ? before.items : after.items;
        counted_lines old_group = take_group(&before, first);
        match_group(old_group, take_group(&after, first), &found, &c->arena);
    }
    if (c->arena.failed)
        return (line_changes){0};
    allow_for_rows(c, found.count);
    for (line_change *line = found.items; line < found.items + found.count; line++)
        line->change = change_between(c, charges != NULL, line->change.old, line->change.new);
    qsort(found.items, found.count, sizeof *found.items, largest_change_first);
    return found;
}
