#include "ktrace.h"

#include <string.h>

#include "kdebug.h"
#include "kperf.h"
#include "process.h"
#include "request.h"

enum { STATE_OFF, STATE_FOREGROUND, STATE_BACKGROUND };

static bool owns(const struct thread *caller)
{
    return machine->ktrace.owner_id == process_of(caller)->unique_id;
}

static void set_owner(const struct process *process)
{
    struct ktrace *ktrace = &machine->ktrace;
    ktrace->state = STATE_FOREGROUND;
    ktrace->owner_id = process->unique_id;
    ktrace->owner_pid = process->pid;
    copy_text(ktrace->configured_by, sizeof ktrace->configured_by, process->name);
}

static void clear_owner(void)
{
    machine->ktrace.owner_id = 0;
    machine->ktrace.owner_pid = 0;
}

/* On a Mac it is told when the trace is free, and takes a moment. Here it is back at once. */
static void resume_background(void)
{
    struct ktrace *ktrace = &machine->ktrace;
    const struct process *process =
        ktrace->background_id ? process_find_alive(ktrace->background_id) : NULL;
    if (!process || ktrace->state != STATE_OFF)
        return;
    set_owner(process);
    ktrace->state = STATE_BACKGROUND;
    ktrace->active_mask = KTRACE_KPERF | KTRACE_KDEBUG;
}

void ktrace_start_background(const struct process *process)
{
    machine->ktrace.background_id = process->unique_id;
    resume_background();
}

int ktrace_check_read(const struct thread *caller)
{
    return owns(caller) || process_is_root(process_of(caller)) ? 0 : XNU_EPERM;
}

int ktrace_owner(void)
{
    if (machine->ktrace.owner_id && !process_find_alive(machine->ktrace.owner_id))
        clear_owner();
    return machine->ktrace.owner_pid;
}

int ktrace_configure(const struct thread *caller, uint32_t subsystem)
{
    if (!owns(caller)) {
        bool evicts = machine->ktrace.state == STATE_BACKGROUND;
        if (ktrace_owner() && !evicts)
            return XNU_EBUSY;
        if (!process_is_root(process_of(caller)))
            return XNU_EPERM;
        if (evicts)
            machine->ktrace.active_mask = 0;
        set_owner(process_of(caller));
    }
    machine->ktrace.active_mask |= subsystem;
    return 0;
}

void ktrace_reset(uint32_t subsystems)
{
    struct ktrace *ktrace = &machine->ktrace;
    if (!ktrace->blessed)
        ktrace->active_mask &= ~subsystems;
    if (subsystems & KTRACE_KPERF)
        kperf_reset();
    if (subsystems & KTRACE_KDEBUG)
        kdebug_reset();
    if (ktrace->active_mask == 0) {
        clear_owner();
        ktrace->state = STATE_OFF;
        resume_background();
    }
}

int ktrace_bless(int pid)
{
    struct ktrace *ktrace = &machine->ktrace;
    const struct process *process = pid > 0 ? process_find(pid) : NULL;
    if (process && process->state == PROCESS_ALIVE) {
        ktrace->blessed = true;
        set_owner(process);
        return 0;
    }
    /* With no blessing to end, the caller is left owning ktrace: its write took it. */
    if (ktrace->blessed) {
        ktrace->blessed = false;
        ktrace_reset(ktrace->active_mask);
    }
    return pid == -1 ? 0 : pid == 0 ? XNU_EINVAL : XNU_ESRCH;
}

int ktrace_sysctl(struct request *request, const char *node)
{
    const struct ktrace *ktrace = &machine->ktrace;
    if (strcmp(node, "state") == 0)
        return request_constant32(request, ktrace->state);
    if (strcmp(node, "active_mask") == 0)
        return request_constant32(request, ktrace->active_mask);
    if (strcmp(node, "owning_pid") == 0) /* stale if the owner has died */
        return request_constant32(request, (uint32_t)ktrace->owner_pid);
    if (strcmp(node, "background_pid") == 0)
        return request_constant32(request, 0);
    if (strcmp(node, "configured_by") == 0)
        return request_text(request, ktrace->configured_by);
    return XNU_ENOENT;
}
