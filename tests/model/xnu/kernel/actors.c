#include "actors.h"

#include <sys/sysctl.h>

#include "kdebug.h"
#include "kpc.h"
#include "kperf.h"
#include "ktrace.h"
#include "process.h"

/* A prime, so that work which leaks into a measurement is easy to recognise. */
enum { FOREIGN_WORK = 1000003 };

static struct thread *start_process(int pid, const char *name)
{
    struct process *process = process_fork(thread_of_launchd(), pid, false);
    process_load(process, name);
    return process_any_thread(process);
}

struct thread *actors_other(void)
{
    const struct process *process = process_find(XNU_OTHER_PID);
    return process ? process_any_thread(process) : start_process(XNU_OTHER_PID, "Instruments");
}

void actors_other_exits(void)
{
    process_reap(process_of(actors_other()));
}

void actors_other_traces(void)
{
    struct thread *other = actors_other();
    size_t size = 0;
    if (ktrace_configure(other, KTRACE_KPERF) != 0)
        return;
    kdebug_control(other, KERN_KDSETUP, 0, NULL, &size);
    kdebug_control(other, KERN_KDENABLE, 1, NULL, &size);
}

void actors_other_configures(const uint64_t words[XNU_MAX_COUNTERS])
{
    if (kpc_set_config(actors_other(), KPC_CONFIGURABLE, words) != 0)
        fatal("other-config has a selector that the kernel refuses");
    if (is_gen_b() && machine->kpc.running_classes & KPC_CONFIGURABLE)
        kpc_set_counting(machine->kpc.running_classes);
}

static void start_sampling(void)
{
    struct kperf *kperf = &machine->kperf;
    kperf->action_count = MAX_ACTIONS;
    for (unsigned i = 0; i < MAX_ACTIONS; i++) {
        kperf->actions[i].samplers = SAMPLER_PMC_CPU;
        kperf->actions[i].pid = XNU_OTHER_PID;
    }
    kperf->timer_count = MAX_TIMERS;
    kperf->timers[0] = (struct timer){ticks_from_ns(1000000), 1};
    kperf->pet_timer = 0;
    kperf->lightweight_pet = 1;
    kperf->sampling = 1;
}

/* It also leaves a typefilter, which overrides whatever SETREG the next tool uses. */
static void start_tracing(struct thread *other)
{
    char typefilter[sizeof machine->kdebug.typefilter] = {0};
    size_t size = sizeof typefilter;
    actors_other_traces();
    if (kdebug_control(other, KERN_KDSET_TYPEFILTER, 0, typefilter, &size) == 0)
        start_sampling();
}

void actors_leave_leftovers(void)
{
    uint64_t words[XNU_MAX_COUNTERS];
    uint64_t periods[XNU_MAX_COUNTERS];
    uint32_t actions[XNU_MAX_COUNTERS];
    uint64_t cycles = events_resolve("cycles").event.selector;
    for (unsigned i = 0; i < XNU_MAX_COUNTERS; i++) {
        words[i] = is_intel() ? cycles | 0x430000 : cycles;
        periods[i] = FOREIGN_WORK;
        actions[i] = 1;
    }
    struct thread *other = actors_other();
    kpc_force(other, true);
    actors_other_configures(words);
    kpc_set_period(KPC_CONFIGURABLE, periods);
    kpc_set_actionid(KPC_CONFIGURABLE, actions);
    kpc_set_counting(KPC_FIXED | KPC_CONFIGURABLE);
    kpc_set_thread_counting(other, KPC_FIXED | KPC_CONFIGURABLE);
    start_tracing(other);
    actors_work_everywhere(other, FOREIGN_WORK);
    actors_other_exits();
}

struct thread *actors_start_stranger(int pid)
{
    if (pid == 0)
        pid = XNU_OTHER_PID + 1 + (int)(machine->last_unique_id % 1000000);
    struct thread *thread = start_process(pid, "stranger");
    scheduler_work_everything(thread, FOREIGN_WORK);
    return thread;
}

void actors_work_everywhere(struct thread *thread, uint64_t count)
{
    for (unsigned cpu = 0; cpu < CPU_COUNT; cpu++) {
        scheduler_move(thread, cpu);
        scheduler_work_everything(thread, count);
    }
    scheduler_block(thread);
}

void actors_make_noise(void)
{
    struct thread *stranger = actors_start_stranger(0);
    actors_work_everywhere(stranger, FOREIGN_WORK);
    process_reap(process_of(stranger));
}

void actors_run_kernel_thread(struct thread *creator)
{
    struct thread *thread = thread_create(creator, process_of(thread_of_kernel()));
    scheduler_work_everything(thread, FOREIGN_WORK);
    thread_exit(thread);
}
