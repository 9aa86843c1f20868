/* The functions that the code under test takes for Darwin's. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libproc.h>
#include <mach/mach_time.h>
#include <pthread/qos.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/sysctl.h>

#include "../kernel/kdebug.h"
#include "../kernel/knote.h"
#include "../kernel/process.h"
#include "../kernel/recount.h"
#include "../kernel/request.h"
#include "../kernel/scheduler.h"
#include "entry.h"
#include "host_work.h"

/* Darwin has no public header for it. */
int thread_selfcounts(uint32_t kind, void *buffer, size_t size);

int sysctlbyname(const char *name, void *old, size_t *old_size, void *new_value, size_t new_size)
{
    struct request request = {
        .name = name,
        .old_bytes = old,
        .old_size = old_size ? *old_size : 0,
        .new_bytes = new_size ? new_value : NULL,
        .new_size = new_value ? new_size : 0,
    };
    char call[CALL_NAME_SIZE];
    snprintf(call, sizeof call, "%s/%c", name, request_writes(&request) ? 'w' : 'r');

    struct entry entry;
    int error = call_begin(&entry, call);
    request.caller = entry.caller;
    if (!error)
        error = request_serve(&request);
    if (old_size && (!error || error == XNU_ENOMEM))
        *old_size = request.old_used;
    return call_end(&entry, error);
}

static uint64_t deadline_after(uint64_t ns)
{
    return ticks_now() + ticks_from_ns(ns);
}

/* `*size` is a timeout in ms on entry, and on return whether the buffer is half full. */
static int wait_for_records(struct entry *entry, size_t *size)
{
    uint64_t deadline = *size ? deadline_after(*size * UINT64_C(1000000)) : UINT64_MAX;
    int error;
    do
        error = kdebug_control(entry->caller, KERN_KDBUFWAIT, 0, NULL, size);
    while (!error && !*size && ticks_now() < deadline && call_wait(entry));
    return error;
}

int sysctl(int *name, unsigned int depth, void *old, size_t *old_size, void *new_value,
           size_t new_size)
{
    bool is_kdebug = depth >= 3 && name[0] == CTL_KERN && name[1] == KERN_KDEBUG;
    struct entry entry;
    int error = call_begin(&entry, is_kdebug ? kdebug_call_name(name[2]) : "sysctl");
    if (error || !is_kdebug)
        return call_end(&entry, error ? error : XNU_ENOENT);
    if (new_value && new_size)
        return call_end(&entry, XNU_EPERM);
    if (kdebug_takes_value(name[2]) && depth < 4)
        return call_end(&entry, XNU_EINVAL);

    for (int slot = 0; name[2] == KERN_KDREADTR && slot < machine->process_limit; slot++)
        host_work_charge_process(&machine->processes[slot]);
    size_t size = old_size ? *old_size : 0;
    if (name[2] == KERN_KDBUFWAIT)
        error = wait_for_records(&entry, &size);
    else
        error = kdebug_control(entry.caller, name[2], depth > 3 ? name[3] : 0, old, &size);
    if (old_size && !error)
        *old_size = size;
    return call_end(&entry, error);
}

int thread_selfcounts(uint32_t kind, void *buffer, size_t size)
{
    struct entry entry;
    int error = call_begin(&entry, "thread_selfcounts");
    return call_end(&entry, error ? error : recount_self(entry.caller, kind, buffer, size));
}

int proc_pid_rusage(int pid, int flavor, rusage_info_t *buffer)
{
    struct entry entry;
    int error = call_begin(&entry, "proc_pid_rusage");
    notice_process(pid);
    host_work_charge_process(process_find(pid));
    return call_end(&entry, error ? error : recount_rusage(entry.caller, pid, flavor, buffer));
}

int proc_pidinfo(int pid, int flavor, uint64_t arg, void *buffer, int size)
{
    size_t length = size > 0 ? (size_t)size : 0;
    struct entry entry;
    int error = call_begin(&entry, "proc_pidinfo");
    notice_process(pid);
    host_work_charge_process(process_find(pid));
    if (!error)
        error = recount_pidinfo(entry.caller, pid, flavor, arg, buffer, &length);
    return call_end(&entry, error) == 0 ? (int)length : 0;
}

int proc_name(int pid, void *buffer, uint32_t size)
{
    struct entry entry;
    int error = call_begin(&entry, "proc_name");
    notice_process(pid);
    const struct process *process = process_find(pid);
    if (!error && size < PROCESS_NAME_SIZE - 1)
        error = XNU_ENOMEM;
    if (!error && (!process || process->state != PROCESS_ALIVE))
        error = XNU_ESRCH;
    if (!error)
        copy_text(buffer, size, process->name);
    return call_end(&entry, error) == 0 ? (int)strlen(buffer) : 0;
}

int proc_listchildpids(pid_t parent, void *buffer, int size)
{
    struct entry entry;
    int error = call_begin(&entry, "proc_listchildpids"), count = 0;
    for (int slot = 0; !error && slot < machine->process_limit; slot++) {
        const struct process *process = &machine->processes[slot];
        if (process->state == PROCESS_FREE || !process->real ||
            process_parent(process)->pid != parent)
            continue;
        if ((size_t)(count + 1) * sizeof(pid_t) <= (size_t)size)
            ((pid_t *)buffer)[count++] = process->pid;
    }
    return call_end(&entry, error) == 0 ? count : 0;
}

/* dyld knows every library of the shared cache, whether this process has loaded it or not. */
int dladdr(const void *address, Dl_info *info)
{
    for (size_t i = 0; machine && i < LENGTH(machine->symbols); i++) {
        const struct symbol *symbol = &machine->symbols[i];
        if ((uintptr_t)address - symbol->address >= symbol->size)
            continue;
        *info = (Dl_info){.dli_fname = "/usr/lib/libmodel.dylib", .dli_sname = symbol->name};
        return 1;
    }
    int (*real_dladdr)(const void *, Dl_info *);
    *(void **)&real_dladdr = dlsym(RTLD_NEXT, "dladdr");
    return real_dladdr(address, info);
}

kern_return_t mach_timebase_info(mach_timebase_info_t info)
{
    bool nanoseconds = ticks_from_ns(125) == 125;
    *info = nanoseconds ? (struct mach_timebase_info){1, 1} : (struct mach_timebase_info){125, 3};
    return KERN_SUCCESS;
}

uint64_t mach_absolute_time(void)
{
    return ticks_now();
}

int kqueue(void)
{
    struct entry entry;
    int error = call_begin(&entry, "kqueue");
    int queue = error ? -1 : eventfd(0, EFD_CLOEXEC);
    if (queue >= 0) /* the number may be that of a queue that has been closed */
        knote_close(process_of(entry.caller), queue);
    else if (!error)
        error = XNU_EMFILE;
    call_end(&entry, error);
    return queue;
}

/* Returns how many receipts and errors it put in `events`, or the negated errno if none fits. */
static int apply_changes(const struct process *owner, int queue, const struct kevent *changes,
                         int change_count, struct kevent *events, int room)
{
    int count = 0;
    for (int i = 0; i < change_count; i++) {
        struct kevent change = changes[i]; /* the two arrays may be one */
        if (change.filter == EVFILT_PROC)
            notice_process((int)change.ident);
        int error = knote_change(owner, queue, &change);
        if (count < room && (error || change.flags & EV_RECEIPT)) {
            change.flags |= EV_ERROR;
            change.data = error;
            events[count++] = change;
        } else if (error) {
            return -error;
        }
    }
    return count;
}

static int wait_for_events(struct entry *entry, int queue, struct kevent *events, int room,
                           const struct timespec *timeout)
{
    uint64_t deadline = UINT64_MAX;
    if (timeout)
        deadline =
            deadline_after((uint64_t)timeout->tv_sec * 1000000000 + (uint64_t)timeout->tv_nsec);
    do {
        int count = knote_collect(process_of(entry->caller), queue, events, room);
        if (count || ticks_now() >= deadline)
            return count;
    } while (call_wait(entry));
    return -XNU_EINTR;
}

int kevent(int queue, const struct kevent *changes, int change_count, struct kevent *events,
           int event_count, const struct timespec *timeout)
{
    struct entry entry;
    int error = call_begin(&entry, "kevent");
    if (error || fcntl(queue, F_GETFD) < 0)
        return call_end(&entry, error ? error : XNU_EBADF);
    int result =
        apply_changes(process_of(entry.caller), queue, changes, change_count, events, event_count);
    if (result == 0 && event_count > 0)
        result = wait_for_events(&entry, queue, events, event_count, timeout);
    return call_end(&entry, result < 0 ? -result : 0) == 0 ? result : -1;
}

int(pthread_threadid_np)(pthread_t thread, uint64_t *id)
{
    if (!id)
        return XNU_EINVAL;
    if (thread && !pthread_equal(thread, pthread_self()))
        return XNU_ESRCH;
    if (!identity_id()) {
        struct entry entry;
        enter(&entry);
        leave(&entry);
    }
    *id = identity_id();
    return 0;
}

int pthread_is_threaded_np(void)
{
    struct entry entry;
    enter(&entry);
    bool threaded = process_of(entry.caller)->threaded;
    leave(&entry);
    return threaded;
}

int pthread_set_qos_class_self_np(qos_class_t qos_class, int relative_priority)
{
    bool slow = qos_class == QOS_CLASS_BACKGROUND || qos_class == QOS_CLASS_UTILITY;
    bool fast = qos_class == QOS_CLASS_DEFAULT || qos_class == QOS_CLASS_USER_INITIATED ||
                qos_class == QOS_CLASS_USER_INTERACTIVE;
    if ((!slow && !fast) || relative_priority > 0 || relative_priority < -15)
        return XNU_EINVAL;
    struct entry entry;
    enter(&entry);
    scheduler_move(entry.caller, scheduler_pick_cpu(slow ? machine->platform.levels - 1 : 0));
    leave(&entry);
    return 0;
}
