#include "support/profiles.h"

#include "support/fuzz.h"

void __wrap_images_note_mapping(symboliser *symbols, space *s, const code_mapping *code);

/* The real one would open the fuzzed path. */
void __wrap_images_note_mapping(symboliser *symbols, space *s, const code_mapping *code)
{
    uint32_t index = (uint32_t)symboliser_module(symbols, code->path, code->inode);
    space_map(&symbols->spaces, s,
              (mapping){code->start, code->start + code->size, code->offset, index});
}

static void name_nothing(const module *m, code_place *places, size_t count, profile_builder *b,
                         hwt_strings *warnings)
{
    (void)m, (void)places, (void)count, (void)b, (void)warnings;
}

sample_totals check_profile(sample_sink *sink, module_namer *namer)
{
    CHECK(!sink->arena->failed && !sink->symbols.spaces.is_out_of_memory);
    size_t unnamed_stacks = sink->builder.profile.stack_count + sink->counts.row_count;
    bool is_simulated = sink->counts.row_count > 0;
    const hwt_profile *profile = sink_finish(sink, namer ? namer : name_nothing, NULL);
    CHECK(profile && profile->stack_count <= unnamed_stacks);
    sample_totals totals = {0};
    for (size_t i = 0; i < profile->stack_count; i++) {
        const profile_stack *stack = &profile->stacks[i];
        CHECK((stack->weights->samples > 0 || stack->weights->waiting > 0 || is_simulated) &&
              stack->thread < profile->thread_count);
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
