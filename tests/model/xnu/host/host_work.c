#include "host_work.h"

#include <time.h>
#include <unistd.h>

#include "../kernel/scheduler.h"
#include "entry.h"
#include "procfs.h"

static void charge_up_to(struct thread *thread, uint64_t ns)
{
    if (ns <= thread->host_ns)
        return;
    uint64_t unpaid = ns - thread->host_ns;
    thread->host_ns = ns;
    scheduler_work_everything(thread, unpaid);
    scheduler_work(thread, events_resolve("energy"), unpaid, USER_MODE);
}

void host_work_charge_caller(struct thread *caller)
{
    struct timespec used;
    if (!machine->faults.host_work || clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used) != 0)
        return;
    if (!caller->host_id)
        caller->host_id = gettid();
    charge_up_to(caller, (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec);
}

void host_work_charge_process(const struct process *process)
{
    if (!machine->faults.host_work || !process || process->state != PROCESS_ALIVE)
        return;
    for (struct thread *thread = machine->threads;
         thread < machine->threads + machine->thread_limit; thread++)
        if (thread->id && thread->host_id && process_of(thread) == process)
            charge_up_to(thread, procfs_cpu_ns(process->pid, thread->host_id));
}

/* Its parent may reap the process before anyone else has looked at its clock. */
__attribute__((destructor)) static void charge_at_exit(void)
{
    struct entry entry;
    if (!machine || !machine->faults.host_work)
        return;
    enter(&entry);
    leave(&entry);
}
