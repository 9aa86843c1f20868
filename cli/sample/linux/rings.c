#include "sample/linux/rings.h"

#include "linux/diagnose.h"

#include <errno.h>
#include <sys/ioctl.h>

/* Waits' stacks have rings of their own, since they can come far too fast for all to be kept. */
typedef struct cpu_ring {
    int fd; /* once it is mapped */
    ring_buffer ring;
} cpu_ring;

typedef struct open_event {
    int fd;
    pid_t thread;
    size_t event;
} open_event;

static int attach_to_ring(const sample_rings *r, int fd, cpu_ring *c, hwtally_error *err)
{
    if (!c->ring.control) {
        c->fd = fd;
        return ring_map(&c->ring, fd, r->events->ring_size, err);
    }
    int error = ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, c->fd) < 0 ? errno : 0;
    return error ? hwt_fail_errno(err, HWTALLY_ERR_SYSTEM, error, HWT_REPORT_BUG,
                                  "events cannot share a buffer")
                 : HWTALLY_OK;
}

static int keep(sample_rings *r, open_event added, hwtally_error *err)
{
    open_event *all = hwt_arena_grow(r->reader->sink->arena, r->opened, r->open_count, sizeof *all);
    if (!all) {
        hwt_os_perf_close(added.fd);
        return hwt_fail_no_memory(err);
    }
    r->opened = all;
    all[r->open_count++] = added;
    uint64_t id = 0;
    hwt_os_perf_id(added.fd, &id);
    return hwt_map_put(&r->reader->source_by_id, id, added.event) ? HWTALLY_OK
                                                                  : hwt_fail_no_memory(err);
}

int rings_watch(sample_rings *r, pid_t thread, hwtally_error *err)
{
    const sampled_events *events = r->events;
    size_t cpus = events->cpu_count;
    if (!r->rings &&
        !(r->rings = hwt_arena_array(r->reader->sink->arena, 2 * cpus, sizeof(cpu_ring))))
        return hwt_fail_no_memory(err);
    r->ring_count = 2 * cpus;
    int code = HWTALLY_OK;
    for (size_t i = 0; i < events->count * cpus && !code; i++) {
        size_t event = i / cpus, cpu = i % cpus;
        struct perf_event_attr attr;
        if (!sampled_event_attributes(events, r->reader, event, events->cpus[cpu], &attr))
            continue;
        int fd = hwt_os_perf_open(&attr, thread, events->cpus[cpu], -1);
        if (fd == -ESRCH)
            break;
        code = fd < 0 ? hwt_perf_explain_open(-fd, HWT_ACCESS_OTHER_PROCESS, err)
                      : keep(r, (open_event){fd, thread, event}, err);
        if (!code)
            code = attach_to_ring(r, fd, &r->rings[event < events->asked_count ? cpu : cpus + cpu],
                                  err);
    }
    return code;
}

void rings_switch(const sample_rings *r, bool is_on)
{
    for (size_t i = 0; i < r->open_count; i++)
        (is_on ? hwt_os_perf_enable : hwt_os_perf_disable)(r->opened[i].fd);
}

void rings_drain(sample_rings *r)
{
    for (size_t i = 0; i < r->ring_count; i++) {
        record_visitor *visit = i < r->events->cpu_count ? records_queue : records_queue_samples;
        if (r->rings[i].ring.control && !ring_drain(&r->rings[i].ring, visit, r->reader))
            r->reader->is_garbled = true;
    }
}

void rings_set_period(const sample_rings *r, size_t event, uint64_t period)
{
    for (size_t i = 0; i < r->open_count; i++)
        if (r->opened[i].event == event)
            ioctl(r->opened[i].fd, PERF_EVENT_IOC_PERIOD, &period);
}

/* A thread's event for one CPU is enabled wherever the thread runs, and running only there. */
event_totals rings_read_totals(const sample_rings *r, size_t event)
{
    event_totals totals = {0};
    uint64_t enabled = 0, running = 0;
    pid_t thread = 0;
    for (size_t i = 0; i < r->open_count; i++) {
        struct {
            uint64_t count, enabled, running, lost;
        } words = {0};
        if (r->opened[i].event != event ||
            hwt_os_perf_read(r->opened[i].fd, &words, sizeof words) <= 0)
            continue;
        totals.count += words.count;
        totals.lost += words.lost;
        running += words.running;
        enabled += r->opened[i].thread == thread ? 0 : words.enabled;
        thread = r->opened[i].thread;
    }
    totals.coverage = enabled > running ? (double)running / (double)enabled : 1;
    return totals;
}

void rings_close(sample_rings *r)
{
    for (size_t i = 0; i < r->ring_count; i++)
        ring_unmap(&r->rings[i].ring);
    for (size_t i = 0; i < r->open_count; i++)
        hwt_os_perf_close(r->opened[i].fd);
    r->ring_count = r->open_count = 0;
}
