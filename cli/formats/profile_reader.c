#include "formats/profile_reader.h"

#include "profile/builder.h"

/* The builder's index for each item of one of the file's arrays, which may repeat an item. */
typedef struct index_map {
    uint32_t *items;
    size_t count;
} index_map;

static index_map start_map(json_reader *r, const json_t *array)
{
    return (index_map){hwt_arena_array(r->arena, json_array_size(array), sizeof(uint32_t)), 0};
}

static index_map read_frames(json_reader *r, const json_t *array, profile_builder *b)
{
    index_map map = start_map(r, array);
    while (map.count < json_array_size(array) && reader_is_sound(r)) {
        const json_t *object = json_array_get(array, map.count);
        frame_info frame = {.module = read_required_text(r, object, "module"),
                            .function = read_text(r, object, "function"),
                            .function_file = read_text(r, object, "function_file"),
                            .file = read_text(r, object, "file"),
                            .offset = read_count(r, object, "offset"),
                            .line = read_small_count(r, object, "line", UINT32_MAX),
                            .source_hash = read_small_count(r, object, "source_hash", UINT32_MAX),
                            .is_inlined = read_flag(r, object, "inlined"),
                            .has_namesake = read_flag(r, object, "namesake")};
        bool has_instruction = json_is_number(json_object_get(object, "instruction"));
        uint64_t instruction = read_count(r, object, "instruction");
        frame.offset_in_function =
            has_instruction && !frame.function ? instruction - frame.offset : 0;
        frame.offset = has_instruction ? instruction : frame.function ? NO_OFFSET : frame.offset;
        if (reader_is_sound(r))
            map.items[map.count++] = builder_frame(b, frame);
    }
    return map;
}

static void read_modules(json_reader *r, const json_t *array, profile_builder *b)
{
    for (size_t i = 0; i < json_array_size(array) && reader_is_sound(r); i++) {
        const char *path = read_required_text(r, json_array_get(array, i), "path");
        const char *build_id = read_text(r, json_array_get(array, i), "build_id");
        if (reader_is_sound(r))
            builder_set_build_id(b, path, build_id);
    }
}

static void read_processes(json_reader *r, const json_t *array, profile_builder *b)
{
    for (size_t i = 0; i < json_array_size(array) && reader_is_sound(r); i++) {
        uint64_t pid = read_count(r, json_array_get(array, i), "pid");
        hwt_strings command = read_strings(r, json_array_get(array, i), "command");
        if (reader_is_sound(r))
            builder_set_command(b, pid, &command);
    }
}

static index_map read_threads(json_reader *r, const json_t *array, profile_builder *b)
{
    index_map map = start_map(r, array);
    while (map.count < json_array_size(array) && reader_is_sound(r)) {
        const json_t *object = json_array_get(array, map.count);
        thread_info thread = {read_count(r, object, "pid"), read_count(r, object, "id"),
                              read_required_text(r, object, "name")};
        if (reader_is_sound(r))
            map.items[map.count++] = builder_thread(b, thread);
    }
    return map;
}

/* Adds the stack to the map, and returns its value. */
static uint64_t read_stack(json_reader *r, const json_t *object, const index_map *frames,
                           const index_map *threads, index_map *stacks, profile_builder *b)
{
    const json_t *indexes = read_array(r, object, "frames");
    size_t depth = json_array_size(indexes);
    uint64_t thread = read_count(r, object, "thread");
    if (depth == 0 || depth > MAX_STACK_DEPTH)
        reader_complain(r, "frames", "of a stack is empty, or more than 1,024 deep");
    if (thread >= threads->count)
        reader_complain(r, "thread", "of a stack is not one of the profile's");
    uint32_t stack[MAX_STACK_DEPTH];
    for (size_t i = 0; i < depth && reader_is_sound(r); i++) {
        uint64_t index = count_from(r, json_array_get(indexes, i), "frames");
        if (index < frames->count)
            stack[i] = frames->items[index];
        else
            reader_complain(r, "frames", "of a stack has one that is not the profile's");
    }
    profile_weight weight = {read_count(r, object, "samples"), read_count(r, object, "value"),
                             read_count(r, object, "waiting")};
    if (weight.waiting > weight.value)
        reader_complain(r, "waiting", "of a stack is more than its value");
    if (reader_is_sound(r)) {
        stacks->items[stacks->count] = builder_stack(b, threads->items[thread], stack, depth);
        builder_add_weight(b, stacks->items[stacks->count++], 0, weight);
    }
    return weight.value;
}

/* An item of the array `key`. False if it has under three numbers; a missing fourth is 0. */
static bool read_numbers(json_reader *r, const json_t *item, const char *key, uint64_t numbers[4])
{
    for (size_t i = 0; i < 4; i++)
        numbers[i] = i < json_array_size(item) ? count_from(r, json_array_get(item, i), key) : 0;
    return json_array_size(item) >= 3;
}

static void read_timeline(json_reader *r, const json_t *array, const index_map *stacks,
                          profile_builder *b)
{
    b->keeps_time_order = true;
    for (size_t i = 0; i < json_array_size(array) && reader_is_sound(r); i++) {
        uint64_t numbers[4];
        if (!read_numbers(r, json_array_get(array, i), "timeline", numbers) ||
            numbers[1] >= stacks->count)
            reader_complain(r, "timeline", "has a sample that is not a time, a stack and a value");
        else
            builder_add_sample(b, (profile_sample){numbers[0], numbers[2],
                                                   stacks->items[numbers[1]], 0, numbers[3] > 0});
    }
}

static void read_instructions(json_reader *r, const json_t *array, const index_map *frames,
                              profile_builder *b)
{
    for (size_t i = 0; i < json_array_size(array) && reader_is_sound(r); i++) {
        uint64_t numbers[4];
        bool is_whole = read_numbers(r, json_array_get(array, i), "instructions", numbers);
        size_t outermost = json_array_size(json_array_get(array, i)) > 3 ? 3 : 0;
        if (!is_whole || numbers[0] >= frames->count || numbers[outermost] >= frames->count)
            reader_complain(r, "instructions",
                            "has one that is not a frame, an offset and a value");
        else if (reader_is_sound(r))
            builder_add_instruction(
                b,
                (profile_instruction){.offset = numbers[1],
                                      .frame = frames->items[numbers[0]],
                                      .outermost = frames->items[numbers[outermost]]},
                0, &numbers[2], 1);
    }
}

void read_profile(json_reader *r, const json_t *object, hwt_measurement *m)
{
    const json_t *profile = json_object_get(object, "profile");
    if (!json_is_object(profile))
        reader_complain(r, "profile", "is missing");
    if (m->event_count != 1)
        reader_complain(r, "events", "of a profile is not one event");
    profile_builder b = builder_start(r->arena, 1);
    if (!reader_is_sound(r))
        return;
    b.profile.events[0] = (profile_event){.frequency = read_count(r, profile, "frequency"),
                                          .period = read_count(r, profile, "period"),
                                          .lost = read_count(r, profile, "lost"),
                                          .throttled = read_count(r, profile, "throttled"),
                                          .stack_samples = read_count(r, profile, "stack_samples"),
                                          .counted = read_count(r, profile, "counted"),
                                          .is_precise = read_flag(r, profile, "precise"),
                                          .unwind = read_text(r, profile, "unwind")};
    b.profile.formulas = read_text(r, profile, "formulas");
    index_map frames = read_frames(r, read_objects(r, profile, "frames"), &b);
    read_modules(r, read_objects(r, profile, "modules"), &b);
    read_processes(r, read_objects(r, profile, "processes"), &b);
    index_map threads = read_threads(r, read_objects(r, profile, "threads"), &b);
    const json_t *stacks = read_objects(r, profile, "stacks");
    index_map stack_map = start_map(r, stacks);
    hwt_u128 sum = 0;
    for (size_t i = 0; i < json_array_size(stacks) && reader_is_sound(r); i++)
        sum += read_stack(r, json_array_get(stacks, i), &frames, &threads, &stack_map, &b);
    read_timeline(r, read_array(r, profile, "timeline"), &stack_map, &b);
    read_instructions(r, read_array(r, profile, "instructions"), &frames, &b);
    /* Tools that hold numbers as doubles may have rounded a large total. */
    double total = m->events->divisor ? hwt_tally_value(m->events) : 0, gap = (double)sum - total;
    if (sum > INT64_MAX || gap > total * 1e-9 || -gap > total * 1e-9)
        reader_complain(r, "stacks", "do not add up to the event's value");
    m->profile = builder_finish(&b);
}
