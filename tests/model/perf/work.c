/* Running a script: what each scheduled event counts, and how groups take turns. */
#include "kernel.h"

#include <stdlib.h>
#include <string.h>

__extension__ typedef unsigned __int128 wide;

static bool is_same(const char *name, const char *other)
{
    return other && strcmp(name, other) == 0;
}

static bool names_source(const char *name, const pm_source *source)
{
    if (strcmp(name, "l1d-misses") == 0)
        name = "l1d-load-misses";
    return is_same(name, source->portable) || is_same(name, source->name);
}

static bool parse_raw_code(const char *name, uint64_t *code)
{
    if (name[0] != 'r' || !name[1] || name[1 + strspn(name + 1, "0123456789abcdef")])
        return false;
    *code = strtoull(name + 1, NULL, 16);
    return true;
}

static void check_name(const char *name)
{
    static const char *const portable[] = {"cycles",           "instructions", "branches",
                                           "branch-misses",    "l1d-misses",   "l1d-load-misses",
                                           "l1d-store-misses", "l1i-misses",   "l2-misses",
                                           "llc-misses",       "dtlb-misses",  "itlb-misses"};
    uint64_t code;
    bool known = parse_raw_code(name, &code);
    for (size_t i = 0; i < sizeof portable / sizeof *portable; i++)
        known |= is_same(name, portable[i]);
    for (const pm_kernel_event *event = pm_kernel_events; event->name; event++)
        known |= is_same(name, event->name);
    const pm_source *source;
    for (unsigned kind = 0; kind < pm.machine->pmu_count; kind++)
        for (unsigned i = 0; (source = pm_source_at(&pm.machine->pmus[kind], i)); i++)
            known |= names_source(name, source);
    if (!known)
        pm_panic("%s has no event called %s", pm.machine->name, name);
}

/* A share of the slots has no counter of its own, so it has its leader's modes. */
static bool counts_mode(const pm_event *event, bool in_kernel)
{
    if (pm_is_share_of_slots(event))
        event = event->leader;
    return in_kernel ? !event->attr.exclude_kernel : !event->attr.exclude_user;
}

static bool counter_sees(const pm_event *event, const char *name)
{
    uint64_t code;
    if (parse_raw_code(name, &code))
        return code == event->code;
    const pm_source *source;
    for (unsigned i = 0; (source = pm_source_at(event->pmu, i)); i++)
        if (source->code == event->code && source->config1 == event->config1 &&
            names_source(name, source))
            return true;
    return false;
}

static bool sees(const pm_event *event, const char *name, bool in_kernel)
{
    if (event->pmu)
        return counts_mode(event, in_kernel) && counter_sees(event, name);
    for (const pm_kernel_event *known = pm_kernel_events; known->name; known++)
        if (known->type == event->attr.type && known->config == event->attr.config &&
            is_same(name, known->name))
            return counts_mode(event, in_kernel || known->only_in_kernel);
    return false;
}

/* The clocks pay no heed to exclude_user and exclude_kernel. */
static bool is_clock(const pm_event *event)
{
    return event->attr.type == PERF_TYPE_SOFTWARE &&
           (event->attr.config == PERF_COUNT_SW_TASK_CLOCK ||
            event->attr.config == PERF_COUNT_SW_CPU_CLOCK);
}

static size_t steps_in(const perf_model_work *work)
{
    size_t count = 0;
    while (count < sizeof work->does / sizeof *work->does && work->does[count].event)
        count++;
    return count;
}

static uint64_t done_by(const perf_model_work *work, size_t step, uint64_t ns)
{
    return (uint64_t)((wide)work->does[step].count * ns / work->ns);
}

static void run_slice(pm_task *task, const perf_model_work *work, uint64_t from, uint64_t to)
{
    task->clock += to - from;
    for (pm_event *event = pm.events; event; event = event->next) {
        if (!pm_follows(event, task) || !pm_is_enabled(event))
            continue;
        event->time_enabled += to - from;
        if (event->counter != PM_NOT_RUNNING) {
            event->time_running += to - from;
            if (is_clock(event))
                event->count += to - from;
            for (uint64_t left = event->steps_seen; left; left &= left - 1) {
                size_t step = (size_t)__builtin_ctzll(left);
                event->count += done_by(work, step, to) - done_by(work, step, from);
            }
        }
        pm_refresh_page(event);
    }
}

static void match_steps(const pm_task *task, const perf_model_work *work)
{
    size_t steps = steps_in(work);
    for (pm_event *event = pm.events; event; event = event->next) {
        event->steps_seen = 0;
        for (size_t step = 0; step < steps && pm_follows(event, task); step++)
            if (sees(event, work->does[step].event, work->in_kernel))
                event->steps_seen |= UINT64_C(1) << step;
    }
}

static void run(pm_task *task, const perf_model_work *work)
{
    match_steps(task, work);
    uint64_t turn = (uint64_t)pm.settings[PERF_MODEL_ROTATION_NS];
    bool crowded = pm_schedule(task);
    for (uint64_t now = 0; now < work->ns;) {
        uint64_t slice = work->ns - now;
        uint64_t rest_of_turn = task->since_rotation < turn ? turn - task->since_rotation : 0;
        if (crowded && slice > rest_of_turn)
            slice = rest_of_turn;
        run_slice(task, work, now, now + slice);
        now += slice;
        task->since_rotation += crowded ? slice : 0;
        if (crowded && task->since_rotation >= turn) {
            task->since_rotation = 0;
            task->rotations++;
            crowded = pm_schedule(task);
        }
    }
}

unsigned pm_core_of_cpu(int cpu)
{
    bool is_first_half = cpu < PM_CPU_COUNT / 2;
    bool is_efficiency = pm.machine->driver == PM_X86 ? !is_first_half : is_first_half;
    return pm.machine->pmu_count > 1 && is_efficiency ? PM_EFFICIENCY : PM_PERFORMANCE;
}

pm_task *pm_task_of_cpu(int cpu)
{
    pm_task *task = pm_task_of(PM_CPU_TASK(cpu));
    task->core = pm_core_of_cpu(cpu);
    return task;
}

/* A CPU's events get their counters at once, though only a script moves its clock. */
void pm_pass_time(uint64_t ns)
{
    run(pm_current_task(), &(perf_model_work){.ns = ns});
    for (pm_task *task = pm.tasks; task; task = task->next)
        if (task->tid < 0)
            pm_schedule(task);
}

static void run_script(pm_task *task, const perf_model_work *work)
{
    for (size_t step = 0; step < steps_in(work); step++)
        check_name(work->does[step].event);
    if (work->ns == 0 && steps_in(work) > 0)
        pm_panic("work takes time");
    if (work->core == PERF_MODEL_E_CORE && pm.machine->pmu_count < PM_CORE_KINDS)
        pm_panic("%s has one kind of core", pm.machine->name);

    if (work->core != PERF_MODEL_SAME_CORE)
        task->core = work->core == PERF_MODEL_E_CORE ? PM_EFFICIENCY : PM_PERFORMANCE;
    run(task, work);
}

void perf_model_run(const perf_model_work *work)
{
    pm_lock();
    run_script(pm_current_task(), work);
    pm_unlock();
}

/* The child's copies of the events are not modelled: the parent's own stand in for them. */
static void switch_inherited_events(pid_t parent, bool enabled)
{
    for (pm_event *event = pm.events; event; event = event->next) {
        if (event->pid != parent || !event->attr.inherit)
            continue;
        event->task = pm_task_of(parent);
        if (event->attr.enable_on_exec)
            event->enabled = enabled;
    }
}

void perf_model_run_command(int parent, int cpu, const perf_model_work *work)
{
    pm_lock();
    if (cpu < 0 || cpu >= PM_CPU_COUNT || work->core != PERF_MODEL_SAME_CORE)
        pm_panic("a command runs on the CPU that is named, from 0 to %d", PM_CPU_COUNT - 1);
    run_script(pm_task_of_cpu(cpu), work);
    if (parent) {
        pm_task *task = pm_task_of(parent);
        task->core = pm_core_of_cpu(cpu);
        switch_inherited_events(parent, true);
        run(task, work);
        switch_inherited_events(parent, false);
    }
    pm_unlock();
}

void perf_model_do(const char *event, uint64_t count)
{
    PERF_MODEL_RUN(.ns = 1000, .does = {{event, count}});
}
