#include "support/profiles.h"

#include "support/fuzz.h"

sample_totals check_profile(const sample_store *store, naming *names, profile_builder *b)
{
    CHECK(!store->arena.failed && !store->spaces.is_out_of_memory);
    store_build(store, names, b);
    const hwt_profile *profile = builder_finish(b);
    CHECK(profile && profile->stack_count <= store->stacks.count);
    sample_totals totals = {0};
    for (size_t i = 0; i < profile->stack_count; i++) {
        const profile_stack *stack = &profile->stacks[i];
        CHECK(stack->weights->samples > 0 && stack->thread < profile->thread_count);
        CHECK(stack->depth > 0 && stack->depth <= MAX_STACK_DEPTH);
        for (size_t f = 0; f < stack->depth; f++)
            CHECK(stack->frames[f] < profile->frame_count &&
                  module_of(profile, function_of(profile, stack->frames[f])));
        CHECK(!profile->frames[stack->frames[stack->depth - 1]].is_inlined ||
              stack->depth == MAX_STACK_DEPTH);
        totals.samples += stack->weights->samples;
        totals.value += stack->weights->value;
    }
    return totals;
}
