#include "sample/linux/thread_ends.h"

#include "base/number.h"

/* A stack that is some thread's latest. */
typedef struct last_stack {
    uint32_t stack;
    uint64_t period;  /* the value of its latest sample */
    uint64_t periods; /* the sum of those for the threads that ended here */
} last_stack;

void ends_note_sample(thread_ends *ends, hwt_arena *arena, const raw_sample *sample, uint32_t stack)
{
    size_t index = hwt_map_get(&ends->by_stack, stack);
    if (index == HWT_ABSENT) {
        last_stack *all = hwt_arena_grow(arena, ends->stacks, ends->stack_count, sizeof *all);
        if (!all)
            return;
        ends->stacks = all;
        index = ends->stack_count++;
        all[index] = (last_stack){.stack = stack};
        arena->failed |= !hwt_map_put(&ends->by_stack, stack, index);
    }
    ends->stacks[index].period = sample->value;
    ends->sampled += sample->value;
    ends->latest_value = sample->value;
    arena->failed |= !hwt_map_put(&ends->last_samples, sample->thread.id, index + 1);
}

void ends_note_exit(thread_ends *ends, uint64_t thread)
{
    size_t number = hwt_map_get(&ends->last_samples, thread);
    ends->exits++;
    if (number == HWT_ABSENT || number == 0) {
        ends->unsampled_periods += ends->period ? ends->period : ends->latest_value;
        return;
    }
    ends->stacks[number - 1].periods += ends->stacks[number - 1].period;
    hwt_map_put(&ends->last_samples, thread, 0);
}

uint64_t ends_add_rest(const thread_ends *ends, sample_sink *sink, uint16_t event, uint64_t counted)
{
    enum { FEWEST_EXITS = 8, NOTABLE_PART = 50 };
    uint64_t periods = ends->unsampled_periods, added = 0;
    for (size_t i = 0; i < ends->stack_count; i++)
        periods += ends->stacks[i].periods;
    uint64_t rest = counted > ends->sampled ? counted - ends->sampled : 0;
    rest = rest < periods ? rest : periods;
    if (ends->exits < FEWEST_EXITS || rest <= counted / NOTABLE_PART)
        return 0;
    for (size_t i = 0; i < ends->stack_count; i++) {
        uint64_t value = (uint64_t)((hwt_u128)rest * ends->stacks[i].periods / periods);
        builder_add_weight(&sink->builder, ends->stacks[i].stack, event,
                           (profile_weight){.value = value});
        added += value;
    }
    if (ends->unsampled_periods) {
        uint32_t stack = sink_stack(sink, &(raw_sample){.thread = {0, 0, "[short threads]"},
                                                        .placeholder = UNSAMPLED_MODULE});
        builder_add_weight(&sink->builder, stack, event, (profile_weight){.value = rest - added});
        added = rest;
    }
    return added;
}

void ends_free(thread_ends *ends)
{
    hwt_map_free(&ends->last_samples);
    hwt_map_free(&ends->by_stack);
}
