#include "formats/profile_writer.h"

#include "profile/builder.h"

/* In version 1 a frame has "function" or "offset" and never both, hence "instruction". */
static void write_frame(hwt_json *json, frame_info frame)
{
    hwt_json_open_one_line(json, NULL, '{');
    hwt_json_optional(json, "function", frame.function);
    hwt_json_string(json, "module", frame.module);
    if (!frame.function)
        hwt_json_u64(json, "offset", frame.offset - frame.offset_in_function);
    if (frame.function ? frame.offset != NO_OFFSET : frame.offset_in_function > 0)
        hwt_json_u64(json, "instruction", frame.offset);
    hwt_json_optional(json, "file", frame.file);
    if (frame.line)
        hwt_json_u64(json, "line", frame.line);
    if (frame.source_hash)
        hwt_json_u64(json, "source_hash", frame.source_hash);
    if (frame.is_inlined)
        hwt_json_bool(json, "inlined", true);
    hwt_json_optional(json, "function_file", frame.function_file);
    if (frame.has_namesake)
        hwt_json_bool(json, "namesake", true);
    hwt_json_close(json, '}');
}

static void write_modules(hwt_json *json, const hwt_profile *p)
{
    bool is_open = false;
    for (size_t i = 0; i < p->module_count; i++) {
        if (!p->modules[i].build_id)
            continue;
        if (!is_open)
            hwt_json_open(json, "modules", '[');
        is_open = true;
        hwt_json_open_one_line(json, NULL, '{');
        hwt_json_string(json, "path", p->modules[i].path);
        hwt_json_string(json, "build_id", p->modules[i].build_id);
        hwt_json_close(json, '}');
    }
    if (is_open)
        hwt_json_close(json, ']');
}

static void write_processes(hwt_json *json, const hwt_profile *p)
{
    bool is_open = false;
    for (size_t i = 0; i < p->process_count; i++) {
        const profile_process *process = &p->processes[i];
        if (process->command.count == 0)
            continue;
        if (!is_open)
            hwt_json_open(json, "processes", '[');
        is_open = true;
        hwt_json_open_one_line(json, NULL, '{');
        hwt_json_u64(json, "pid", process->pid);
        hwt_json_open(json, "command", '[');
        for (size_t word = 0; word < process->command.count; word++)
            hwt_json_string(json, NULL, process->command.items[word]);
        hwt_json_close(json, ']');
        hwt_json_close(json, '}');
    }
    if (is_open)
        hwt_json_close(json, ']');
}

static void write_thread(hwt_json *json, const hwt_profile *p, const profile_thread *thread)
{
    hwt_json_open_one_line(json, NULL, '{');
    hwt_json_u64(json, "pid", p->processes[thread->process].pid);
    hwt_json_u64(json, "id", thread->id);
    hwt_json_string(json, "name", thread->name);
    hwt_json_close(json, '}');
}

/* These are most of a large file, and a printf for each would be slow. */
static void write_frame_indexes(hwt_json *json, const profile_stack *stack, const uint32_t *numbers)
{
    char text[MAX_STACK_DEPTH * sizeof "4294967295, " + 1], *at = text + sizeof text;
    *--at = '\0';
    *--at = ']';
    for (size_t i = stack->depth; i-- > 0;) {
        uint32_t index = numbers[stack->frames[i]] - 1;
        do
            *--at = (char)('0' + index % 10);
        while (index /= 10);
        if (i > 0)
            *--at = ' ';
        *--at = i > 0 ? ',' : '[';
    }
    hwt_json_literal(json, "frames", at);
}

static void write_stack(hwt_json *json, const profile_stack *stack, profile_weight weight,
                        const uint32_t *numbers)
{
    hwt_json_open_one_line(json, NULL, '{');
    hwt_json_u64(json, "thread", stack->thread);
    hwt_json_u64(json, "samples", weight.samples);
    hwt_json_u64(json, "value", weight.value);
    if (weight.waiting)
        hwt_json_u64(json, "waiting", weight.waiting);
    write_frame_indexes(json, stack, numbers);
    hwt_json_close(json, '}');
}

static bool has_weight(const profile_stack *stack, size_t event)
{
    return stack->weights[event].samples || stack->weights[event].value;
}

/* Writes the frames that the event uses. Each gets a number, which is one more than its index. */
static void write_frames(hwt_json *json, const hwt_profile *p, size_t event, uint32_t *numbers)
{
    for (const profile_stack *stack = p->stacks; stack && stack < p->stacks + p->stack_count;
         stack++)
        for (size_t i = 0; has_weight(stack, event) && i < stack->depth; i++)
            numbers[stack->frames[i]] = 1;
    for (size_t i = 0; i < p->instruction_count; i++)
        if (p->instructions[i].values[event])
            numbers[p->instructions[i].frame] = numbers[p->instructions[i].outermost] = 1;
    hwt_json_open(json, "frames", '[');
    for (uint32_t i = 0, count = 0; i < p->frame_count; i++) {
        if (!numbers[i])
            continue;
        numbers[i] = ++count;
        write_frame(json, describe_frame(p, i));
    }
    hwt_json_close(json, ']');
}

static void write_instructions(hwt_json *json, const hwt_profile *p, size_t event,
                               const uint32_t *numbers)
{
    if (p->instruction_count == 0)
        return;
    hwt_json_open(json, "instructions", '[');
    for (const profile_instruction *one = p->instructions;
         one < p->instructions + p->instruction_count; one++) {
        if (!one->values[event])
            continue;
        hwt_json_open_one_line(json, NULL, '[');
        hwt_json_u64(json, NULL, numbers[one->frame] - 1);
        hwt_json_u64(json, NULL, one->offset);
        hwt_json_u64(json, NULL, one->values[event]);
        if (one->outermost != one->frame)
            hwt_json_u64(json, NULL, numbers[one->outermost] - 1);
        hwt_json_close(json, ']');
    }
    hwt_json_close(json, ']');
}

static void write_timeline(hwt_json *json, const hwt_profile *p, size_t event, hwt_arena *scratch)
{
    uint32_t *indexes =
        p->sample_count ? hwt_arena_array(scratch, p->stack_count, sizeof *indexes) : NULL;
    if (!indexes)
        return;
    for (uint32_t i = 0, count = 0; i < p->stack_count; i++) {
        indexes[i] = count;
        count += has_weight(&p->stacks[i], event);
    }
    hwt_json_open(json, "timeline", '[');
    for (size_t i = 0; i < p->sample_count; i++) {
        const profile_sample *sample = &p->samples[i];
        if (sample->event != event || !has_weight(&p->stacks[sample->stack], event))
            continue;
        hwt_json_open_one_line(json, NULL, '[');
        hwt_json_u64(json, NULL, sample->time_ns);
        hwt_json_u64(json, NULL, indexes[sample->stack]);
        hwt_json_u64(json, NULL, sample->value);
        if (sample->is_off_cpu)
            hwt_json_u64(json, NULL, 1);
        hwt_json_close(json, ']');
    }
    hwt_json_close(json, ']');
}

void write_profile(hwt_json *json, const hwt_measurement *m, hwt_arena *scratch)
{
    const hwt_profile *p = m->profile;
    uint32_t *numbers = p ? hwt_arena_array(scratch, p->frame_count, sizeof *numbers) : NULL;
    if (!numbers)
        return;
    const profile_event *event = &p->events[m->profile_event];
    hwt_json_open(json, "profile", '{');
    if (event->frequency)
        hwt_json_u64(json, "frequency", event->frequency);
    if (event->period)
        hwt_json_u64(json, "period", event->period);
    hwt_json_optional(json, "unwind", event->unwind);
    hwt_json_u64(json, "lost", event->lost);
    hwt_json_u64(json, "throttled", event->throttled);
    if (event->stack_samples)
        hwt_json_u64(json, "stack_samples", event->stack_samples);
    if (event->counted)
        hwt_json_u64(json, "counted", event->counted);
    if (event->is_precise)
        hwt_json_bool(json, "precise", true);
    hwt_json_optional(json, "formulas", p->formulas);
    write_frames(json, p, m->profile_event, numbers);
    write_modules(json, p);
    write_processes(json, p);
    hwt_json_open(json, "threads", '[');
    for (size_t i = 0; i < p->thread_count; i++)
        write_thread(json, p, &p->threads[i]);
    hwt_json_close(json, ']');
    hwt_json_open(json, "stacks", '[');
    for (const profile_stack *stack = p->stacks; stack && stack < p->stacks + p->stack_count;
         stack++)
        if (has_weight(stack, m->profile_event))
            write_stack(json, stack, stack->weights[m->profile_event], numbers);
    hwt_json_close(json, ']');
    write_instructions(json, p, m->profile_event, numbers);
    write_timeline(json, p, m->profile_event, scratch);
    hwt_json_close(json, '}');
}
