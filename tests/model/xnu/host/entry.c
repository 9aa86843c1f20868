#include "entry.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/futex.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "../kernel/actors.h"
#include "../kernel/process.h"
#include "../kernel/rules.h"
#include "../kernel/samplers.h"
#include "../kernel/scheduler.h"
#include "../kernel/waiting.h"
#include "host_work.h"
#include "procfs.h"

/*
 * A system call orders nothing between threads as far as a program may assume, so ThreadSanitizer
 * must not see the lock: it would hide races in the code under test. Taking the functions from
 * libc goes around its interceptors, and the annotations hide the accesses that the lock guards.
 */
static int (*lock_mutex)(pthread_mutex_t *, const struct timespec *);
static int (*unlock_mutex)(pthread_mutex_t *);
__attribute__((weak)) void AnnotateIgnoreWritesBegin(const char *file, int line);
__attribute__((weak)) void AnnotateIgnoreWritesEnd(const char *file, int line);

#define THREAD_LOCAL static _Thread_local __attribute__((tls_model("initial-exec")))

THREAD_LOCAL struct identity self;
THREAD_LOCAL bool in_hook;

static unsigned boot_number;
static xnu_call_hook *call_hook;
static void *call_hook_context;

void entry_prepare(void)
{
    *(void **)&lock_mutex = dlsym(RTLD_NEXT, "pthread_mutex_timedlock");
    *(void **)&unlock_mutex = dlsym(RTLD_NEXT, "pthread_mutex_unlock");
}

void entry_switch_machine(struct machine *next)
{
    machine = next;
    boot_number++;
    call_hook = NULL;
}

void xnu_on_call(xnu_call_hook *hook, void *context)
{
    call_hook_context = context;
    call_hook = hook;
}

/*
 * XNU stops a thread only on its way out of the kernel, but SIGSTOP can catch one that holds the
 * lock. That one is continued, and stops itself once it has let go.
 */
static void continue_stopped_holder(void)
{
    int holder = __atomic_load_n(&machine->lock.__data.__lock, __ATOMIC_RELAXED) & FUTEX_TID_MASK;
    if (holder && procfs_process(holder).is_stopped) {
        __atomic_store_n(&machine->due_to_stop, holder, __ATOMIC_SEQ_CST);
        kill(holder, SIGCONT);
    }
}

static void lock(void)
{
    enum { NS_PER_S = 1000000000, PATIENCE_NS = 10000000 };
    if (AnnotateIgnoreWritesBegin)
        AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
    struct timespec until = {0};
    int error;
    while ((error = lock_mutex(&machine->lock, &until)) == ETIMEDOUT) {
        if (until.tv_sec)
            continue_stopped_holder();
        timespec_get(&until, TIME_UTC);
        until.tv_sec += (until.tv_nsec + PATIENCE_NS) / NS_PER_S;
        until.tv_nsec = (until.tv_nsec + PATIENCE_NS) % NS_PER_S;
    }
    if (error == EOWNERDEAD)
        pthread_mutex_consistent(&machine->lock);
}

static void unlock(void)
{
    unlock_mutex(&machine->lock);
    int due = __atomic_load_n(&machine->due_to_stop, __ATOMIC_RELAXED);
    if (due && due == gettid() && __atomic_exchange_n(&machine->due_to_stop, 0, __ATOMIC_RELAXED))
        kill(due, SIGSTOP);
    if (AnnotateIgnoreWritesEnd)
        AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
}

/* ---- Following real processes ---- */

void notice_deaths(const struct thread *caller)
{
    /* Those found dead are ended last: a parent must still be alive to inherit a child's times. */
    static int dead[MAX_PROCESSES];
    size_t dead_count = 0;
    for (int slot = machine->process_limit - 1; slot >= 0; slot--) {
        struct process *process = &machine->processes[slot];
        if (process->state == PROCESS_FREE || !process->real || (caller && caller->process == slot))
            continue;
        struct host_process host = procfs_process(process->pid);
        if (host.state == HOST_UNKNOWN)
            continue;
        process->ignores_children = host.ignores_children;
        if (host.state == HOST_GONE ||
            (process->host_start_time && host.start_time != process->host_start_time))
            process_reap(process);
        else if (host.state == HOST_ZOMBIE && process->state == PROCESS_ALIVE)
            dead[dead_count++] = slot;
    }
    while (dead_count) {
        struct process *process = &machine->processes[dead[--dead_count]];
        host_work_charge_process(process);
        process_exit(process);
    }
}

static struct process *find_real(int pid)
{
    struct process *process = process_find(pid);
    return process && process->real ? process : NULL;
}

static struct process *admit(struct thread *creator, int pid, const struct host_process *host)
{
    struct process *process = process_fork(creator, pid, true);
    process->host_start_time = host->start_time;
    if (!creator)
        copy_text(process->name, sizeof process->name, host->name);
    return process;
}

void notice_process(int pid)
{
    if (pid <= 0 || process_find(pid))
        return;
    struct host_process host = procfs_process(pid);
    if (host.state == HOST_ALIVE)
        admit(NULL, pid, &host);
    if (host.state == HOST_ZOMBIE)
        process_exit(admit(NULL, pid, &host));
}

struct process *notice_child(struct thread *creator, int pid)
{
    struct host_process host = procfs_process(pid);
    bool known = find_real(pid) && find_real(pid)->host_start_time == host.start_time;
    notice_deaths(creator);
    /* A child that has been reaped already may have come in, and gone, by itself. */
    if (known || find_real(pid) || host.state == HOST_GONE)
        return NULL;
    return admit(creator, pid, &host);
}

/* Programs without the model, such as a shell, may stand between a process and its ancestor. */
static struct thread *nearest_ancestor(int parent)
{
    for (; parent > 0; parent = procfs_process(parent).parent) {
        const struct process *process = find_real(parent);
        if (process && process_any_thread(process))
            return process_any_thread(process);
    }
    return thread_of_launchd();
}

/* ---- Knowing who is calling ---- */

struct identity identity_of(const struct thread *thread)
{
    return (struct identity){boot_number, process_of(thread)->pid, thread_slot(thread), thread->id};
}

void identity_assume(struct identity identity)
{
    self = identity;
}

/* After a fork, this is still the thread that forked. */
static struct thread *remembered_thread(void)
{
    bool valid = self.id && self.boot == boot_number && machine->threads[self.slot].id == self.id &&
                 !machine->threads[self.slot].lingers;
    return valid ? &machine->threads[self.slot] : NULL;
}

uint64_t identity_id(void)
{
    return self.boot == boot_number && self.pid == getpid() ? self.id : 0;
}

static struct process *join_as_new_process(int pid)
{
    struct host_process host = procfs_process(pid);
    struct thread *forker = remembered_thread();
    if (forker)
        return admit(forker, pid, &host);
    struct process *process = admit(nearest_ancestor(host.parent), pid, &host);
    process->host_image = 0;
    process_load(process, host.name);
    return process;
}

static struct thread *identify(void)
{
    int pid = getpid();
    struct thread *thread = self.pid == pid ? remembered_thread() : NULL;
    if (thread)
        return thread;

    notice_deaths(NULL);
    struct process *process = find_real(pid);
    if (!process)
        process = join_as_new_process(pid);
    if (gettid() == pid && process->main_thread != NONE)
        thread = &machine->threads[process->main_thread];
    else
        thread = thread_create(NULL, process);
    self = identity_of(thread);
    return thread;
}

void identity_retire(void)
{
    if (!machine || !identity_id())
        return;
    struct entry entry;
    enter(&entry);
    thread_exit(entry.caller);
    self = (struct identity){0};
    leave(&entry);
}

/* ---- Entering ---- */

/* Only a thread with something to gain from a context switch is watched for real ones. */
static void notice_blocking(struct thread *thread)
{
    if (thread->blocks_watched && procfs_blocks() != thread->blocks_seen)
        scheduler_block(thread);
}

static void watch_for_blocking(struct thread *thread)
{
    thread->blocks_watched =
        thread->unbilled_energy || (machine->kpc.thread_counting && !thread->has_buffer);
    if (thread->blocks_watched)
        thread->blocks_seen = procfs_blocks();
}

void enter(struct entry *entry)
{
    sigset_t all;
    if (!machine)
        fatal("there is no machine: call xnu_boot, or set XNU_MODEL to one from \"xnu boot\"");
    entry->saved_errno = errno;
    entry->signal = 0;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &entry->signal_mask);
    lock();
    entry->caller = identify();
    process_of(entry->caller)->euid = geteuid();
    notice_blocking(entry->caller);
    scheduler_run(entry->caller);
    waiting_note_run(entry->caller);
    host_work_charge_caller(entry->caller);
}

void leave(struct entry *entry)
{
    int signal = entry->signal ? entry->signal : machine->faults.signal;
    machine->faults.signal = 0;
    if (entry->caller->id == self.id) {
        samplers_return_to_user(entry->caller);
        watch_for_blocking(entry->caller);
    }
    unlock();
    pthread_sigmask(SIG_SETMASK, &entry->signal_mask, NULL);
    if (signal)
        kill(getpid(), signal);
    errno = entry->saved_errno;
}

/* ---- Kernel calls ---- */

static void disturb(struct thread *caller)
{
    const struct faults *faults = &machine->faults;
    if (faults->noise)
        actors_make_noise();
    waiting_run_pet();
    if (faults->migrate)
        scheduler_move(caller, (caller->cpu + 1) % CPU_COUNT);
    scheduler_run(caller);
    if (faults->call_cost) {
        scheduler_work(caller, events_resolve("cycles"), faults->call_cost, KERNEL_MODE);
        scheduler_work(caller, events_resolve("instructions"), faults->call_cost, KERNEL_MODE);
    }
}

int call_begin(struct entry *entry, const char *name)
{
    if (call_hook && !in_hook) {
        in_hook = true;
        call_hook(name, call_hook_context);
        in_hook = false;
    }
    enter(entry);
    /* No death can change what a thread reads of its own counts, and those reads must be quick. */
    if (strcmp(name, "kpc.thread_counters/r") != 0 && strcmp(name, "thread_selfcounts") != 0)
        notice_deaths(entry->caller);
    int error = rules_apply(entry->caller, name);
    entry->signal = machine->faults.signal;
    machine->faults.signal = 0;
    disturb(entry->caller);
    return error;
}

int call_end(struct entry *entry, int error)
{
    if (error)
        entry->saved_errno = error;
    leave(entry);
    return error ? -1 : 0;
}

bool call_wait(struct entry *entry)
{
    scheduler_block(entry->caller);
    unlock();
    if (entry->signal)
        kill(getpid(), entry->signal);
    entry->signal = 0;
    bool undisturbed = ppoll(NULL, 0, &(struct timespec){0, 1000000}, &entry->signal_mask) == 0;
    lock();
    entry->caller = identify();
    notice_deaths(entry->caller);
    scheduler_run(entry->caller);
    return undisturbed;
}
