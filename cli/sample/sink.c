#include "sample/sink.h"

#include "base/text.h"

/* Past this, threads share one row, so that a server that keeps starting them takes no more. */
enum { MOST_THREADS = 4096 };

/* Linux reports an exec before it has set the arguments, so this many later samples try again. */
enum { COMMAND_TRIES = 64 };

enum { MAX_KERNEL_DEPTH = 128, MAX_LOCATIONS = MAX_KERNEL_DEPTH + MAX_RAW_DEPTH + 4 };

/* Marks a stack's location that came from the link register, and so may not be a caller. */
#define FROM_LINK_REGISTER (UINT32_C(1) << 31)
/* Marks an exact address, which comes before the location that was interrupted. */
#define IS_EXACT (UINT32_C(1) << 30)
/* With that: the link register holds the interrupted function's return address. */
#define BEFORE_ANY_CALL (UINT32_C(1) << 29)
#define LOCATION_BITS (BEFORE_ANY_CALL - 1)

bool sink_open(sample_sink *sink, hwt_arena *arena, size_t event_count, bool keeps_time_order)
{
    *sink = (sample_sink){.arena = arena,
                          .builder = builder_start(arena, event_count),
                          .counts.event_count = event_count};
    sink->builder.keeps_time_order = keeps_time_order;
    return !arena->failed;
}

void sink_free(sample_sink *sink)
{
    builder_free(&sink->builder);
    counts_free(&sink->counts);
    symboliser_free(&sink->symbols);
}

/* Returns whether the process has one now. */
static bool update_command(sample_sink *sink, uint64_t pid)
{
    hwt_arena scratch = {0};
    hwt_strings command = sink->read_command ? sink->read_command(pid, &scratch) : (hwt_strings){0};
    sink->arena->failed |= scratch.failed;
    if (!scratch.failed)
        builder_set_command(&sink->builder, pid, &command);
    hwt_arena_free(&scratch);
    return command.count > 0;
}

void sink_note_exec(sample_sink *sink, uint64_t pid)
{
    bool has_command = pid == sink->launched_pid;
    if (has_command) {
        builder_set_command(&sink->builder, pid, &sink->launched_command);
        sink->launched_pid = 0;
    } else if (builder_has_process(&sink->builder, pid)) {
        has_command = update_command(sink, pid);
    }
    space *process = spaces_find(&sink->symbols.spaces, pid);
    if (process) {
        space_clear(&sink->symbols.spaces, process);
        process->command_tries = has_command ? 0 : COMMAND_TRIES;
    }
}

static uint32_t thread_of(sample_sink *sink, const raw_sample *sample)
{
    profile_builder *b = &sink->builder;
    thread_info thread = sample->thread;
    if (b->profile.thread_count >= MOST_THREADS && !builder_has_thread(b, thread))
        thread = (thread_info){0, 0, "[other threads]"};
    size_t known = b->profile.process_count;
    uint32_t index = builder_thread(b, thread);
    unsigned tries = sample->space ? sample->space->command_tries : 0;
    if (!thread.pid || (b->profile.process_count == known && tries == 0))
        return index;
    bool has_command = update_command(sink, thread.pid);
    if (tries > 0)
        spaces_find(&sink->symbols.spaces, sample->space->pid)->command_tries =
            has_command ? 0 : tries - 1;
    return index;
}

/* Returns how many locations it wrote. A return address is after its call, and may be on the next
 * line or in the next function, so 1 is taken from it. */
static size_t locate(symboliser *symbols, const raw_sample *sample, uint32_t *locations)
{
    const space *process = sample->space;
    size_t depth = 0;
    if (sample->placeholder)
        locations[depth++] = symboliser_placeholder(symbols, sample->placeholder);
    else if (sample->is_in_kernel && sample->kernel_depth == 0)
        locations[depth++] = symboliser_placeholder(symbols, KERNEL_MODULE);
    for (size_t i = 0; sample->is_in_kernel && i < sample->kernel_depth && i < MAX_KERNEL_DEPTH;
         i++)
        locations[depth++] = symboliser_in_kernel(symbols, sample->kernel_addresses[i] - (i > 0));
    if (sample->depth == 0 && depth > 0)
        return depth;
    uint64_t link = sample->link_register, exact = sample->exact_address;
    bool is_link_saved = sample->depth >= 2 && link == sample->addresses[1];
    if (exact && !depth && sample->depth && exact != sample->addresses[0] &&
        symboliser_locate(symbols, process, exact, &locations[depth]))
        locations[depth++] |= IS_EXACT | (is_link_saved ? BEFORE_ANY_CALL : 0);
    if (sample->depth == 0 ||
        !symboliser_locate(symbols, process, sample->addresses[0], &locations[depth]))
        locations[depth] = symboliser_placeholder(symbols, UNKNOWN_MODULE);
    depth++;
    if (link && !is_link_saved && symboliser_locate(symbols, process, link - 1, &locations[depth]))
        locations[depth++] |= FROM_LINK_REGISTER;
    /* Past an address that is not code, the walk was following something other than frames. */
    for (size_t i = 1; i < sample->depth && i < MAX_RAW_DEPTH; i++, depth++)
        if (!symboliser_locate(symbols, process, sample->addresses[i] - 1, &locations[depth]))
            break;
    return depth;
}

uint32_t sink_stack(sample_sink *sink, const raw_sample *sample)
{
    uint32_t locations[MAX_LOCATIONS];
    size_t depth = locate(&sink->symbols, sample, locations);
    sink->arena->failed |= sink->symbols.arena.failed;
    return builder_stack(&sink->builder, thread_of(sink, sample), locations, depth);
}

uint32_t sink_add(sample_sink *sink, const raw_sample *sample)
{
    profile_builder *b = &sink->builder;
    uint32_t stack = sink_stack(sink, sample);
    builder_add_weight(
        b, stack, sample->event,
        (profile_weight){sample->count, sample->value, sample->is_off_cpu ? sample->value : 0});
    builder_add_sample(b, (profile_sample){sample->time_ns, sample->value, stack, sample->event,
                                           sample->is_off_cpu});
    return stack;
}

uint64_t sink_add_wait(sample_sink *sink, const raw_sample *wait)
{
    if (!sink->kept.count) {
        sink_add(sink, wait);
        return wait->value;
    }
    uint64_t end_ns = wait->time_ns + wait->value, sum = 0;
    for (raw_sample part = *wait;
         (part.value = stretches_next_part(&sink->kept, &part.time_ns, end_ns));
         part.time_ns += part.value) {
        sink_add(sink, &part);
        sum += part.value;
    }
    return sum;
}

static void scale(uint64_t *value, double factor)
{
    *value = (uint64_t)((double)*value * factor + 0.5);
}

void sink_scale(sample_sink *sink, size_t event, double factor)
{
    hwt_profile *p = &sink->builder.profile;
    for (size_t i = 0; i < p->stack_count && !sink->arena->failed; i++)
        scale(&p->stacks[i].weights[event].value, factor);
    for (size_t i = 0; i < p->sample_count && !sink->arena->failed; i++)
        scale(&p->samples[i].value, p->samples[i].event == event ? factor : 1);
    scale(&p->events[event].counted, factor);
    scale(&p->events[event].period, factor);
}

void sink_add_counts(sample_sink *sink, const raw_sample *sample, const uint64_t *words,
                     size_t count)
{
    uint32_t list[MAX_LOCATIONS];
    size_t length = locate(&sink->symbols, sample, list);
    list[0] = thread_of(sink, sample);
    uint32_t callers = counts_callers(&sink->counts, list, length);
    counts_add(&sink->counts, callers, &sink->symbols, sample->space, words, count);
    sink->arena->failed |= sink->symbols.arena.failed || sink->counts.arena.failed;
}

static const frame_list *frames_at(const frame_list *names, const profile_stack *stack, size_t i)
{
    return &names[stack->frames[i] & LOCATION_BITS];
}

typedef enum kinship { NOT_KNOWN, ONE_FUNCTION, TWO_FUNCTIONS } kinship;

static kinship kinship_of(const hwt_profile *p, const frame_list *a, const frame_list *b)
{
    const profile_function *first = function_of(p, a->frames[a->count - 1]);
    const profile_function *second = function_of(p, b->frames[b->count - 1]);
    if (!first->name || !second->name)
        return NOT_KNOWN;
    /* Not every system tells a function's file at each of its addresses. */
    bool is_same = first == second || (first->name == second->name && !first->has_namesake);
    return is_same ? ONE_FUNCTION : TWO_FUNCTIONS;
}

/* Once a function has called another, the link register points back into the function itself. */
static bool is_stale_link(const hwt_profile *p, const frame_list *names, const profile_stack *stack,
                          size_t i)
{
    return (stack->frames[i] & FROM_LINK_REGISTER) &&
           kinship_of(p, frames_at(names, stack, i), frames_at(names, stack, i - 1)) !=
               TWO_FUNCTIONS;
}

/*
 * Returns where the callers of an exact address begin. Between the event and its interrupt, the
 * thread may have made a call or two, returned, or returned and made another call.
 */
static size_t first_caller_of_exact(const hwt_profile *p, const frame_list *names,
                                    const profile_stack *stack)
{
    enum { INTERRUPTED = 1, FARTHEST_CALLER = 4 };
    const frame_list *exact = frames_at(names, stack, 0);
    if (kinship_of(p, exact, frames_at(names, stack, INTERRUPTED)) != TWO_FUNCTIONS)
        return INTERRUPTED + 1;
    bool has_made_no_call = stack->frames[0] & BEFORE_ANY_CALL;
    for (size_t i = INTERRUPTED + 1; i < stack->depth && i <= FARTHEST_CALLER; i++) {
        if (is_stale_link(p, names, stack, i))
            continue;
        if (kinship_of(p, exact, frames_at(names, stack, i)) == ONE_FUNCTION)
            return i + 1;
        has_made_no_call |= (stack->frames[i] & FROM_LINK_REGISTER) != 0;
    }
    return has_made_no_call ? INTERRUPTED + 1 : INTERRUPTED;
}

static size_t frames_of_locations(const hwt_profile *p, const profile_stack *stack,
                                  const void *context, uint32_t *frames)
{
    const frame_list *names = context;
    bool has_exact = stack->depth && (stack->frames[0] & IS_EXACT);
    size_t first_caller = has_exact ? first_caller_of_exact(p, names, stack) : 1;
    size_t depth = 0;
    for (size_t i = 0; i < stack->depth; i = i ? i + 1 : first_caller) {
        const frame_list *list = frames_at(names, stack, i);
        if (is_stale_link(p, names, stack, i))
            continue;
        /* A kernel with no names is one frame. */
        if (depth && frames[depth - 1] == *list->frames &&
            hwt_same_text(function_of(p, *list->frames)->name, KERNEL_MODULE))
            continue;
        for (size_t f = 0; f < list->count && depth < MAX_STACK_DEPTH; f++)
            frames[depth++] = list->frames[f];
    }
    return depth;
}

hwt_profile *sink_finish(sample_sink *sink, module_namer *namer, hwt_strings *warnings)
{
    const frame_list *names = symboliser_name(&sink->symbols, namer, &sink->builder, warnings);
    if (names) {
        builder_rewrite_stacks(&sink->builder, frames_of_locations, names);
        counts_move(&sink->counts, &sink->symbols, names, &sink->builder);
    }
    return builder_finish(&sink->builder);
}
