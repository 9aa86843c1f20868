/* Booting, settings, scripted failures and accounts. */
#include "kernel.h"
#include "os/linux.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

pm_kernel pm;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

void pm_lock(void)
{
    take_lock();
    if (!pm.machine)
        pm_panic("call perf_model_boot first");
}

void pm_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

void pm_panic(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("perf_model: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    abort();
}

void *pm_allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        pm_panic("out of memory");
    return memory;
}

pm_task *pm_task_of(pid_t tid)
{
    for (pm_task *task = pm.tasks; task; task = task->next)
        if (task->tid == tid)
            return task;
    pm_task *task = pm_allocate(sizeof *task);
    *task = (pm_task){.next = pm.tasks, .tid = tid, .first_seen = ++pm.serial};
    pm.tasks = task;
    return task;
}

pm_task *pm_current_task(void)
{
    return pm_task_of((pid_t)syscall(SYS_gettid));
}

static void survive_forks(void)
{
    pthread_atfork(take_lock, pm_unlock, pm_unlock);
}

/* What a failed test left open goes too, so that it does not fail the next one. */
static void shut_down(void)
{
    while (pm.events) {
        pm_event *event = pm.events;
        pm.events = event->next;
        pm_unmap(event);
        free(event);
    }
    while (pm.tasks) {
        pm_task *task = pm.tasks;
        pm.tasks = task->next;
        free(task);
    }
}

void perf_model_boot(const char *machine)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, survive_forks);

    take_lock();
    shut_down();
    pm = (pm_kernel){.machine = pm_find_machine(machine)};
    if (!pm.machine)
        pm_panic("no machine is called %s", machine);
    pm.settings[PERF_MODEL_ROOT] = 1;
    pm.settings[PERF_MODEL_PARANOID] = 2;
    pm.settings[PERF_MODEL_DESCRIPTOR_LIMIT] = 4096;
    pm.settings[PERF_MODEL_ROTATION_NS] = 4000000;
    pm.settings[PERF_MODEL_USER_ACCESS] = pm.machine->driver == PM_X86;
    pm.settings[PERF_MODEL_USER_TIME] = 1;
    pm.boot_task = pm_current_task();
    pm_reset_files();
    pm_unlock();
}

void perf_model_set(perf_model_setting setting, int64_t value)
{
    pm_lock();
    if (setting == PERF_MODEL_ROTATION_NS && value <= 0)
        pm_panic("a turn must take some time");
    pm.settings[setting] = value;
    pm_show_setting(setting);
    pm_task *task = pm_current_task();
    pm_schedule(task);
    for (pm_event *event = pm.events; event; event = event->next)
        if (event->task == task)
            pm_publish(event);
    pm_unlock();
}

void perf_model_install_libpfm(void *library)
{
    pm_lock();
    pm.libpfm = library;
    pm_unlock();
}

void *hwt_os_load_libpfm(void)
{
    pm_lock();
    void *library = pm.libpfm;
    pm_unlock();
    return library;
}

void perf_model_preempt_at_rdpmc(unsigned nth)
{
    pm_lock();
    pm.preemption_countdown = nth;
    pm_unlock();
}

void perf_model_fail(unsigned calls, unsigned nth, int error)
{
    pm_lock();
    pm.failing_calls = calls;
    pm.failing_countdown = nth;
    pm.failing_error = error;
    pm_unlock();
}

int pm_enter_call(unsigned call)
{
    pm.usage.calls++;
    if (!(pm.failing_calls & call))
        return 0;
    if (pm.failing_countdown != PERF_MODEL_EVERY_TIME) {
        if (--pm.failing_countdown > 0)
            return 0;
        pm.failing_calls = 0;
    }
    pm.usage.failures++;
    return -pm.failing_error;
}

perf_model_usage perf_model_used(void)
{
    pm_lock();
    perf_model_usage usage = pm.usage;
    for (const pm_event *event = pm.events; event; event = event->next) {
        usage.descriptors += event->fd >= 0;
        usage.mappings += event->page.user != NULL;
        usage.enabled_events += pm_is_enabled(event);
    }
    pm_unlock();
    return usage;
}

bool perf_model_open_event(unsigned index, struct perf_event_attr *attr)
{
    pm_lock();
    const pm_event *event = pm.events;
    while (event && (event->fd < 0 || index-- > 0))
        event = event->next;
    if (event)
        *attr = event->attr;
    pm_unlock();
    return event != NULL;
}
