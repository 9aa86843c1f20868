#include "profile/changes.h"

#include "base/text.h"
#include "events/names.h"
#include "profile/builder.h"
#include "profile/match.h"
#include "profile/names.h"
#include "profile/unwinding.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/*
 * One run tells nothing of how runs vary, so this much is assumed, as the standard deviation of a
 * difference over the mean. Events that the program alone decides vary least.
 */
static double run_variation(const hwt_measurement *m)
{
    hwt_portable_id id = hwt_portable_of_name(m->events->name);
    bool is_steady = id == HWT_INSTRUCTIONS || id == HWT_BRANCHES || id == HWT_PAGE_FAULTS ||
                     id == HWT_MINOR_FAULTS;
    return is_steady ? 0.02 : 0.125;
}

/* Counts are taken as Poisson's. One more is allowed for, so that 0 has an error too. */
static double variance_of(const profile_sum *sum, uint64_t value)
{
    double each = sum->effective_samples > 0 ? (double)sum->value / sum->effective_samples : 0;
    return sum->has_every_event && sum->stack_samples ? 0 : each * ((double)value + each);
}

/* So many standard errors are passed by chance once in 40 times. */
#define ERRORS_OF_ONE_ROW 2.24

void allow_for_rows(profile_changes *c, size_t row_count)
{
    c->standard_errors = 1.96;
    while (c->run_variation > 0 &&
           erfc(c->standard_errors / sqrt(2)) * (double)row_count > 1.0 / 40)
        c->standard_errors += 0.01;
}

/* A run's speed moves all rows together, so that part does not grow with their number. */
profile_change change_between(const profile_changes *c, bool needs_callers, uint64_t old,
                              uint64_t new)
{
    profile_sum before = needs_callers ? with_callers(c->old) : c->old;
    profile_sum after = needs_callers ? with_callers(c->new) : c->new;
    double sampling =
        c->standard_errors * sqrt(variance_of(&before, old) + variance_of(&after, new));
    double drift = ERRORS_OF_ONE_ROW * c->run_variation * ((double)old + (double)new) / 2;
    profile_change change = {old, new, hypot(sampling, drift), CHANGE_WITHIN_ERROR};
    if ((double)size_of_change(&change) > change.error && !(needs_callers && c->has_unlike_stacks))
        change.verdict = new > old ? CHANGE_GREW : CHANGE_SHRANK;
    return change;
}

static bool have_unlike_stacks(const hwt_measurement *old, const hwt_measurement *new)
{
    return fabs(share_cut_short(old->profile, old->profile_event, 0) -
                share_cut_short(new->profile, new->profile_event, 0)) > 0.1 ||
           !hwt_same_text(old->profile->events[old->profile_event].unwind,
                          new->profile->events[new->profile_event].unwind);
}

/* Whether the kernel was sampled and none of its functions has a name, as in release 1.0. */
static bool has_nameless_kernel(const hwt_profile *p)
{
    size_t count = 0, named = 0;
    for (size_t i = 0; i < p->function_count; i++) {
        bool is_kernels = strcmp(module_of(p, &p->functions[i]), KERNEL_MODULE) == 0;
        count += is_kernels;
        named += is_kernels && !hwt_same_text(p->functions[i].name, KERNEL_MODULE);
    }
    return count && !named;
}

static bool has_files(const hwt_profile *p)
{
    for (size_t i = 0; i < p->function_count; i++)
        if (p->functions[i].file)
            return true;
    return false;
}

/* A profile that records no function's file, as release 1.0's, has one function for all of a name.
 * The other profile's must then be added together to compare with it. */
static void join_namesakes(hwt_profile *both, profile_changes *c, const hwt_profile *old,
                           const hwt_profile *new)
{
    interner keys = {0};
    size_t *joined = hwt_arena_array(&c->arena, both->function_count, sizeof *joined);
    for (size_t i = 0; i < both->function_count && !c->arena.failed; i++) {
        profile_function f = both->functions[i];
        size_t known = keys.count;
        joined[i] =
            intern_names(&keys, &c->arena, base_name(module_of(both, &f)), f.name, NULL, f.offset);
        if (joined[i] == known)
            both->functions[known] = f;
    }
    both->function_count = keys.count;
    interner_free(&keys);
    for (size_t i = 0; i < old->function_count && !c->arena.failed; i++)
        c->row_of_old[i] = joined[c->row_of_old[i]];
    for (size_t i = 0; i < new->function_count && !c->arena.failed; i++)
        c->row_of_new[i] = joined[c->row_of_new[i]];
}

/* A profile of modules and functions alone: the new ones, and then the old that match none. */
static hwt_profile join_functions(profile_changes *c, const hwt_profile *old,
                                  const hwt_profile *new)
{
    hwt_arena *arena = &c->arena;
    hwt_profile both = {
        .modules =
            hwt_arena_array(arena, new->module_count + old->module_count, sizeof *both.modules),
        .functions = hwt_arena_array(arena, new->function_count + old->function_count,
                                     sizeof *both.functions)};
    renamed_program renamed = find_renamed_program(old, new);
    c->row_of_new = hwt_arena_array(arena, new->function_count, sizeof *c->row_of_new);
    c->row_of_old = match_functions(old, new, renamed, arena);
    if (arena->failed)
        return both;
    for (size_t i = 0; i < new->module_count; i++)
        both.modules[both.module_count++] = new->modules[i];
    for (size_t i = 0; i < old->module_count; i++)
        both.modules[both.module_count++] = old->modules[i];
    for (size_t i = 0; i < new->function_count; i++) {
        c->row_of_new[i] = i;
        both.functions[both.function_count++] = new->functions[i];
    }
    for (size_t i = 0; i < old->function_count; i++) {
        if (c->row_of_old[i] != HWT_ABSENT)
            continue;
        profile_function f = old->functions[i];
        f.module = (uint32_t)(f.name && f.module == renamed.old ? renamed.new
                                                                : new->module_count + f.module);
        c->row_of_old[i] = both.function_count;
        both.functions[both.function_count++] = f;
    }
    if (!has_files(old) || !has_files(new))
        join_namesakes(&both, c, old, new);
    label_functions(&both, arena);
    return both;
}

/* A profile of the functions alone, in which frame_of[i] has function i or what that is a clone of.
 */
static const hwt_profile *without_clones(const hwt_profile *p, size_t *frame_of, bool joins_kernel,
                                         hwt_arena *arena)
{
    profile_builder b = builder_start(arena, 1);
    for (size_t i = 0; i < p->function_count && !arena->failed; i++) {
        const profile_function *f = &p->functions[i];
        /* A dot in a Go name follows its package's. */
        bool may_be_clone = f->name && !(f->file && hwt_ends_with_fold(f->file, ".go"));
        const char *name = may_be_clone
                               ? hwt_arena_copy_part(arena, f->name, length_without_clone(f->name))
                               : f->name;
        if (joins_kernel && strcmp(module_of(p, f), KERNEL_MODULE) == 0)
            name = KERNEL_MODULE;
        frame_of[i] =
            builder_frame(&b, (frame_info){module_of(p, f), name, f->file, .offset = f->offset,
                                           .has_namesake = f->has_namesake});
    }
    return builder_finish(&b);
}

/* Sets c->row_of_old and c->row_of_new to indexes of the functions that it returns. */
static hwt_profile join_profiles(profile_changes *c, const hwt_profile *old, const hwt_profile *new)
{
    size_t *of_old = hwt_arena_array(&c->arena, old->function_count, sizeof *of_old);
    size_t *of_new = hwt_arena_array(&c->arena, new->function_count, sizeof *of_new);
    bool joins_kernel = has_nameless_kernel(old) || has_nameless_kernel(new);
    const hwt_profile *plain_old = without_clones(old, of_old, joins_kernel, &c->arena);
    const hwt_profile *plain_new = without_clones(new, of_new, joins_kernel, &c->arena);
    if (c->arena.failed)
        return (hwt_profile){0};
    hwt_profile both = join_functions(c, plain_old, plain_new);
    for (size_t i = 0; i < old->function_count && !c->arena.failed; i++)
        of_old[i] = c->row_of_old[plain_old->frames[of_old[i]].function];
    for (size_t i = 0; i < new->function_count && !c->arena.failed; i++)
        of_new[i] = c->row_of_new[plain_new->frames[of_new[i]].function];
    c->row_of_old = of_old;
    c->row_of_new = of_new;
    return both;
}

static const profile_row *add_up_side(const hwt_measurement *m, const size_t *row_of_function,
                                      size_t row_count, hwt_arena *arena)
{
    const hwt_profile *p = m->profile;
    profile_row *rows = hwt_arena_array(arena, row_count, sizeof *rows);
    size_t *row_of_frame = hwt_arena_array(arena, p->frame_count, sizeof *row_of_frame);
    for (size_t i = 0; i < p->frame_count && !arena->failed; i++)
        row_of_frame[i] = row_of_function[p->frames[i].function];
    add_up_stacks(p, m->profile_event, row_of_frame, rows, row_count, arena);
    return rows;
}

typedef struct numbered_row {
    change_row row;
    size_t number;
} numbered_row;

static bool has_self(const change_row *row)
{
    return row->self.old || row->self.new;
}

static int largest_first(const void *left, const void *right)
{
    const change_row *a = left, *b = right;
    if (has_self(a) != has_self(b))
        return has_self(a) ? -1 : 1;
    if (size_of_change(&a->self) != size_of_change(&b->self))
        return size_of_change(&a->self) > size_of_change(&b->self) ? -1 : 1;
    int order = strcmp(a->label, b->label);
    return order ? order : strcmp(a->module, b->module);
}

profile_changes compare_profiles(const hwt_measurement *old, const hwt_measurement *new)
{
    profile_changes c = {.old = sum_of(old->profile, old->profile_event),
                         .new = sum_of(new->profile, new->profile_event)};
    if (!c.old.stack_samples || !c.new.stack_samples) {
        c.run_variation = run_variation(new);
        c.has_unlike_stacks = have_unlike_stacks(old, new);
    }
    hwt_profile both = join_profiles(&c, old->profile, new->profile);
    size_t count = both.function_count;
    allow_for_rows(&c, 1);
    c.whole = change_between(&c, false, c.old.value, c.new.value);
    allow_for_rows(&c, count);
    const profile_row *before = add_up_side(old, c.row_of_old, count, &c.arena);
    const profile_row *after = add_up_side(new, c.row_of_new, count, &c.arena);
    numbered_row *sorted = hwt_arena_array(&c.arena, count, sizeof *sorted);
    size_t *moved = hwt_arena_array(&c.arena, count, sizeof *moved);
    c.rows = hwt_arena_array(&c.arena, count, sizeof *c.rows);
    if (c.arena.failed)
        return c;
    for (size_t i = 0; i < count; i++)
        sorted[i] = (numbered_row){{both.functions[i].label, module_of(&both, &both.functions[i]),
                                    both.functions[i].file,
                                    change_between(&c, false, before[i].self, after[i].self),
                                    change_between(&c, true, before[i].total, after[i].total)},
                                   i};
    qsort(sorted, count, sizeof *sorted, largest_first);
    for (; c.count < count; c.count++) {
        c.rows[c.count] = sorted[c.count].row;
        c.self_count += has_self(&c.rows[c.count]);
        moved[sorted[c.count].number] = c.count;
    }
    for (size_t i = 0; i < old->profile->function_count; i++)
        c.row_of_old[i] = moved[c.row_of_old[i]];
    for (size_t i = 0; i < new->profile->function_count; i++)
        c.row_of_new[i] = moved[c.row_of_new[i]];
    return c;
}

void changes_free(profile_changes *c)
{
    hwt_arena_free(&c->arena);
}

static void warn_of_renamed_program(const hwt_profile *old, const hwt_profile *new,
                                    hwt_results *results)
{
    renamed_program renamed = find_renamed_program(old, new);
    if (renamed.old == HWT_ABSENT)
        return;
    char text[640];
    hwt_format(text, sizeof text, "'%.255s' is taken for an earlier build of '%.255s'",
               base_name(old->modules[renamed.old].path),
               base_name(new->modules[renamed.new].path));
    hwt_strings_add_once(&results->arena, &results->warnings, text);
}

void warn_of_unlike_profiles(const hwt_measurement *old, const hwt_measurement *new,
                             hwt_results *results)
{
    warn_of_renamed_program(old->profile, new->profile, results);
    if (!new->profile->events[new->profile_event].stack_samples && have_unlike_stacks(old, new))
        hwt_strings_add_once(
            &results->arena, &results->warnings,
            "the two profiles' stacks were not unwound alike, so only self is "
            "compared. For totals and callers, record both with the same --unwind");
}
