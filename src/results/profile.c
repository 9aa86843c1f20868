#include "results/profile.h"

static void write_frame(hwt_json *json, const hwt_frame *frame)
{
    hwt_json_open_one_line(json, NULL, '{');
    hwt_json_optional(json, "function", frame->function);
    hwt_json_string(json, "module", frame->module);
    if (!frame->function)
        hwt_json_u64(json, "offset", frame->offset);
    hwt_json_optional(json, "file", frame->file);
    if (frame->line)
        hwt_json_u64(json, "line", frame->line);
    if (frame->is_inlined)
        hwt_json_bool(json, "inlined", true);
    hwt_json_close(json, '}');
}

static void write_thread(hwt_json *json, const hwt_sampled_thread *thread)
{
    hwt_json_open_one_line(json, NULL, '{');
    hwt_json_u64(json, "pid", thread->pid);
    hwt_json_u64(json, "id", thread->id);
    hwt_json_string(json, "name", thread->name);
    hwt_json_close(json, '}');
}

static void write_stack(hwt_json *json, const hwt_stack *stack)
{
    hwt_json_open_one_line(json, NULL, '{');
    hwt_json_u64(json, "thread", stack->thread);
    hwt_json_u64(json, "samples", stack->samples);
    hwt_json_u64(json, "value", stack->value);
    hwt_json_open(json, "frames", '[');
    for (size_t i = 0; i < stack->depth; i++)
        hwt_json_u64(json, NULL, stack->frames[i]);
    hwt_json_close(json, ']');
    hwt_json_close(json, '}');
}

void hwt_profile_write(hwt_json *json, const hwt_profile *profile)
{
    hwt_json_open(json, "profile", '{');
    if (profile->frequency)
        hwt_json_u64(json, "frequency", profile->frequency);
    if (profile->period)
        hwt_json_u64(json, "period", profile->period);
    hwt_json_optional(json, "unwind", profile->unwind);
    hwt_json_u64(json, "lost", profile->lost);
    hwt_json_u64(json, "throttled", profile->throttled);
    hwt_json_open(json, "frames", '[');
    for (size_t i = 0; i < profile->frame_count; i++)
        write_frame(json, &profile->frames[i]);
    hwt_json_close(json, ']');
    hwt_json_open(json, "threads", '[');
    for (size_t i = 0; i < profile->thread_count; i++)
        write_thread(json, &profile->threads[i]);
    hwt_json_close(json, ']');
    hwt_json_open(json, "stacks", '[');
    for (size_t i = 0; i < profile->stack_count; i++)
        write_stack(json, &profile->stacks[i]);
    hwt_json_close(json, ']');
    hwt_json_close(json, '}');
}
