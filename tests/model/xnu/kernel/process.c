#include "process.h"

#include <sys/event.h>

#include "actors.h"
#include "knote.h"
#include "recount.h"
#include "scheduler.h"
#include "trace.h"
#include "waiting.h"

enum { KERNEL_SLOT, LAUNCHD_SLOT };

void process_start_system(void)
{
    struct process *kernel = process_fork(NULL, 0, false);
    copy_text(kernel->name, sizeof kernel->name, "kernel_task");
    kernel->unique_id = 0;
    machine->last_unique_id = 0;
    struct process *launchd = process_fork(NULL, 1, false);
    copy_text(launchd->name, sizeof launchd->name, "launchd");
    kernel->root = launchd->root = true;
    machine->last_unique_id = 1000;
}

struct thread *thread_of_kernel(void)
{
    return process_any_thread(&machine->processes[KERNEL_SLOT]);
}

struct thread *thread_of_launchd(void)
{
    return process_any_thread(&machine->processes[LAUNCHD_SLOT]);
}

struct process *process_find(int pid)
{
    /* Downwards, so that a real process that is pid 1 of a container hides launchd. */
    for (int slot = machine->process_limit - 1; slot >= 0; slot--) {
        struct process *process = &machine->processes[slot];
        if (process->state != PROCESS_FREE && process->pid == pid)
            return process;
    }
    return NULL;
}

struct process *process_find_alive(uint64_t unique_id)
{
    for (int slot = 0; slot < machine->process_limit; slot++) {
        struct process *process = &machine->processes[slot];
        if (process->state == PROCESS_ALIVE && process->unique_id == unique_id)
            return process;
    }
    return NULL;
}

struct process *process_parent(const struct process *process)
{
    struct process *parent = process_find_alive(process->parent_id);
    return parent ? parent : &machine->processes[LAUNCHD_SLOT];
}

struct wait_usage process_wait_correction(const struct process *process)
{
    struct wait_usage correction = process->child_correction;
    struct usage scripted = recount_total(process->usage);
    if (!machine->faults.host_work) {
        correction.user_ns += (int64_t)scripted.user_ns;
        correction.system_ns += (int64_t)scripted.system_ns;
    }
    return correction;
}

struct thread *process_any_thread(const struct process *process)
{
    if (process->main_thread != NONE)
        return &machine->threads[process->main_thread];
    for (int slot = 0; slot < machine->thread_limit; slot++)
        if (machine->threads[slot].id && process_of(&machine->threads[slot]) == process)
            return &machine->threads[slot];
    return NULL;
}

bool process_is_root(const struct process *process)
{
    return process->root && process->euid == machine->platform.boot_euid;
}

/* ---- Threads ---- */

static struct thread *new_thread(struct thread *creator, struct process *process, bool for_exec)
{
    int slot = 0;
    while (slot < machine->thread_limit && machine->threads[slot].id)
        slot++;
    if (slot == MAX_THREADS)
        fatal("more than %d threads at once", MAX_THREADS);
    if (slot == machine->thread_limit)
        machine->thread_limit++;

    struct thread *thread = &machine->threads[slot];
    *thread = (struct thread){
        .id = ++machine->last_thread_id,
        .process = process_slot(process),
        .cpu = scheduler_pick_cpu(0),
        .has_buffer = creator && machine->kpc.thread_counting,
    };
    if (creator) {
        trace_write(creator, TRACE_NEW_THREAD, thread->id, (uint64_t)process->pid, for_exec,
                    process->unique_id);
        trace_write_name(creator, TRACE_NEW_THREAD_NAME, process);
    }
    return thread;
}

struct thread *thread_create(struct thread *creator, struct process *process)
{
    return new_thread(creator, process, false);
}

static void free_thread(struct thread *thread)
{
    uint64_t id = thread->id;
    scheduler_block(thread);
    if (process_of(thread)->main_thread == thread_slot(thread))
        process_of(thread)->main_thread = NONE;
    thread->id = 0;
    trace_write(thread_of_kernel(), TRACE_THREAD_FREED, id, 0, 0, 0);
}

/* Returns how many records that came to, with the sample that it may trigger. */
static uint64_t write_exit_record(struct thread *thread)
{
    struct process *process = process_of(thread);
    if (!thread->lingers)
        process->last_thread_id = thread->id;
    uint64_t before = machine->kdebug.written;
    trace_write(thread, TRACE_THREAD_EXIT, (uint64_t)process->pid, process->unique_id, 0, 0);
    return machine->kdebug.written - before;
}

void thread_exit(struct thread *thread)
{
    /* A blocked thread is woken to die, and never gives the stack that its wait asks for. */
    waiting_end(thread, 0);
    if (!machine->faults.noise || !machine->kdebug.enabled || !process_of(thread)->real) {
        write_exit_record(thread);
        free_thread(thread);
        return;
    }
    struct thread *stranger = actors_start_stranger(0);
    struct process *stranger_process = process_of(stranger);
    scheduler_move(stranger, (thread->cpu + 1) % CPU_COUNT);
    uint64_t own_records = write_exit_record(thread);
    trace_interleave(own_records, write_exit_record(stranger));
    free_thread(thread);
    free_thread(stranger);
    process_reap(stranger_process);
}

static void exit_threads_except(const struct process *process, const struct thread *survivor)
{
    for (int slot = 0; slot < machine->thread_limit; slot++) {
        struct thread *thread = &machine->threads[slot];
        if (thread->id && process_of(thread) == process && thread != survivor && !thread->lingers)
            thread_exit(thread);
    }
}

static void end_lingerers_of(const struct process *process)
{
    for (int slot = 0; slot < machine->thread_limit; slot++) {
        struct thread *thread = &machine->threads[slot];
        if (thread->id && thread->lingers && process_of(thread) == process)
            thread_exit(thread);
    }
}

void process_end_lingerers(void)
{
    uint32_t *reads_left = &machine->faults.late_exec_exit;
    for (int slot = 0; *reads_left && slot < machine->process_limit; slot++)
        if (machine->processes[slot].state == PROCESS_ZOMBIE && --*reads_left == 0)
            end_lingerers_of(&machine->processes[slot]);
}

/* ---- Processes ---- */

static struct process *free_process_slot(void)
{
    for (int slot = 0; slot < machine->process_limit; slot++)
        if (machine->processes[slot].state == PROCESS_FREE)
            return &machine->processes[slot];
    if (machine->process_limit == MAX_PROCESSES)
        fatal("more than %d processes at once, zombies included", MAX_PROCESSES);
    return &machine->processes[machine->process_limit++];
}

struct process *process_fork(struct thread *creator, int pid, bool real)
{
    struct process *process = free_process_slot();
    *process = (struct process){
        .state = PROCESS_ALIVE,
        .pid = pid,
        .unique_id = ++machine->last_unique_id,
        .parent_id = 1,
        .main_thread = NONE,
        .real = real,
        .root = machine->platform.root_by_default,
        .euid = machine->platform.boot_euid,
        .start_ticks = ticks_now(),
    };
    if (creator) {
        const struct process *parent = process_of(creator);
        process->parent_id = parent->unique_id;
        if (parent->real || !real)
            process->root = parent->root;
        process->euid = parent->euid;
        process->host_image = parent->host_image;
        process->regions = parent->regions;
        process->threaded = parent->threaded;
        copy_text(process->name, sizeof process->name, parent->name);
        knote_post(parent, NOTE_FORK);
    }
    process->main_thread = thread_slot(thread_create(creator, process));
    process_any_thread(process)->host_id = real ? pid : 0;
    return process;
}

void process_load(struct process *process, const char *name)
{
    struct thread *thread = process_any_thread(process);
    copy_text(process->name, sizeof process->name, name);
    process->regions = 0;
    process->threaded = false;
    trace_write(thread, TRACE_EXEC, (uint64_t)process->pid, 0, 0, 0);
    trace_write_name(thread, TRACE_EXEC_NAME, process);
}

/* The force flag belongs to a task, and both exit and exec end the task. */
static void end_task(const struct process *process)
{
    if (machine->kpc.force_holder == process_slot(process))
        machine->kpc.force_holder = NONE;
    knote_close_all(process);
}

void process_exec(struct thread *caller, const char *name)
{
    struct process *process = process_of(caller);
    struct thread *successor = new_thread(caller, process, true);
    scheduler_work(caller, events_resolve("cycles"), machine->faults.launch_cost, KERNEL_MODE);
    scheduler_block(caller);
    for (unsigned level = 0; level < MAX_LEVELS; level++)
        successor->usage[level] = caller->usage[level];
    successor->host_id = process->real ? process->pid : 0;
    successor->ready_ns = caller->ready_ns;
    successor->host_ns = caller->host_ns;
    process->main_thread = thread_slot(successor);
    process->child_user_ns = process->child_system_ns = process->child_elapsed_ticks = 0;
    process_load(process, name);
    caller->lingers = machine->faults.late_exec_exit > 0;
    exit_threads_except(process, successor);
    end_task(process);
    knote_post(process, NOTE_EXEC);
}

/* The thread for the new program is made before the program is looked for, and never runs. */
void process_fail_exec(struct thread *caller)
{
    free_thread(new_thread(caller, process_of(caller), true));
}

void process_exit(struct process *process)
{
    exit_threads_except(process, NULL);
    end_task(process);
    if (!machine->faults.slow_exit)
        trace_write_process_end(process);
    process->state = PROCESS_ZOMBIE;
    process->exit_ticks = ticks_now();
    knote_post(process, NOTE_EXIT);
}

void process_reap(struct process *process)
{
    if (process->state == PROCESS_ALIVE)
        process_exit(process);
    if (machine->faults.slow_exit)
        trace_write_process_end(process);
    end_lingerers_of(process);
    struct process *parent = process_find_alive(process->parent_id);
    if (parent) {
        struct usage usage = recount_total(process->usage);
        parent->child_user_ns += usage.user_ns + process->child_user_ns;
        parent->child_system_ns += usage.system_ns + process->child_system_ns;
        parent->child_elapsed_ticks +=
            process->exit_ticks - process->start_ticks + process->child_elapsed_ticks + 1;
    }
    if (parent && !parent->ignores_children) {
        struct wait_usage correction = process_wait_correction(process);
        parent->child_correction.user_ns += correction.user_ns;
        parent->child_correction.system_ns += correction.system_ns;
        parent->child_correction.minor_faults += correction.minor_faults;
        parent->child_correction.major_faults += correction.major_faults;
    }
    process->state = PROCESS_FREE;
    if (process->real && machine->faults.reuse_pids)
        process_reap(process_of(actors_start_stranger(process->pid)));
}
