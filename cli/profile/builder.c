#include "profile/builder.h"

#include "base/number.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* Returns whether the key is new. */
static bool place(profile_builder *b, interner *table, const void *key, size_t size, size_t *index)
{
    size_t known = table->count;
    *index = b->arena->failed ? HWT_ABSENT : intern(table, b->arena, key, size);
    return *index == known;
}

uint32_t builder_frame(profile_builder *b, hwt_frame frame)
{
    hwt_profile *p = &b->profile;
    frame.function = intern_text(&b->texts, b->arena, frame.function);
    frame.module = intern_text(&b->texts, b->arena, frame.module);
    frame.file = intern_text(&b->texts, b->arena, frame.file);
    frame.offset = frame.function ? 0 : frame.offset;
    const uint64_t key[] = {(uintptr_t)frame.function, (uintptr_t)frame.module,
                            (uintptr_t)frame.file, frame.offset,
                            (uint64_t)frame.line << 1 | frame.is_inlined};
    size_t index;
    if (place(b, &b->frames, key, sizeof key, &index) &&
        (p->frames = hwt_arena_grow(b->arena, p->frames, index, sizeof frame)))
        p->frames[p->frame_count++] = frame;
    return (uint32_t)index;
}

uint32_t builder_thread(profile_builder *b, hwt_sampled_thread thread)
{
    hwt_profile *p = &b->profile;
    thread.name = intern_text(&b->texts, b->arena, thread.name);
    const uint64_t key[] = {thread.pid, thread.id, (uintptr_t)thread.name};
    size_t index;
    if (place(b, &b->threads, key, sizeof key, &index) &&
        (p->threads = hwt_arena_grow(b->arena, p->threads, index, sizeof thread)))
        p->threads[p->thread_count++] = thread;
    return (uint32_t)index;
}

void builder_stack(profile_builder *b, hwt_stack stack)
{
    hwt_profile *p = &b->profile;
    uint32_t key[1 + MAX_STACK_DEPTH];
    uint32_t depth = stack.depth < MAX_STACK_DEPTH ? stack.depth : MAX_STACK_DEPTH;
    key[0] = stack.thread;
    memcpy(key + 1, stack.frames, depth * sizeof *key);
    size_t index;
    if (place(b, &b->stacks, key, (1 + depth) * sizeof *key, &index) &&
        (p->stacks = hwt_arena_grow(b->arena, p->stacks, index, sizeof stack)))
        p->stacks[p->stack_count++] =
            (hwt_stack){.frames = (const uint32_t *)b->stacks.items[index].key + 1,
                        .depth = depth,
                        .thread = stack.thread};
    if (b->arena->failed || !p->stacks)
        return;
    p->stacks[index].samples += stack.samples;
    p->stacks[index].value += stack.value;
}

static bool is_wanted(const hwt_sampled_thread *thread, const char *wanted)
{
    uint64_t number;
    return !wanted || strcmp(thread->name, wanted) == 0 ||
           (hwt_is_u64(wanted, 10, &number) && number == thread->id);
}

void builder_add_profile(profile_builder *b, const hwt_profile *from, const char *thread)
{
    hwt_profile *p = &b->profile;
    bool is_first = !p->unwind;
    p->frequency = is_first || p->frequency == from->frequency ? from->frequency : 0;
    p->period = is_first || p->period == from->period ? from->period : 0;
    p->unwind = intern_text(&b->texts, b->arena, from->unwind ? from->unwind : "fp");
    p->lost += from->lost;
    p->throttled += from->throttled;

    /* Each is one more than the frame's new index, or 0 until the frame is first used. */
    uint32_t *moved = calloc(from->frame_count + 1, sizeof *moved);
    b->arena->failed |= !moved;
    for (size_t s = 0; moved && s < from->stack_count && !b->arena->failed; s++) {
        hwt_stack stack = from->stacks[s];
        uint32_t frames[MAX_STACK_DEPTH];
        if (!is_wanted(&from->threads[stack.thread], thread))
            continue;
        for (size_t i = 0; i < stack.depth && i < MAX_STACK_DEPTH; i++) {
            uint32_t old = stack.frames[i];
            moved[old] = moved[old] ? moved[old] : builder_frame(b, from->frames[old]) + 1;
            frames[i] = moved[old] - 1;
        }
        stack.thread = builder_thread(b, from->threads[stack.thread]);
        stack.frames = frames;
        builder_stack(b, stack);
    }
    free(moved);
}

hwt_profile *builder_finish(profile_builder *b)
{
    hwt_profile *result = hwt_arena_array(b->arena, 1, sizeof *result);
    if (result)
        *result = b->profile;
    interner *tables[] = {&b->texts, &b->frames, &b->threads, &b->stacks};
    for (size_t i = 0; i < HWT_LENGTH(tables); i++)
        interner_free(tables[i]);
    return b->arena->failed ? NULL : result;
}
