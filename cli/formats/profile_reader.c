#include "formats/profile_reader.h"

#include "profile/builder.h"

static hwt_frame read_frame(json_reader *r, const json_t *object)
{
    return (hwt_frame){.function = read_text(r, object, "function"),
                       .module = read_required_text(r, object, "module"),
                       .file = read_text(r, object, "file"),
                       .offset = read_count(r, object, "offset"),
                       .line = read_small_count(r, object, "line", UINT32_MAX),
                       .is_inlined = read_flag(r, object, "inlined")};
}

static hwt_stack read_stack(json_reader *r, const json_t *object, const hwt_profile *p)
{
    const json_t *indexes = read_array(r, object, "frames");
    size_t depth = json_array_size(indexes);
    uint64_t thread = read_count(r, object, "thread");
    if (depth == 0 || depth > MAX_STACK_DEPTH)
        reader_complain(r, "frames", "of a stack is empty, or more than 1,024 deep");
    if (thread >= p->thread_count)
        reader_complain(r, "thread", "of a stack is not one of the profile's");
    uint32_t *frames = reader_is_sound(r) ? hwt_arena_array(r->arena, depth, sizeof *frames) : NULL;
    for (size_t i = 0; frames && i < depth; i++) {
        uint64_t index = count_from(r, json_array_get(indexes, i), "frames");
        if (index >= p->frame_count)
            reader_complain(r, "frames", "of a stack has one that is not the profile's");
        frames[i] = (uint32_t)index;
    }
    return (hwt_stack){frames, (uint32_t)depth, (uint32_t)thread, read_count(r, object, "samples"),
                       read_count(r, object, "value")};
}

static void read_stacks(json_reader *r, const json_t *stacks, hwt_profile *p,
                        const hwt_tally *event)
{
    hwt_u128 sum = 0;
    for (; p->stack_count < json_array_size(stacks) && reader_is_sound(r); p->stack_count++) {
        p->stacks[p->stack_count] = read_stack(r, json_array_get(stacks, p->stack_count), p);
        sum += p->stacks[p->stack_count].value;
    }
    /* Tools that hold numbers as doubles may have rounded a large total. */
    double total = event->divisor ? hwt_tally_value(event) : 0, gap = (double)sum - total;
    if (sum > INT64_MAX || gap > total * 1e-9 || -gap > total * 1e-9)
        reader_complain(r, "stacks", "do not add up to the event's value");
}

void read_profile(json_reader *r, const json_t *object, hwt_measurement *m)
{
    const json_t *profile = json_object_get(object, "profile");
    if (!json_is_object(profile))
        reader_complain(r, "profile", "is missing");
    if (m->event_count != 1)
        reader_complain(r, "events", "of a profile is not one event");
    const json_t *frames = read_objects(r, profile, "frames"),
                 *threads = read_objects(r, profile, "threads");
    const json_t *stacks = read_objects(r, profile, "stacks");
    hwt_profile *p = hwt_arena_array(r->arena, 1, sizeof *p);
    if (!p || !reader_is_sound(r))
        return;
    *p = (hwt_profile){
        .frames = hwt_arena_array(r->arena, json_array_size(frames), sizeof *p->frames),
        .threads = hwt_arena_array(r->arena, json_array_size(threads), sizeof *p->threads),
        .stacks = hwt_arena_array(r->arena, json_array_size(stacks), sizeof *p->stacks),
        .frequency = read_count(r, profile, "frequency"),
        .period = read_count(r, profile, "period"),
        .lost = read_count(r, profile, "lost"),
        .throttled = read_count(r, profile, "throttled"),
        .unwind = read_text(r, profile, "unwind")};
    for (; p->frame_count < json_array_size(frames) && reader_is_sound(r); p->frame_count++)
        p->frames[p->frame_count] = read_frame(r, json_array_get(frames, p->frame_count));
    for (; p->thread_count < json_array_size(threads) && reader_is_sound(r); p->thread_count++) {
        const json_t *thread = json_array_get(threads, p->thread_count);
        p->threads[p->thread_count] =
            (hwt_sampled_thread){read_count(r, thread, "pid"), read_count(r, thread, "id"),
                                 read_required_text(r, thread, "name")};
    }
    read_stacks(r, stacks, p, m->events);
    m->profile = p;
}
