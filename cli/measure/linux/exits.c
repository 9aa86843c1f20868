#include "measure/linux/exits.h"

#include "linux/diagnose.h"

#include <string.h>

/* An ordinary user may lock about half a megabyte for each CPU. */
enum { RING_BYTES_PER_CPU = 256 << 10, LARGEST_RING = 32 << 10 };

/*
 * One ring of records. A ring is safe for one writer at a time. The kernel writes exits under a
 * lock for each event, so each event has a ring of its own. Names have a ring for each CPU.
 */
typedef struct exit_feed {
    exit_log *log;
    int fd;
    ring_buffer ring;
    const hwt_perf_group *group; /* NULL for names */
    size_t pmu;
} exit_feed;

static int add_feed(exit_log *log, exit_feed feed, hwtally_error *err)
{
    exit_feed *feeds = hwt_arena_grow(&log->arena, log->feeds, log->feed_count, sizeof feed);
    if (!feeds) {
        if (!feed.group)
            hwt_os_perf_close(feed.fd);
        return hwt_fail_no_memory(err);
    }
    log->feeds = feeds;
    feeds[log->feed_count] = feed;
    size_t share = RING_BYTES_PER_CPU / (log->plan->group_count + 1);
    return ring_map(&feeds[log->feed_count++].ring, feed.fd,
                    share < LARGEST_RING ? share : LARGEST_RING, err);
}

static int add_count_feeds(exit_log *log, const hwt_perf_set *set, size_t target,
                           hwtally_error *err)
{
    const hwt_perf_plan *plan = set->plan;
    int code = HWTALLY_OK;
    for (size_t g = 0; g < plan->group_count; g++) {
        for (size_t pmu = 0; (pmu == 0 || pmu < plan->cores.count) && !code; pmu++) {
            exit_feed feed = {.log = log, .group = &plan->groups[g], .pmu = pmu};
            feed.fd = hwt_perf_set_fd(set, target, feed.group->members, pmu);
            if (feed.fd < 0)
                continue;
            code = add_feed(log, feed, err);
            log->copies[g]++;
            log->count_feed_count++;
        }
    }
    return code;
}

static int add_all_count_feeds(exit_log *log, const hwt_perf_set *set, hwtally_error *err)
{
    log->copies = hwt_arena_array(&log->arena, set->plan->group_count, sizeof *log->copies);
    int code = log->copies ? HWTALLY_OK : hwt_fail_no_memory(err);
    for (size_t i = 0; i < set->target_count && !code; i++)
        code = add_count_feeds(log, set, i, err);
    return code;
}

static int add_name_feed(exit_log *log, int cpu, hwtally_error *err)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .size = sizeof attr,
                                   .config = PERF_COUNT_SW_DUMMY,
                                   .inherit = 1,
                                   .comm = 1,
                                   .task = 1,
                                   .exclude_kernel = 1,
                                   .exclude_hv = 1};
    int fd = hwt_os_perf_open(&attr, log->launcher, cpu, -1);
    return fd < 0 ? hwt_perf_explain_open(-fd, HWT_ACCESS_OTHER_PROCESS, err)
                  : add_feed(log, (exit_feed){.log = log, .fd = fd}, err);
}

int exit_log_open(exit_log *log, const hwt_perf_set *set, hwtally_error *err)
{
    *log = (exit_log){
        .plan = set->plan, .follower_plan = *set->plan, .launcher = set->targets[0].thread};
    log->follower_plan.style = (hwt_perf_style){.reach = HWT_REACH_THREAD};
    int code = set->plan->style.reports_exits ? add_all_count_feeds(log, set, err) : HWTALLY_OK;
    char online[HWT_CPU_LIST_SIZE];
    hwt_online_cpus(online);
    for (int cpu = -1; !code && (cpu = hwt_cpu_list_next(online, cpu + 1)) >= 0;)
        code = add_name_feed(log, cpu, err);
    return code;
}

/* The CPUs' clocks are read one after another, so a gap of up to 0.1% is not multiplexing. */
void exit_log_merge_cpus(const exit_log *log, uint64_t *words)
{
    for (size_t g = 0; log->copies && g < log->plan->group_count; g++) {
        const hwt_perf_group *group = &log->plan->groups[g];
        uint64_t *own = words + group->offset;
        uint64_t enabled = own[HWT_WORD_ENABLED] / (log->copies[g] ? log->copies[g] : 1);
        bool is_software = group->members[0].native.kind == HWT_PERF_SOFTWARE;
        if (is_software || own[HWT_WORD_RUNNING] >= enabled - enabled / 1000)
            enabled = own[HWT_WORD_RUNNING];
        own[HWT_WORD_ENABLED] = enabled;
        if (group->is_split)
            own[HWT_WORD_COUNTS + 2 * group->count] = enabled;
    }
}

static exited_thread *thread_of(exit_log *log, uint32_t id)
{
    size_t index = hwt_map_get(&log->by_id, id);
    if (index != HWT_ABSENT)
        return &log->threads[index];
    exited_thread *threads =
        hwt_arena_grow(&log->arena, log->threads, log->thread_count, sizeof *threads);
    if (!threads || !hwt_map_put(&log->by_id, id, log->thread_count)) {
        log->lost_records = true;
        return NULL;
    }
    log->threads = threads;
    threads[log->thread_count] = (exited_thread){.id = (pid_t)id};
    return &threads[log->thread_count++];
}

static void note_counts(const exit_feed *feed, exited_thread *thread, const uint64_t *words)
{
    exit_log *log = feed->log;
    if (!thread->words)
        thread->words = hwt_arena_array(&log->arena, log->plan->words, sizeof *thread->words);
    log->lost_records |= !thread->words;
    if (!thread->words)
        return;
    hwt_perf_add_reading(log->plan, feed->group, feed->pmu, words,
                         thread->words + feed->group->offset);
    thread->reports++;
}

static void note_record(const struct perf_event_header *record, void *context)
{
    const exit_feed *feed = context;
    const uint32_t *ids = (const void *)(record + 1);
    exited_thread *thread;
    if (record->type == PERF_RECORD_LOST) {
        feed->log->lost_records |= feed->group || !feed->log->plan->style.reports_exits;
    } else if (record->type == PERF_RECORD_READ && feed->group && record->size >= 48) {
        if ((thread = thread_of(feed->log, ids[1])))
            note_counts(feed, thread, (const void *)(ids + 2));
    } else if (record->type == PERF_RECORD_COMM && record->size >= 24) {
        const char *name = (const char *)(ids + 2);
        if ((thread = thread_of(feed->log, ids[1])))
            hwt_copy_part(thread->name, sizeof thread->name, name,
                          strnlen(name, record->size - 16U));
    } else if (record->type == PERF_RECORD_FORK && record->size >= 24) {
        if ((thread = thread_of(feed->log, ids[2])))
            thread->creator = (pid_t)ids[3];
    } else if (record->type == PERF_RECORD_EXIT && record->size >= 24) {
        /* A launcher that hands over to another reports its own exit. */
        if ((pid_t)ids[2] != feed->log->launcher && (thread = thread_of(feed->log, ids[2])))
            thread->has_exited = true;
    }
}

/* A thread that has ended, or for which there are no descriptors, gets no counts. */
static void start_following(exit_log *log, exited_thread *thread)
{
    thread->was_tried = true;
    thread->follower.plan = &log->follower_plan;
    if (hwt_perf_set_add(&thread->follower, thread->id, -1, NULL) ||
        hwt_perf_set_enable(&thread->follower, NULL))
        hwt_perf_set_close(&thread->follower);
}

static void stop_following(exit_log *log, exited_thread *thread)
{
    if (thread->follower.target_count == 0)
        return;
    uint64_t *words = hwt_arena_array(&log->arena, log->plan->words, sizeof *words);
    if (words && hwt_perf_set_sum(&thread->follower, 0, 1, words) == 0)
        thread->words = words;
    hwt_perf_set_close(&thread->follower);
}

static void follow_threads(exit_log *log)
{
    for (size_t i = 0; i < log->thread_count; i++) {
        exited_thread *thread = &log->threads[i];
        /* The launcher's child runs hwtally's code until its exec, which gives it a name. */
        bool is_the_commands = thread->creator != log->launcher || *thread->name;
        if (thread->has_exited)
            stop_following(log, thread);
        else if (!thread->was_tried && is_the_commands)
            start_following(log, thread);
    }
}

void exit_log_drain(exit_log *log)
{
    for (size_t i = 0; i < log->feed_count; i++)
        if (log->feeds[i].ring.control &&
            !ring_drain(&log->feeds[i].ring, note_record, &log->feeds[i]))
            log->lost_records = true;
    if (log->plan && !log->plan->style.reports_exits)
        follow_threads(log);
}

void exit_log_finish(exit_log *log, pid_t launcher_now)
{
    exit_log_drain(log);
    for (size_t i = 0; i < log->thread_count; i++)
        stop_following(log, &log->threads[i]);
    size_t successor = hwt_map_get(&log->by_id, (uint64_t)launcher_now);
    if (successor == HWT_ABSENT)
        return;
    log->threads[successor] = log->threads[--log->thread_count];
    hwt_map_put(&log->by_id, (uint64_t)log->threads[successor].id, successor);
}

void exit_log_close(exit_log *log)
{
    for (size_t i = 0; i < log->thread_count; i++)
        hwt_perf_set_close(&log->threads[i].follower);
    for (size_t i = 0; i < log->feed_count; i++) {
        ring_unmap(&log->feeds[i].ring);
        if (!log->feeds[i].group)
            hwt_os_perf_close(log->feeds[i].fd);
    }
    hwt_map_free(&log->by_id);
    hwt_arena_free(&log->arena);
    *log = (exit_log){0};
}

bool exit_log_is_complete(const exit_log *log, const exited_thread *thread)
{
    return thread->words &&
           (!log->count_feed_count || thread->reports % log->count_feed_count == 0);
}

const char *exit_log_name(const exit_log *log, const exited_thread *thread)
{
    enum { MOST_GENERATIONS = 1000 };
    for (int i = 0; i < MOST_GENERATIONS && !*thread->name; i++) {
        size_t creator = hwt_map_get(&log->by_id, (uint64_t)thread->creator);
        if (creator == HWT_ABSENT)
            break;
        thread = &log->threads[creator];
    }
    return thread->name;
}
