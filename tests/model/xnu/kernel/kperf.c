#include "kperf.h"

#include "trace.h"

void kperf_reset(void)
{
    struct kperf *kperf = &machine->kperf;
    *kperf = (struct kperf){
        .action_count = kperf->action_count,
        .timer_count = kperf->timer_count,
        .pet_timer = 999,
        .pet_idle_rate = 15,
    };
    for (unsigned i = 0; i < MAX_ACTIONS; i++)
        kperf->actions[i] = ACTION_AT_REST;
}

static bool trigger_matches(uint32_t debugid)
{
    static const uint32_t masks[16] = {0xff000000, 0xff000003, 0xffff0000,
                                       0xffff0003, 0xfffffffc, 0xffffffff};
    const struct kperf *kperf = &machine->kperf;
    if (debugid >> 24 == PERF_SAMPLE >> 24)
        return false;
    for (unsigned i = 0; i < kperf->trigger_id_count; i++) {
        unsigned type = (unsigned)kperf->trigger.types[i / 2] >> (i % 2 * 4) & 0xf;
        if ((debugid & masks[type]) == kperf->trigger.ids[i])
            return true;
    }
    return false;
}

void kperf_trigger(struct thread *thread, uint32_t debugid)
{
    if (trigger_matches(debugid))
        samplers_run(thread, machine->kperf.trigger_action,
                     SAMPLE_DEFERS_USER | SAMPLE_OUTSIDE_INTERRUPT, debugid == TRACE_THREAD_EXIT);
}
