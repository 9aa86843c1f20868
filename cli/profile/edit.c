#include "profile/edit.h"

#include "base/text.h"
#include "profile/match.h"
#include "profile/names.h"
#include "profile/table.h"
#include "support/errors.h"

#include <string.h>

static bool is_wanted(const profile_thread *thread, const char *wanted)
{
    uint64_t number;
    return !wanted || strcmp(thread->name, wanted) == 0 ||
           (hwt_is_u64(wanted, 10, &number) && number == thread->id);
}

static void add_sampling(profile_builder *b, size_t event, const hwt_measurement *m)
{
    profile_event *sum = &b->profile.events[event];
    const profile_event *added = &m->profile->events[m->profile_event];
    bool is_first = !sum->unwind;
    sum->frequency = is_first || sum->frequency == added->frequency ? added->frequency : 0;
    sum->period = is_first || sum->period == added->period ? added->period : 0;
    sum->is_precise = added->is_precise && (is_first || sum->is_precise);
    sum->lost += added->lost;
    sum->throttled += added->throttled;
    /* A sum is worth at least as many samples as its weakest part. */
    if (added->stack_samples && (!sum->stack_samples || added->stack_samples < sum->stack_samples))
        sum->stack_samples = added->stack_samples;
    if (!b->profile.formulas)
        b->profile.formulas = hwt_arena_copy(b->arena, m->profile->formulas);
    sum->unwind = hwt_arena_copy(b->arena, added->unwind ? added->unwind : "fp");
}

/* `same` is the builder's function that the frame's own matches, or HWT_ABSENT. The frame joins it
 * if only their folders differ. */
static uint32_t copy_frame(profile_builder *b, frame_info frame, size_t same)
{
    const profile_function *f = same == HWT_ABSENT ? NULL : &b->profile.functions[same];
    if (f && (!f->file || !frame.function_file ||
              strcmp(base_name(f->file), base_name(frame.function_file)) == 0)) {
        const char *module = module_of(&b->profile, f);
        bool is_same_build =
            frame.build_id && hwt_same_text(frame.build_id, b->profile.modules[f->module].build_id);
        if (frame.function && !is_same_build && strcmp(module, frame.module) != 0)
            frame.offset = NO_OFFSET;
        frame.module = module;
        frame.function_file = f->file;
    }
    return builder_frame(b, frame);
}

static uint32_t copy_thread(profile_builder *b, const hwt_profile *from, uint32_t index)
{
    const profile_thread *thread = &from->threads[index];
    const profile_process *process = &from->processes[thread->process];
    size_t known = b->profile.process_count;
    uint32_t copy = builder_thread(b, (thread_info){process->pid, thread->id, thread->name});
    if (b->profile.process_count > known)
        builder_set_command(b, process->pid, &process->command);
    return copy;
}

typedef struct copier {
    profile_builder *to;
    const hwt_profile *from;
    const copy_options *how;
    const size_t *same; /* by function: see copy_frame */
    struct {
        uint32_t index;
        bool is_copied, is_kept;
    } * frames;
} copier;

static uint32_t frame_in_copy(const copier *c, uint32_t old)
{
    if (!c->frames[old].is_copied) {
        frame_info frame = describe_frame(c->from, old);
        c->frames[old].is_copied = true;
        c->frames[old].is_kept = !c->how->edit_frame || c->how->edit_frame(&frame);
        c->frames[old].index = copy_frame(c->to, frame, c->same[c->from->frames[old].function]);
    }
    return c->frames[old].index;
}

static uint32_t copy_stack(const copier *c, const profile_stack *stack)
{
    uint32_t frames[MAX_STACK_DEPTH];
    size_t depth = 0;
    for (size_t i = 0; i < stack->depth && !c->to->arena->failed; i++) {
        frames[depth] = frame_in_copy(c, stack->frames[i]);
        depth += c->frames[stack->frames[i]].is_kept || i + 1 == stack->depth;
    }
    return builder_stack(c->to, copy_thread(c->to, c->from, stack->thread), frames, depth);
}

/* stack_numbers has one more than the index of each stack's copy, or 0 if it has none. */
static void copy_samples(const copier *c, size_t from_event, size_t event,
                         const uint32_t *stack_numbers)
{
    c->to->keeps_time_order |= c->from->sample_count > 0;
    for (size_t i = 0; i < c->from->sample_count && !c->to->arena->failed; i++) {
        profile_sample sample = c->from->samples[i];
        if (sample.event != from_event || !stack_numbers[sample.stack])
            continue;
        sample.event = (uint16_t)event;
        sample.stack = stack_numbers[sample.stack] - 1;
        sample.value *= c->how->factor ? c->how->factor : 1;
        builder_add_sample(c->to, sample);
    }
}

static profile_instruction copy_instruction(const copier *c, const profile_instruction *one)
{
    uint32_t frame = frame_in_copy(c, one->frame), outermost = frame_in_copy(c, one->outermost);
    return (profile_instruction){.offset = one->offset,
                                 .frame = c->frames[one->frame].is_kept ? frame : outermost,
                                 .outermost = outermost};
}

void profile_copy(profile_builder *b, size_t event, const hwt_measurement *m,
                  const copy_options *how)
{
    const hwt_profile *from = m->profile;
    if (b->arena->failed)
        return;
    add_sampling(b, event, m);
    hwt_arena scratch = {0};
    copier c = {b, from, how, match_functions(from, &b->profile, NO_RENAMED_PROGRAM, &scratch),
                hwt_arena_array(&scratch, from->frame_count, sizeof *c.frames)};
    uint32_t *stack_numbers = hwt_arena_array(&scratch, from->stack_count, sizeof *stack_numbers);
    b->arena->failed |= scratch.failed;
    for (size_t s = 0; s < from->stack_count && !b->arena->failed; s++) {
        const profile_stack *stack = &from->stacks[s];
        profile_weight weight = stack->weights[m->profile_event];
        weight.value *= how->factor ? how->factor : 1;
        if (!(weight.samples || weight.value) ||
            !is_wanted(&from->threads[stack->thread], how->thread))
            continue;
        stack_numbers[s] = copy_stack(&c, stack) + 1;
        builder_add_weight(b, stack_numbers[s] - 1, event, weight);
    }
    copy_samples(&c, m->profile_event, event, stack_numbers);
    /* Instructions are not kept by thread. */
    bool keeps_instructions = !b->drops_offsets && !how->thread;
    for (size_t i = 0; keeps_instructions && i < from->instruction_count && !b->arena->failed;
         i++) {
        const profile_instruction *one = &from->instructions[i];
        if (one->values[m->profile_event])
            builder_add_instruction(b, copy_instruction(&c, one), event,
                                    &one->values[m->profile_event], 1);
    }
    hwt_arena_free(&scratch);
}

void profiles_merge(profile_merger *p, hwt_merger *merger, const hwt_results *added)
{
    hwt_arena *arena = &merger->results.arena;
    for (size_t i = 0; i < added->measurements.count; i++) {
        const hwt_measurement *m = &added->measurements.items[i];
        size_t index = m->profile ? hwt_merger_place_like(merger, m) : HWT_ABSENT;
        if (index == HWT_ABSENT)
            continue;
        while (p->count <= index &&
               (p->builders = hwt_arena_grow(arena, p->builders, p->count, sizeof *p->builders)))
            p->count++;
        if (!p->builders) {
            p->count = 0;
            return;
        }
        if (!p->builders[index].arena)
            p->builders[index] = builder_start(arena, 1);
        profile_copy(&p->builders[index], 0, m, &(copy_options){0});
        p->lacks_time_order |= !m->profile->sample_count && m->profile->stack_count;
    }
}

void profiles_finish_merging(profile_merger *p, hwt_merger *merger)
{
    for (size_t i = 0; i < p->count; i++) {
        if (p->lacks_time_order)
            p->builders[i].profile.sample_count = 0;
        if (p->builders[i].arena)
            merger->results.measurements.items[i].profile = builder_finish(&p->builders[i]);
    }
    *p = (profile_merger){0};
}

/* False if memory ran out. */
static bool replace_with_copy(hwt_measurement *m, const copy_options *how, hwt_arena *arena)
{
    profile_builder b = builder_start(arena, 1);
    profile_copy(&b, 0, m, how);
    m->profile_event = 0;
    m->profile = builder_finish(&b);
    return m->profile;
}

int profiles_keep_thread(hwt_results *results, const char *thread, hwtally_error *err)
{
    bool is_found = false;
    for (size_t i = 0; i < results->measurements.count; i++) {
        hwt_measurement *m = &results->measurements.items[i];
        if (!m->profile)
            continue;
        if (!replace_with_copy(m, &(copy_options){.thread = thread}, &results->arena))
            return hwt_fail_no_memory(err);
        is_found |= m->profile->stack_count > 0;
        m->events->sum = (hwt_u128)sum_of(m->profile, 0).value * m->events->divisor;
        m->events->runs = NULL;
        m->events->run_count = 0;
        m->sources.count = 0;
        hwt_warn(&results->arena, m, "this is only the part from the thread '%.200s'", thread);
    }
    if (!is_found)
        return fail_usage(err, "give an id or a name as the report without --thread lists them",
                          "no sample is from a thread '%.200s'", thread);
    return HWTALLY_OK;
}

static bool is_not_inlined(frame_info *frame)
{
    return !frame->is_inlined;
}

int profiles_fold_inlined(hwt_results *results, hwtally_error *err)
{
    for (size_t i = 0; i < results->measurements.count; i++) {
        hwt_measurement *m = &results->measurements.items[i];
        if (!m->profile)
            continue;
        if (!replace_with_copy(m, &(copy_options){.edit_frame = is_not_inlined}, &results->arena))
            return hwt_fail_no_memory(err);
    }
    return HWTALLY_OK;
}

int profiles_keep_events(hwt_results *results, const char *list, hwtally_error *err)
{
    const hwt_measurements all = results->measurements;
    hwt_event_list wanted = {0};
    char saved[200] = "";
    results->measurements = (hwt_measurements){0};
    int code = hwt_event_list_parse(&wanted, list, HWTALLY_MAX_EVENTS, err);
    for (size_t w = 0; w < wanted.count && !code; w++) {
        size_t known = results->measurements.count;
        for (const hwt_measurement *m = all.items; m && m < all.items + all.count; m++) {
            if (m->profile && w == 0)
                hwt_append(saved, sizeof saved, "%s%s", *saved ? ", " : "", m->events->name);
            hwt_measurement *kept =
                m->profile && hwt_find_tally(m, wanted.items[w].name)
                    ? hwt_measurements_add(&results->arena, &results->measurements, NULL)
                    : NULL;
            if (kept)
                *kept = *m;
        }
        if (results->measurements.count == known)
            code = fail_usage(err, "record it, or choose one that is there",
                              "there is no profile of %.200s, only of %s", wanted.items[w].name,
                              saved);
    }
    hwt_event_list_free(&wanted);
    return results->arena.failed ? hwt_fail_no_memory(err) : code;
}

const hwt_profile *profile_without_offsets(hwt_measurements profiles, hwt_arena *arena)
{
    profile_builder b = builder_start(arena, profiles.count);
    b.drops_offsets = true;
    for (size_t i = 0; i < profiles.count; i++)
        profile_copy(&b, i, &profiles.items[i], &(copy_options){0});
    return builder_finish(&b);
}
