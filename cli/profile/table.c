#include "profile/table.h"

#include "base/text.h"
#include "profile/intern.h"
#include "profile/names.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

double squares_of(const profile_event *e, profile_weight w)
{
    enum { NS_PER_S = 1000000000, USUAL_FREQUENCY = 1000 };
    double sampled = w.samples ? (double)(w.value - w.waiting) : 0;
    double period =
        e->period ? (double)e->period
                  : (double)NS_PER_S / (double)(e->frequency ? e->frequency : USUAL_FREQUENCY);
    return (w.samples ? sampled * sampled / (double)w.samples : 0) + (double)w.waiting * period;
}

profile_sum sum_of(const hwt_profile *p, size_t event)
{
    const profile_event *e = &p->events[event];
    profile_sum sum = {.has_every_event = e->period == 1 && !e->lost && !e->throttled,
                       .stack_samples = e->stack_samples};
    double squares = 0;
    for (size_t i = 0; i < p->stack_count; i++) {
        profile_weight w = p->stacks[i].weights[event];
        sum.samples += w.samples;
        sum.value += w.value;
        sum.waiting += w.waiting;
        squares += squares_of(e, w);
    }
    /* Kish's effective sample size. */
    sum.effective_samples = squares > 0 ? (double)sum.value * (double)sum.value / squares : 0;
    return sum;
}

profile_sum with_callers(profile_sum sum)
{
    if (sum.stack_samples) {
        sum.has_every_event = false;
        sum.effective_samples = (double)sum.stack_samples;
    }
    return sum;
}

/* The longer arm of Wilson's interval, which does not vanish at 0% or 100%. */
double share_error(const profile_sum *sum, uint64_t value)
{
    const double z = 1.96, n = sum->effective_samples;
    if (sum->has_every_event)
        return 0;
    if (!(n > 0))
        return 1;
    double share = (double)value / (double)sum->value, pull = z * z / n;
    double centre = (share + pull / 2) / (1 + pull);
    return fabs(centre - share) + z * sqrt(share * (1 - share) / n + pull / (4 * n)) / (1 + pull);
}

void add_up_stacks(const hwt_profile *p, size_t event, const size_t *row_of_frame,
                   profile_row *rows, size_t row_count, hwt_arena *arena)
{
    size_t *last_stack = hwt_arena_array(arena, row_count, sizeof *last_stack);
    for (size_t s = 0; s < p->stack_count && rows && row_of_frame && !arena->failed; s++) {
        const profile_stack *stack = &p->stacks[s];
        uint64_t value = stack->weights[event].value;
        rows[row_of_frame[stack->frames[0]]].self += value;
        for (size_t i = 0; i < stack->depth; i++) {
            size_t row = row_of_frame[stack->frames[i]];
            rows[row].total += last_stack[row] == s + 1 ? 0 : value;
            last_stack[row] = s + 1;
        }
    }
}

static profile_table start_table(const hwt_profile *p, size_t event, size_t most_rows)
{
    profile_table t = {.sum = sum_of(p, event)};
    t.rows = hwt_arena_array(&t.arena, most_rows, sizeof *t.rows);
    return t;
}

static profile_row function_row(const hwt_profile *p, const profile_function *f)
{
    return (profile_row){.label = f->label, .module = module_of(p, f), .function = f};
}

static profile_table start_function_table(const hwt_profile *p, size_t event)
{
    profile_table t = start_table(p, event, p->function_count);
    for (; t.rows && t.count < p->function_count; t.count++)
        t.rows[t.count] = function_row(p, &p->functions[t.count]);
    return t;
}

/* Equal rows stay in the order of the profile's tables. */
static int hottest_first(const void *left, const void *right)
{
    const profile_row *a = left, *b = right;
    if (a->self != b->self)
        return a->self > b->self ? -1 : 1;
    if (a->total != b->total)
        return a->total > b->total ? -1 : 1;
    if (a->frame != b->frame)
        return a->frame < b->frame ? -1 : 1;
    if (a->thread != b->thread)
        return a->thread < b->thread ? -1 : 1;
    return a->function == b->function ? 0 : a->function < b->function ? -1 : 1;
}

static profile_table finish_table(profile_table t)
{
    t.count = t.arena.failed || !t.rows ? 0 : t.count;
    if (t.count)
        qsort(t.rows, t.count, sizeof *t.rows, hottest_first);
    while (t.count > 0 && t.rows[t.count - 1].total == 0)
        t.count--;
    return t;
}

profile_table table_by_function(const hwt_profile *p, size_t event)
{
    profile_table t = start_function_table(p, event);
    size_t *row_of_frame = hwt_arena_array(&t.arena, p->frame_count, sizeof *row_of_frame);
    for (size_t i = 0; row_of_frame && i < p->frame_count; i++)
        row_of_frame[i] = p->frames[i].function;
    add_up_stacks(p, event, row_of_frame, t.rows, t.count, &t.arena);
    return finish_table(t);
}

profile_table table_by_line(const hwt_profile *p, size_t event)
{
    profile_table t = start_table(p, event, p->frame_count);
    size_t *row_of_frame = hwt_arena_array(&t.arena, p->frame_count, sizeof *row_of_frame);
    interner lines = {0};
    for (uint32_t i = 0; i < p->frame_count && !t.arena.failed; i++) {
        const profile_frame *frame = &p->frames[i];
        /* The builder keeps one copy of each text, so equal files are equal pointers. */
        const uint64_t key[] = {(uintptr_t)frame->file,
                                (uint64_t)frame->function << 32 | frame->line};
        row_of_frame[i] = intern(&lines, &t.arena, key, sizeof key);
        if (row_of_frame[i] == t.count) {
            t.rows[t.count] = function_row(p, function_of(p, i));
            t.rows[t.count++].frame = frame;
        }
    }
    interner_free(&lines);
    add_up_stacks(p, event, row_of_frame, t.rows, t.count, &t.arena);
    return finish_table(t);
}

static void add_to_row(profile_row *row, uint64_t value)
{
    row->self += value;
    row->total += value;
}

profile_table table_by_thread(const hwt_profile *p, size_t event)
{
    profile_table t = start_table(p, event, p->thread_count);
    for (; t.rows && t.count < p->thread_count; t.count++)
        t.rows[t.count] =
            (profile_row){.label = p->threads[t.count].name, .thread = &p->threads[t.count]};
    for (size_t i = 0; t.rows && i < p->stack_count; i++)
        add_to_row(&t.rows[p->stacks[i].thread], p->stacks[i].weights[event].value);
    return finish_table(t);
}

profile_table table_by_module(const hwt_profile *p, size_t event)
{
    profile_table t = start_table(p, event, p->module_count);
    size_t *row_of_frame = hwt_arena_array(&t.arena, p->frame_count, sizeof *row_of_frame);
    for (; t.rows && t.count < p->module_count; t.count++)
        t.rows[t.count] =
            (profile_row){.label = p->modules[t.count].path, .module = p->modules[t.count].path};
    for (uint32_t i = 0; row_of_frame && i < p->frame_count; i++)
        row_of_frame[i] = function_of(p, i)->module;
    add_up_stacks(p, event, row_of_frame, t.rows, t.count, &t.arena);
    return finish_table(t);
}

/* A process that ended before its command line could be read goes by its thread's name. */
static const char *label_process(const profile_process *process, const char *thread_name,
                                 hwt_arena *arena)
{
    char label[4096];
    hwt_format(label, sizeof label, "%" PRIu64, process->pid);
    for (size_t i = 0; i < process->command.count; i++)
        hwt_append(label, sizeof label, " %s",
                   i ? process->command.items[i] : base_name(process->command.items[i]));
    if (process->command.count == 0)
        hwt_append(label, sizeof label, " %s", thread_name);
    return hwt_arena_copy(arena, label);
}

profile_table table_by_process(const hwt_profile *p, size_t event)
{
    profile_table t = start_table(p, event, p->process_count);
    t.count = p->process_count;
    for (size_t i = 0; t.rows && i < p->stack_count; i++) {
        const profile_thread *thread = &p->threads[p->stacks[i].thread];
        profile_row *row = &t.rows[thread->process];
        if (!row->label)
            row->label = label_process(&p->processes[thread->process], thread->name, &t.arena);
        add_to_row(row, p->stacks[i].weights[event].value);
    }
    return finish_table(t);
}

static int largest_total_first(const void *left, const void *right)
{
    const profile_row *a = left, *b = right;
    return a->total == b->total ? hottest_first(a, b) : a->total > b->total ? -1 : 1;
}

void sort_by_total(profile_table *t)
{
    if (t->count)
        qsort(t->rows, t->count, sizeof *t->rows, largest_total_first);
}

bool is_named(const profile_function *f, const char *wanted)
{
    size_t length = strlen(wanted);
    return strcmp(f->label, wanted) == 0 || (f->name && strncmp(f->name, wanted, length) == 0 &&
                                             (f->name[length] == '\0' || f->name[length] == '('));
}

profile_table table_by_caller(const hwt_profile *p, size_t event, const char *callee)
{
    profile_table t = start_function_table(p, event);
    for (size_t s = 0; t.rows && s < p->stack_count; s++) {
        const profile_stack *stack = &p->stacks[s];
        uint64_t value = stack->weights[event].value;
        size_t depth = stack->depth;
        while (depth > 0 && !is_named(function_of(p, stack->frames[depth - 1]), callee))
            depth--;
        if (depth == 0)
            continue;
        t.callee_total += value;
        if (depth == stack->depth)
            t.without_caller += value;
        else
            add_to_row(&t.rows[p->frames[stack->frames[depth]].function], value);
    }
    return finish_table(t);
}

void table_free(profile_table *t)
{
    hwt_arena_free(&t->arena);
}
