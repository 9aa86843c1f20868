#include "formats/profile_writer.h"

#include "profile/builder.h"

/* In version 1 a frame has "function" or "offset" and never both, hence "instruction". */
static void write_frame(hwt_json *json, frame_info frame)
{
    hwt_json_open_one_line(json, NULL, '{');
    hwt_json_optional(json, "function", frame.function);
    hwt_json_string(json, "module", frame.module);
    if (!frame.function || frame.offset != NO_OFFSET)
        hwt_json_u64(json, frame.function ? "instruction" : "offset", frame.offset);
    hwt_json_optional(json, "file", frame.file);
    if (frame.line)
        hwt_json_u64(json, "line", frame.line);
    if (frame.is_inlined)
        hwt_json_bool(json, "inlined", true);
    hwt_json_optional(json, "function_file", frame.function_file);
    if (frame.has_namesake)
        hwt_json_bool(json, "namesake", true);
    hwt_json_close(json, '}');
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
static void write_frame_indexes(hwt_json *json, const profile_stack *stack)
{
    char text[MAX_STACK_DEPTH * sizeof "4294967295, " + 1], *at = text + sizeof text;
    *--at = '\0';
    *--at = ']';
    for (size_t i = stack->depth; i-- > 0;) {
        uint32_t index = stack->frames[i];
        do
            *--at = (char)('0' + index % 10);
        while (index /= 10);
        if (i > 0)
            *--at = ' ';
        *--at = i > 0 ? ',' : '[';
    }
    hwt_json_literal(json, "frames", at);
}

static void write_stack(hwt_json *json, const profile_stack *stack, profile_weight weight)
{
    hwt_json_open_one_line(json, NULL, '{');
    hwt_json_u64(json, "thread", stack->thread);
    hwt_json_u64(json, "samples", weight.samples);
    hwt_json_u64(json, "value", weight.value);
    write_frame_indexes(json, stack);
    hwt_json_close(json, '}');
}

static void write_profile(hwt_json *json, const hwt_measurement *m)
{
    const hwt_profile *p = m->profile;
    if (!p)
        return;
    const profile_event *event = &p->events[m->profile_event];
    hwt_json_open(json, "profile", '{');
    if (event->frequency)
        hwt_json_u64(json, "frequency", event->frequency);
    if (event->period)
        hwt_json_u64(json, "period", event->period);
    hwt_json_optional(json, "unwind", p->unwind);
    hwt_json_u64(json, "lost", event->lost);
    hwt_json_u64(json, "throttled", event->throttled);
    hwt_json_open(json, "frames", '[');
    for (uint32_t i = 0; i < p->frame_count; i++)
        write_frame(json, describe_frame(p, i));
    hwt_json_close(json, ']');
    write_processes(json, p);
    hwt_json_open(json, "threads", '[');
    for (size_t i = 0; i < p->thread_count; i++)
        write_thread(json, p, &p->threads[i]);
    hwt_json_close(json, ']');
    hwt_json_open(json, "stacks", '[');
    for (size_t i = 0; i < p->stack_count; i++) {
        profile_weight weight = p->stacks[i].weights[m->profile_event];
        if (weight.samples || weight.value)
            write_stack(json, &p->stacks[i], weight);
    }
    hwt_json_close(json, ']');
    hwt_json_close(json, '}');
}

void write_results_with_profiles(const hwt_results *results, FILE *out)
{
    hwt_results_write(results, out, write_profile);
}
