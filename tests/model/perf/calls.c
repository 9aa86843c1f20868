/* What can be done with an event's descriptor: read, enable, disable and close. */
#include "kernel.h"
#include "os/linux.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MAX_READ_WORDS = 2048 };

pm_event *pm_find_event(int fd)
{
    for (pm_event *event = pm.events; event && fd >= 0; event = event->next)
        if (event->fd == fd)
            return event;
    return NULL;
}

bool pm_out_of_descriptors(void)
{
    int64_t open = 0;
    for (const pm_event *event = pm.events; event; event = event->next)
        open += event->fd >= 0;
    return open >= pm.settings[PERF_MODEL_DESCRIPTOR_LIMIT];
}

static size_t format_read(const pm_event *event, uint64_t *words)
{
    uint64_t format = event->attr.read_format;
    bool as_group = format & PERF_FORMAT_GROUP;
    const pm_event *first = as_group ? event->leader : event;

    size_t length = 1;
    words[0] = as_group ? 0 : event->count;
    if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
        words[length++] = first->time_enabled;
    if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
        words[length++] = first->time_running;
    if (!as_group && format & PERF_FORMAT_ID)
        words[length++] = event->serial;

    for (const pm_event *member = first; as_group && member; member = member->next) {
        if (member->leader != first)
            continue;
        if (length + 2 > MAX_READ_WORDS)
            pm_panic("a group is too large to read");
        words[0]++;
        words[length++] = member->count;
        if (format & PERF_FORMAT_ID)
            words[length++] = member->serial;
    }
    return length * sizeof *words;
}

static ssize_t read_event(const pm_event *event, void *buffer, size_t size)
{
    static uint64_t words[MAX_READ_WORDS];
    if (!event)
        return -EBADF;
    if (event->in_error)
        return 0;
    size_t length = format_read(event, words);
    if (size < length)
        return -ENOSPC;
    memcpy(buffer, words, length);
    return (ssize_t)length;
}

static int64_t real_time_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static void waste_real_time(int64_t ns)
{
    for (int64_t end = real_time_ns() + ns; real_time_ns() < end;)
        continue;
}

ssize_t hwt_os_perf_read(int fd, void *buffer, size_t size)
{
    pm_lock();
    pm.usage.reads++;
    ssize_t result = pm_enter_call(PERF_MODEL_READ);
    if (result == 0)
        result = read_event(pm_find_event(fd), buffer, size);
    if (pm.settings[PERF_MODEL_READ_NS])
        pm_pass_time((uint64_t)pm.settings[PERF_MODEL_READ_NS]);
    int64_t delay = pm.settings[PERF_MODEL_READ_DELAY_NS];
    pm_unlock();
    if (delay)
        waste_real_time(delay);
    return result;
}

/* The model's descriptors are not the process's, so there is nothing to move or to put back. */
int hwt_os_perf_move(int fd, hwt_os_share share)
{
    (void)share;
    return fd;
}

void hwt_os_perf_unread(int fd, size_t size)
{
    (void)fd, (void)size;
}

int hwt_os_perf_open_idle(void)
{
    return -ENOSYS;
}

int hwt_os_perf_id(int fd, uint64_t *id)
{
    pm_lock();
    const pm_event *event = pm_find_event(fd);
    if (event)
        *id = event->serial;
    pm_unlock();
    return event ? 0 : -EBADF;
}

static int set_enabled(pm_event *event, bool enabled)
{
    if (!event)
        return -EBADF;
    if (event->opener != getpid())
        pm_panic("a forked child %s its parent's event", enabled ? "enabled" : "disabled");
    event->enabled = enabled;
    if (enabled) {
        /* Other threads are taken to be asleep: they get their counters when they next run. */
        event->in_error = false;
        pm_pass_time(PM_ENABLE_NS);
    } else if (event->task) {
        pm_schedule(event->task);
    }
    return 0;
}

static int switch_event(int fd, unsigned call)
{
    pm_lock();
    int result = pm_enter_call(call);
    if (result == 0)
        result = set_enabled(pm_find_event(fd), call == PERF_MODEL_ENABLE);
    pm_unlock();
    return result;
}

int hwt_os_perf_enable(int fd)
{
    return switch_event(fd, PERF_MODEL_ENABLE);
}

int hwt_os_perf_disable(int fd)
{
    return switch_event(fd, PERF_MODEL_DISABLE);
}

void pm_free_if_unused(pm_event *event)
{
    if (event->fd >= 0 || event->page.user)
        return;
    for (pm_event **link = &pm.events; *link;) {
        if (*link == event) {
            *link = event->next;
            continue;
        }
        /* Members outlive their leader, each as a group of its own. */
        if ((*link)->leader == event)
            (*link)->leader = *link;
        link = &(*link)->next;
    }
    pm_task *task = event->task;
    free(event);
    if (task)
        pm_schedule(task);
}

void perf_model_close_descriptors(void)
{
    pm_lock();
    for (pm_event *event = pm.events, *next; event; event = next) {
        next = event->next;
        event->fd = -1;
        pm_free_if_unused(event);
    }
    pm_unlock();
}

void hwt_os_perf_close(int fd)
{
    pm_lock();
    pm_event *event = pm_find_event(fd);
    if (!event)
        pm_panic("descriptor %d is closed, but was not open", fd);
    event->fd = -1;
    pm_free_if_unused(event);
    pm_unlock();
}
