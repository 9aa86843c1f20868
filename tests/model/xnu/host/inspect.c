/* How tests look at the machine. Nothing here counts as a kernel call. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "../kernel/kpc.h"
#include "../kernel/kperf.h"
#include "../kernel/process.h"
#include "../kernel/trace.h"
#include "entry.h"

/* Adds to a string, as far as there is room. */
__attribute__((format(printf, 3, 4))) static void append(char *text, size_t size,
                                                         const char *format, ...)
{
    size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, size - used, format, arguments);
    va_end(arguments);
}

uint64_t xnu_calls(void)
{
    struct entry entry;
    enter(&entry);
    uint64_t calls = machine->journal.calls;
    leave(&entry);
    return calls;
}

uint64_t xnu_faults_fired(void)
{
    struct entry entry;
    enter(&entry);
    uint64_t fired = machine->faults.fired;
    leave(&entry);
    return fired;
}

void xnu_call_log(uint64_t since, char *text, size_t size)
{
    struct entry entry;
    enter(&entry);
    const struct journal *journal = &machine->journal;
    if (since + CALL_LOG_LENGTH < journal->calls)
        since = journal->calls - CALL_LOG_LENGTH;
    text[0] = '\0';
    for (; since < journal->calls; since++)
        append(text, size, "%s\n", journal->call_names[since % CALL_LOG_LENGTH]);
    leave(&entry);
}

unsigned xnu_violations(char *text, size_t size)
{
    struct entry entry;
    enter(&entry);
    const struct journal *journal = &machine->journal;
    unsigned count = journal->violations;
    if (text)
        text[0] = '\0';
    for (unsigned i = 0; text && i < count && i < LENGTH(journal->violation_text); i++)
        append(text, size, "%s\n", journal->violation_text[i]);
    leave(&entry);
    return count;
}

static void get_kpc_state(struct xnu_state *state)
{
    const struct kpc *kpc = &machine->kpc;
    for (unsigned word = 0; word < machine->platform.config_count; word++) {
        /* Starting or stopping sets EN even in an idle word, which can then be saved and restored.
         */
        bool idle = is_intel() && kpc->staged[word] == X86_ENABLE;
        state->config[word] = idle ? 0 : kpc->staged[word];
        state->live_config[word] = kpc->live[word];
        state->period[word] = kpc->period[machine->platform.fixed_count + word];
        state->actionid[word] = kpc->actionid[machine->platform.fixed_count + word];
    }
    state->force_pid = kpc->force_holder == NONE ? 0 : machine->processes[kpc->force_holder].pid;
    state->forced = kpc_forced();
    state->counting = kpc_counting();
    state->thread_counting = kpc_thread_counting();
}

static void get_kperf_state(struct xnu_state *state)
{
    const struct kperf *kperf = &machine->kperf;
    state->action_count = kperf->action_count;
    for (unsigned i = 0; i < MAX_ACTIONS; i++)
        state->actions_in_use +=
            memcmp(&kperf->actions[i], &ACTION_AT_REST, sizeof(struct action)) != 0;
    state->timer_count = kperf->timer_count;
    for (unsigned i = 0; i < MAX_TIMERS; i++)
        state->timers_in_use += kperf->timers[i].period || kperf->timers[i].action;
    state->sampling = kperf->sampling;
    state->lightweight_pet = kperf->lightweight_pet;
    state->has_pet_timer = kperf->pet_timer < MAX_TIMERS;
    state->wait_action = kperf->lazy_wait_action;
    state->trigger_action = kperf->trigger_action;
    state->trigger_ids = kperf->trigger_id_count;
}

static void get_tracing_state(struct xnu_state *state)
{
    const struct ktrace *ktrace = &machine->ktrace;
    const struct kdebug *kdebug = &machine->kdebug;
    state->ktrace_pid = process_find_alive(ktrace->owner_id) ? ktrace->owner_pid : 0;
    state->ktrace_state = ktrace->state;
    state->ktrace_active_mask = ktrace->active_mask;
    state->blessed = ktrace->blessed;
    state->trace_capacity = kdebug->capacity;
    state->trace_enabled = kdebug->enabled;
    state->trace_filtered = (kdebug->flags & TRACE_FILTERS) != 0;
    state->trace_unread = kdebug->unread;
}

void xnu_get_state(struct xnu_state *state)
{
    *state = (struct xnu_state){0};
    struct entry entry;
    enter(&entry);
    notice_deaths(entry.caller);
    get_kpc_state(state);
    get_kperf_state(state);
    get_tracing_state(state);
    leave(&entry);
}

static void append_words(char *text, size_t size, const char *key, const uint64_t *words)
{
    append(text, size, "  \"%s\": [", key);
    for (unsigned word = 0; word < machine->platform.config_count; word++)
        append(text, size, "%s%" PRIu64, word ? ", " : "", words[word]);
    append(text, size, "],\n");
}

void xnu_state_text(char *text, size_t size)
{
    struct xnu_state state;
    xnu_get_state(&state);
    const struct {
        const char *key;
        int64_t value;
    } numbers[] = {
        {"forced", state.forced},
        {"force_pid", state.force_pid},
        {"counting", state.counting},
        {"thread_counting", state.thread_counting},
        {"ktrace_pid", state.ktrace_pid},
        {"ktrace_state", state.ktrace_state},
        {"ktrace_active_mask", state.ktrace_active_mask},
        {"blessed", state.blessed},
        {"actions_in_use", state.actions_in_use},
        {"timers_in_use", state.timers_in_use},
        {"sampling", state.sampling},
        {"lightweight_pet", state.lightweight_pet},
        {"has_pet_timer", state.has_pet_timer},
        {"wait_action", state.wait_action},
        {"trigger_action", state.trigger_action},
        {"trigger_ids", state.trigger_ids},
        {"trace_capacity", state.trace_capacity},
        {"trace_enabled", state.trace_enabled},
        {"trace_filtered", state.trace_filtered},
    };
    uint64_t actionid[XNU_MAX_COUNTERS];
    for (unsigned word = 0; word < XNU_MAX_COUNTERS; word++)
        actionid[word] = state.actionid[word];

    snprintf(text, size, "{\n");
    append_words(text, size, "config", state.config);
    if (state.counting & KPC_CONFIGURABLE)
        append_words(text, size, "live_config", state.live_config);
    append_words(text, size, "period", state.period);
    append_words(text, size, "actionid", actionid);
    for (size_t i = 0; i < LENGTH(numbers); i++)
        append(text, size, "  \"%s\": %" PRId64 "%s\n", numbers[i].key, numbers[i].value,
               i + 1 < LENGTH(numbers) ? "," : "");
    append(text, size, "}\n");
}
