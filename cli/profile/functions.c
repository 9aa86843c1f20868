#include "profile/functions.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { KEY_SIZE = 8192 };

const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash && slash[1] ? slash + 1 : path;
}

const char *frame_label(hwt_arena *arena, const hwt_frame *frame)
{
    if (frame->function)
        return frame->function;
    char label[320];
    hwt_format(label, sizeof label, "%.255s+0x%" PRIx64, base_name(frame->module), frame->offset);
    const char *copy = hwt_arena_copy(arena, label);
    return copy ? copy : "";
}

/* Folders are left out, so that two builds of one program match. A hash stands for a long name. */
static size_t make_key(char key[KEY_SIZE], const hwt_frame *frame, bool by_line)
{
    const char *function = frame->function ? frame->function : "";
    hwt_format(key, KEY_SIZE, "%" PRIx64 " %" PRIx64 " %u\n%s\n%s\n%s", hwt_hash_text(0, function),
               frame->function ? 0 : frame->offset, by_line ? frame->line : 0,
               base_name(frame->module), by_line && frame->file ? frame->file : "", function);
    return strlen(key);
}

static void add_rows(profile_table *t, const hwt_profile *profile, bool by_line)
{
    t->rows = hwt_arena_array(&t->arena, profile->frame_count, sizeof *t->rows);
    t->row_of_frame = hwt_arena_array(&t->arena, profile->frame_count, sizeof *t->row_of_frame);
    for (size_t i = 0; i < profile->frame_count && !t->arena.failed; i++) {
        char key[KEY_SIZE];
        const hwt_frame *frame = &profile->frames[i];
        t->row_of_frame[i] = intern(&t->keys, &t->arena, key, make_key(key, frame, by_line));
        if (t->row_of_frame[i] == t->count)
            t->rows[t->count++] =
                (profile_row){.frame = frame, .label = frame_label(&t->arena, frame)};
    }
}

static profile_table make_table(const hwt_profile *profile, bool by_line)
{
    profile_table t = {.has_every_event =
                           profile->period == 1 && !profile->lost && !profile->throttled};
    add_rows(&t, profile, by_line);
    if (t.arena.failed)
        t.count = 0;
    double squares = 0;
    for (size_t s = 0; s < profile->stack_count && !t.arena.failed; s++) {
        const hwt_stack *stack = &profile->stacks[s];
        t.samples += stack->samples;
        t.value += stack->value;
        squares += stack->samples
                       ? (double)stack->value * (double)stack->value / (double)stack->samples
                       : 0;
        t.rows[t.row_of_frame[stack->frames[0]]].self += stack->value;
        for (size_t i = 0; i < stack->depth; i++) {
            profile_row *row = &t.rows[t.row_of_frame[stack->frames[i]]];
            row->total += row->last_stack == s + 1 ? 0 : stack->value;
            row->last_stack = s + 1;
        }
    }
    /* Kish's effective sample size. */
    t.effective_samples = squares > 0 ? (double)t.value * (double)t.value / squares : 0;
    return t;
}

profile_table table_by_function(const hwt_profile *profile)
{
    return make_table(profile, false);
}

profile_table table_by_line(const hwt_profile *profile)
{
    return make_table(profile, true);
}

void table_free(profile_table *t)
{
    interner_free(&t->keys);
    hwt_arena_free(&t->arena);
}

static int hottest_first(const void *left, const void *right)
{
    const profile_row *a = left, *b = right;
    if (a->self != b->self)
        return a->self > b->self ? -1 : 1;
    if (a->total != b->total)
        return a->total > b->total ? -1 : 1;
    return (a->frame > b->frame) - (a->frame < b->frame);
}

void table_sort(profile_table *t)
{
    if (t->count)
        qsort(t->rows, t->count, sizeof *t->rows, hottest_first);
    t->row_of_frame = NULL;
}

const profile_row *table_find(const profile_table *t, const hwt_frame *frame)
{
    char key[KEY_SIZE];
    size_t index = intern_find(&t->keys, key, make_key(key, frame, false));
    return index < t->count ? &t->rows[index] : NULL;
}

/* The longer arm of Wilson's interval, which does not vanish at 0% or 100%. */
double share_error(const profile_table *t, uint64_t value)
{
    const double z = 1.96, n = t->effective_samples;
    if (t->has_every_event)
        return 0;
    if (!(n > 0))
        return 1;
    double share = (double)value / (double)t->value, pull = z * z / n;
    double centre = (share + pull / 2) / (1 + pull);
    return fabs(centre - share) + z * sqrt(share * (1 - share) / n + pull / (4 * n)) / (1 + pull);
}
