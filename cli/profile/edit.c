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

static void add_sampling(profile_builder *b, const hwt_measurement *m)
{
    profile_event *sum = b->profile.events;
    const profile_event *added = &m->profile->events[m->profile_event];
    bool is_first = !b->profile.unwind;
    sum->frequency = is_first || sum->frequency == added->frequency ? added->frequency : 0;
    sum->period = is_first || sum->period == added->period ? added->period : 0;
    sum->lost += added->lost;
    sum->throttled += added->throttled;
    b->profile.unwind = hwt_arena_copy(b->arena, m->profile->unwind ? m->profile->unwind : "fp");
}

/* `same` is the builder's function that the frame's own matches, or HWT_ABSENT. The frame joins it
 * if only their folders differ. */
static uint32_t copy_frame(profile_builder *b, frame_info frame, size_t same)
{
    const profile_function *f = same == HWT_ABSENT ? NULL : &b->profile.functions[same];
    if (f && (!f->file || !frame.function_file ||
              strcmp(base_name(f->file), base_name(frame.function_file)) == 0)) {
        const char *module = module_of(&b->profile, f);
        if (frame.function && strcmp(module, frame.module) != 0)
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

/* Adds the measurement's event to the builder's only one, from the threads that have this id or
 * name; from all if thread is NULL. */
static void add_profile(profile_builder *b, const hwt_measurement *m, const char *thread,
                        bool keeps_offsets)
{
    const hwt_profile *from = m->profile;
    if (b->arena->failed)
        return;
    add_sampling(b, m);
    hwt_arena scratch = {0};
    const size_t *same = match_functions(from, &b->profile, NO_RENAMED_PROGRAM, &scratch);
    /* Each is one more than the frame's new index, or 0 until the frame is first used. */
    uint32_t *moved = hwt_arena_array(&scratch, from->frame_count, sizeof *moved);
    b->arena->failed |= scratch.failed;
    for (size_t s = 0; s < from->stack_count && !b->arena->failed; s++) {
        const profile_stack *stack = &from->stacks[s];
        profile_weight weight = stack->weights[m->profile_event];
        if ((!weight.samples && !weight.value) || !is_wanted(&from->threads[stack->thread], thread))
            continue;
        uint32_t frames[MAX_STACK_DEPTH];
        for (size_t i = 0; i < stack->depth && !b->arena->failed; i++) {
            uint32_t old = stack->frames[i];
            if (!moved[old]) {
                frame_info frame = describe_frame(from, old);
                frame.offset = keeps_offsets || !frame.function ? frame.offset : NO_OFFSET;
                moved[old] = 1 + copy_frame(b, frame, same[from->frames[old].function]);
            }
            frames[i] = moved[old] - 1;
        }
        uint32_t copy = builder_stack(b, copy_thread(b, from, stack->thread), frames, stack->depth);
        builder_add_weight(b, copy, 0, weight);
    }
    hwt_arena_free(&scratch);
}

int profiles_merge(profile_merger *p, hwt_merger *merger, const hwt_results *added,
                   const char *path, hwtally_error *err)
{
    hwt_arena *arena = &merger->results.arena;
    for (size_t i = 0; i < added->measurements.count; i++) {
        const hwt_measurement *m = &added->measurements.items[i];
        size_t index = m->profile ? hwt_merger_place_like(merger, m) : HWT_ABSENT;
        if (index == HWT_ABSENT)
            continue;
        if (merger->results.measurements.items[index].event_count > 1)
            return fail_usage(err, "report them apart",
                              "%.300s and an earlier profile of that name sampled different events",
                              path);
        while (p->count <= index &&
               (p->builders = hwt_arena_grow(arena, p->builders, p->count, sizeof *p->builders)))
            p->count++;
        if (!p->builders) {
            p->count = 0;
            return hwt_fail_no_memory(err);
        }
        if (!p->builders[index].arena)
            p->builders[index] = builder_start(arena, 1);
        add_profile(&p->builders[index], m, NULL, true);
    }
    return HWTALLY_OK;
}

void profiles_finish_merging(profile_merger *p, hwt_merger *merger)
{
    for (size_t i = 0; i < p->count; i++)
        if (p->builders[i].arena)
            merger->results.measurements.items[i].profile = builder_finish(&p->builders[i]);
    *p = (profile_merger){0};
}

int profiles_keep_thread(hwt_results *results, const char *thread, hwtally_error *err)
{
    bool is_found = false;
    for (size_t i = 0; i < results->measurements.count; i++) {
        hwt_measurement *m = &results->measurements.items[i];
        if (!m->profile)
            continue;
        profile_builder b = builder_start(&results->arena, 1);
        add_profile(&b, m, thread, true);
        m->profile_event = 0;
        if (!(m->profile = builder_finish(&b)))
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

const hwt_profile *profile_without_offsets(const hwt_measurement *m, hwt_arena *arena)
{
    profile_builder b = builder_start(arena, 1);
    add_profile(&b, m, NULL, false);
    return builder_finish(&b);
}
