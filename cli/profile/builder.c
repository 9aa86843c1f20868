#include "profile/builder.h"

#include "base/text.h"
#include "profile/names.h"

#include <stdlib.h>
#include <string.h>

profile_builder builder_start(hwt_arena *arena, size_t event_count)
{
    profile_event *events = hwt_arena_array(arena, event_count, sizeof *events);
    return (profile_builder){.arena = arena,
                             .profile = {.events = events, .event_count = event_count}};
}

/* Sets *index to the key's number, and returns whether the key is new. */
static bool is_new(profile_builder *b, interner *table, const void *key, size_t size, size_t *index)
{
    size_t known = table->count;
    *index = b->arena->failed ? HWT_ABSENT : intern(table, b->arena, key, size);
    return *index == known;
}

static const char *copy_text(profile_builder *b, const char *text)
{
    return intern_text(&b->texts, b->arena, text);
}

static uint32_t add_module(profile_builder *b, const char *path, const char *build_id)
{
    hwt_profile *p = &b->profile;
    size_t index;
    if (is_new(b, &b->modules, path, strlen(path), &index) &&
        (p->modules = hwt_arena_grow(b->arena, p->modules, index, sizeof *p->modules)))
        p->modules[p->module_count++] =
            (profile_module){b->modules.items[index].key, copy_text(b, build_id)};
    if (!b->arena->failed && p->modules && !hwt_same_text(p->modules[index].build_id, build_id))
        p->modules[index].build_id = NULL;
    return (uint32_t)index;
}

static uint32_t add_function(profile_builder *b, const frame_info *frame)
{
    hwt_profile *p = &b->profile;
    profile_function f = {.module = add_module(b, frame->module, frame->build_id)};
    if (frame->function) {
        size_t length = length_without_hash(frame->function);
        size_t text = intern(&b->texts, b->arena, frame->function, length);
        f.name = text == HWT_ABSENT ? "" : b->texts.items[text].key;
        f.file = copy_text(b, frame->function_file);
    } else {
        f.offset = frame->offset - frame->offset_in_function;
    }
    const uint64_t key[] = {f.module, (uintptr_t)f.name, f.name ? (uintptr_t)f.file : f.offset};
    size_t index;
    if (is_new(b, &b->functions, key, sizeof key, &index) &&
        (p->functions = hwt_arena_grow(b->arena, p->functions, index, sizeof f)))
        p->functions[p->function_count++] = f;
    if (p->functions && index < p->function_count)
        p->functions[index].has_namesake |= frame->has_namesake;
    return (uint32_t)index;
}

uint32_t builder_frame(profile_builder *b, frame_info frame)
{
    hwt_profile *p = &b->profile;
    if (b->drops_offsets) {
        frame.offset = frame.function ? NO_OFFSET : frame.offset - frame.offset_in_function;
        frame.offset_in_function = 0;
    }
    profile_frame f = {copy_text(b, frame.file), frame.offset,
                       add_function(b, &frame),  frame.line,
                       frame.source_hash,        frame.is_inlined};
    const uint64_t key[] = {(uintptr_t)f.file, f.offset, (uint64_t)f.function << 32 | f.line,
                            f.is_inlined};
    size_t index;
    if (is_new(b, &b->frames, key, sizeof key, &index) &&
        (p->frames = hwt_arena_grow(b->arena, p->frames, index, sizeof f)))
        p->frames[p->frame_count++] = f;
    return (uint32_t)index;
}

frame_info describe_frame(const hwt_profile *p, uint32_t frame)
{
    const profile_frame *f = &p->frames[frame];
    const profile_function *function = function_of(p, frame);
    return (frame_info){.module = module_of(p, function),
                        .build_id = p->modules[function->module].build_id,
                        .function = function->name,
                        .function_file = function->file,
                        .file = f->file,
                        .offset = f->offset,
                        .offset_in_function = function->name ? 0 : f->offset - function->offset,
                        .line = f->line,
                        .source_hash = f->source_hash,
                        .is_inlined = f->is_inlined,
                        .has_namesake = function->has_namesake};
}

void builder_set_build_id(profile_builder *b, const char *module, const char *build_id)
{
    size_t index = intern_find(&b->modules, module, strlen(module));
    if (index != HWT_ABSENT && !b->arena->failed)
        b->profile.modules[index].build_id = copy_text(b, build_id);
}

static uint32_t add_process(profile_builder *b, uint64_t pid)
{
    hwt_profile *p = &b->profile;
    size_t index;
    if (is_new(b, &b->processes, &pid, sizeof pid, &index) &&
        (p->processes = hwt_arena_grow(b->arena, p->processes, index, sizeof *p->processes)))
        p->processes[p->process_count++] = (profile_process){.pid = pid};
    return (uint32_t)index;
}

void builder_set_command(profile_builder *b, uint64_t pid, const hwt_strings *command)
{
    uint32_t process = add_process(b, pid);
    const char **words = hwt_arena_array(b->arena, command->count, sizeof *words);
    for (size_t i = 0; words && i < command->count; i++)
        words[i] = copy_text(b, command->items[i]);
    if (!b->arena->failed)
        b->profile.processes[process].command = (hwt_strings){words, command->count};
}

uint32_t builder_thread(profile_builder *b, thread_info thread)
{
    hwt_profile *p = &b->profile;
    profile_thread t = {copy_text(b, thread.name), thread.id, add_process(b, thread.pid)};
    const uint64_t key[] = {thread.pid, t.id, (uintptr_t)t.name};
    size_t index;
    if (is_new(b, &b->threads, key, sizeof key, &index) &&
        (p->threads = hwt_arena_grow(b->arena, p->threads, index, sizeof t)))
        p->threads[p->thread_count++] = t;
    return (uint32_t)index;
}

bool builder_has_process(const profile_builder *b, uint64_t pid)
{
    return intern_find(&b->processes, &pid, sizeof pid) != HWT_ABSENT;
}

bool builder_has_thread(const profile_builder *b, thread_info thread)
{
    size_t name = intern_find(&b->texts, thread.name, strlen(thread.name));
    if (name == HWT_ABSENT)
        return false;
    const uint64_t key[] = {thread.pid, thread.id, (uintptr_t)b->texts.items[name].key};
    return intern_find(&b->threads, key, sizeof key) != HWT_ABSENT;
}

uint32_t builder_stack(profile_builder *b, uint32_t thread, const uint32_t *frames, size_t depth)
{
    hwt_profile *p = &b->profile;
    uint32_t key[1 + MAX_STACK_DEPTH];
    depth = depth < MAX_STACK_DEPTH ? depth : MAX_STACK_DEPTH;
    key[0] = thread;
    memcpy(key + 1, frames, depth * sizeof *key);
    size_t index;
    if (is_new(b, &b->stacks, key, (1 + depth) * sizeof *key, &index) &&
        (p->stacks = hwt_arena_grow(b->arena, p->stacks, index, sizeof *p->stacks)))
        p->stacks[p->stack_count++] = (profile_stack){
            .frames = (const uint32_t *)b->stacks.items[index].key + 1,
            .weights = hwt_arena_array(b->arena, p->event_count, sizeof(profile_weight)),
            .depth = (uint32_t)depth,
            .thread = thread};
    return (uint32_t)index;
}

void builder_add_weight(profile_builder *b, uint32_t stack, size_t event, profile_weight weight)
{
    if (b->arena->failed)
        return;
    b->profile.stacks[stack].weights[event].samples += weight.samples;
    b->profile.stacks[stack].weights[event].value += weight.value;
    b->profile.stacks[stack].weights[event].waiting += weight.waiting;
}

void builder_add_instruction(profile_builder *b, profile_instruction place, size_t first_event,
                             const uint64_t *values, size_t count)
{
    while (count > 0 && values[count - 1] == 0)
        count--;
    if (count == 0)
        return;
    hwt_profile *p = &b->profile;
    const uint64_t key[] = {place.frame, place.outermost, place.offset};
    size_t index;
    if (is_new(b, &b->instructions, key, sizeof key, &index) &&
        (p->instructions =
             hwt_arena_grow(b->arena, p->instructions, index, sizeof *p->instructions)))
        p->instructions[p->instruction_count++] = (profile_instruction){
            place.offset, hwt_arena_array(b->arena, p->event_count, sizeof *values), place.frame,
            place.outermost};
    for (size_t i = 0; i < count && p->instructions && !b->arena->failed; i++)
        p->instructions[index].values[first_event + i] += values[i];
}

void builder_add_sample(profile_builder *b, profile_sample sample)
{
    hwt_profile *p = &b->profile;
    if (b->keeps_time_order && !b->arena->failed &&
        (p->samples = hwt_arena_grow(b->arena, p->samples, p->sample_count, sizeof sample)))
        p->samples[p->sample_count++] = sample;
}

void builder_rewrite_stacks(profile_builder *b, stack_rewriter *rewrite, const void *context)
{
    hwt_profile *p = &b->profile;
    size_t count = p->stack_count, kept = 0;
    uint32_t *moved = calloc(count + 1, sizeof *moved);
    b->arena->failed |= !moved;
    interner_free(&b->stacks);
    for (size_t s = 0; moved && s < count && !b->arena->failed; s++) {
        profile_stack old = p->stacks[s];
        uint32_t key[1 + MAX_STACK_DEPTH];
        key[0] = old.thread;
        size_t depth = rewrite(p, &old, context, key + 1), index;
        if (is_new(b, &b->stacks, key, (1 + depth) * sizeof *key, &index))
            p->stacks[kept++] = (profile_stack){(const uint32_t *)b->stacks.items[index].key + 1,
                                                old.weights, (uint32_t)depth, old.thread};
        else
            for (size_t event = 0; event < p->event_count; event++)
                builder_add_weight(b, (uint32_t)index, event, old.weights[event]);
        moved[s] = (uint32_t)index;
    }
    p->stack_count = kept;
    for (size_t i = 0; moved && i < p->sample_count; i++)
        p->samples[i].stack = moved[p->samples[i].stack];
    free(moved);
}

static int earliest_first(const void *left, const void *right)
{
    const profile_sample *a = left, *b = right;
    if (a->time_ns != b->time_ns)
        return a->time_ns < b->time_ns ? -1 : 1;
    if (a->stack != b->stack)
        return a->stack < b->stack ? -1 : 1;
    return a->event - b->event;
}

/* For each function with no file, one more than the index of the only function with a file that
 * has its module and name; otherwise 0 or UINT32_MAX. */
static void find_definitions(const profile_builder *b, uint32_t *definitions)
{
    for (uint32_t i = 0; i < b->profile.function_count; i++) {
        const profile_function *f = &b->profile.functions[i];
        const uint64_t key[] = {f->module, (uintptr_t)f->name, 0};
        size_t fileless = f->file ? intern_find(&b->functions, key, sizeof key) : HWT_ABSENT;
        if (fileless == HWT_ABSENT)
            continue;
        bool is_ambiguous =
            definitions[fileless] || f->has_namesake || b->profile.functions[fileless].has_namesake;
        definitions[fileless] = is_ambiguous ? UINT32_MAX : i + 1;
    }
}

/* Debug information may cover only some of a function's code, such as its inlined copies. */
static void join_fileless_functions(profile_builder *b, hwt_arena *scratch)
{
    hwt_profile *p = &b->profile;
    uint32_t *definitions = hwt_arena_array(scratch, p->function_count, sizeof *definitions);
    uint32_t *moved = hwt_arena_array(scratch, p->function_count, sizeof *moved), kept = 0;
    if (scratch->failed)
        return;
    find_definitions(b, definitions);
    for (size_t i = 0; i < p->function_count; i++) {
        definitions[i] = definitions[i] == UINT32_MAX ? 0 : definitions[i];
        if (!definitions[i]) {
            moved[i] = kept;
            p->functions[kept++] = p->functions[i];
        }
    }
    p->function_count = kept;
    for (size_t i = 0; i < p->frame_count; i++) {
        uint32_t old = p->frames[i].function;
        p->frames[i].function = moved[definitions[old] ? definitions[old] - 1 : old];
    }
}

void builder_free(profile_builder *b)
{
    interner *tables[] = {&b->texts,     &b->modules, &b->functions, &b->frames,
                          &b->processes, &b->threads, &b->stacks,    &b->instructions};
    for (size_t i = 0; i < HWT_LENGTH(tables); i++)
        interner_free(tables[i]);
}

hwt_profile *builder_finish(profile_builder *b)
{
    hwt_arena scratch = {0};
    if (!b->arena->failed)
        join_fileless_functions(b, &scratch);
    b->arena->failed |= scratch.failed;
    hwt_arena_free(&scratch);
    builder_free(b);
    hwt_profile *p = hwt_arena_array(b->arena, 1, sizeof *p);
    if (b->arena->failed)
        return NULL;
    *p = b->profile;
    if (p->sample_count)
        qsort(p->samples, p->sample_count, sizeof *p->samples, earliest_first);
    label_functions(p, b->arena);
    return b->arena->failed ? NULL : p;
}
