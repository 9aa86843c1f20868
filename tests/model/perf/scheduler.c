/* Which events get counters while a thread runs. */
#include "kernel.h"

#include <unistd.h>

/* ---- Placing events on counters ---- */

uint32_t pm_general_counters(const pm_pmu *pmu)
{
    return ((UINT32_C(1) << pmu->general_counters) - 1) << pmu->fixed_counters;
}

/* x86 serves the events with the fewest choices first. Arm and Apple serve them as they come. */
static int priority(const pm_event *event)
{
    return pm.machine->driver == PM_X86 ? __builtin_popcount(event->counters) : 0;
}

bool pm_place(pm_event *const *events, unsigned count, uint32_t taken, int *counters)
{
    if (!pm_extra_registers_suffice(events, count))
        return false;
    for (int turn = 0; turn <= PM_MAX_COUNTERS; turn++) {
        for (unsigned i = 0; i < count; i++) {
            if (priority(events[i]) != turn)
                continue;
            uint32_t free_counters = events[i]->counters & ~taken;
            if (events[i]->is_pair)
                free_counters &= ~(taken >> 1);
            if (!free_counters)
                return false;
            counters[i] = __builtin_ctz(free_counters);
            taken |= (events[i]->is_pair ? UINT32_C(3) : UINT32_C(1)) << counters[i];
        }
    }
    return true;
}

static uint32_t counters_held_by_others(const pm_pmu *pmu)
{
    uint32_t held = 0;
    if (pm.settings[PERF_MODEL_WATCHDOG]) {
        const pm_source *source;
        for (unsigned i = 0; (source = pm_source_at(pmu, i)); i++)
            if (source->generic == PM_HARDWARE(CPU_CYCLES))
                held = source->counters & ~PM_ANY_GENERAL;
    }
    int64_t general = pm.settings[PERF_MODEL_TAKEN_COUNTERS];
    general += pm.settings[PERF_MODEL_WATCHDOG] && !held;
    for (unsigned i = 0; i < pmu->general_counters && i < general; i++)
        held |= UINT32_C(1) << (pmu->fixed_counters + i);
    return held;
}

/* ---- Choosing the groups that run ---- */

typedef struct plan {
    const pm_pmu *pmu; /* of the core where the task is; NULL if there is none */
    uint32_t held;
    unsigned count;
    pm_event *events[PM_MAX_COUNTERS];
    int counters[PM_MAX_COUNTERS];
} plan;

bool pm_follows(const pm_event *event, const pm_task *task)
{
    if (event->task == task)
        return true;
    if (!event->attr.inherit || event->task != pm.boot_task || task->first_seen < event->serial ||
        task->tid < 0)
        return false;
    return !event->attr.inherit_thread || event->opener == getpid();
}

static const pm_pmu *pmu_of_group(const pm_event *leader)
{
    for (const pm_event *member = leader; member; member = member->next)
        if (member->leader == leader && member->pmu)
            return member->pmu;
    return NULL;
}

/* A group for the other kind of core just waits, even if it is pinned. */
static bool wants_counters(const plan *current, const pm_event *event, const pm_task *task)
{
    return event->leader == event && current->pmu && pm_follows(event, task) &&
           pm_is_enabled(event) && pmu_of_group(event) == current->pmu;
}

static bool add_group(plan *current, pm_event *leader)
{
    plan trial = *current;
    for (pm_event *member = leader; member; member = member->next) {
        if (member->leader != leader || !member->pmu || !member->enabled)
            continue;
        if (trial.count == PM_MAX_COUNTERS)
            return false;
        trial.events[trial.count++] = member;
    }
    if (!pm_place(trial.events, trial.count, trial.held, trial.counters))
        return false;
    *current = trial;
    return true;
}

static void add_pinned_groups(plan *current, const pm_task *task)
{
    for (pm_event *event = pm.events; event; event = event->next)
        if (event->attr.pinned && wants_counters(current, event, task) &&
            !add_group(current, event) && event->task == task)
            event->in_error = true;
}

/* Linux stops at the first flexible group that does not fit. Returns whether one was left out. */
static bool add_flexible_groups(plan *current, const pm_task *task)
{
    uint64_t groups = 0;
    for (const pm_event *event = pm.events; event; event = event->next)
        groups += !event->attr.pinned && wants_counters(current, event, task);
    if (groups == 0)
        return false;

    uint64_t first = task->rotations % groups;
    for (int lap = 0; lap < 2; lap++) {
        uint64_t position = 0;
        for (pm_event *event = pm.events; event; event = event->next) {
            if (event->attr.pinned || !wants_counters(current, event, task))
                continue;
            bool is_due = (position++ >= first) == (lap == 0);
            if (is_due && !add_group(current, event))
                return true;
        }
    }
    return false;
}

/* A software event runs whenever its group does. */
static int counter_in_plan(const plan *current, const pm_event *event)
{
    if (!pm_is_enabled(event))
        return PM_NOT_RUNNING;
    for (unsigned i = 0; i < current->count; i++) {
        if (current->events[i] == event)
            return current->counters[i];
        if (!event->pmu && current->events[i]->leader == event->leader)
            return 0;
    }
    return pmu_of_group(event->leader) ? PM_NOT_RUNNING : 0;
}

bool pm_schedule(pm_task *task)
{
    plan current = {0};
    if (pm.machine->pmu_count > 0) {
        current.pmu = &pm.machine->pmus[task->core];
        current.held = counters_held_by_others(current.pmu);
    }
    add_pinned_groups(&current, task);
    bool crowded = add_flexible_groups(&current, task);

    for (pm_event *event = pm.events; event; event = event->next) {
        if (!pm_follows(event, task))
            continue;
        int counter = counter_in_plan(&current, event);
        if (counter != event->counter) {
            event->counter = counter;
            pm_arm_counter(event);
        }
    }
    return crowded;
}
