#include "linux/perf_source.h"

#include "linux/diagnose.h"
#include "linux/direct.h"
#include "linux/prctl_watch.h"
#include "os/posix.h"
#include "os/process_mark.h"

#include <errno.h>
#include <stdlib.h>

/* A larger group, which few cores could hold, takes the general way to its values. */
enum { MOST_EXACT_VALUES = 16 };

typedef struct perf_source {
    hwt_source base;
    /* Copies of what the one-group readers need, to save them chasing pointers. */
    size_t first_count;
    hwt_perf_fd first_fd;
    _Atomic bool is_lost; /* a descriptor is not intact, so none may be read until the next start */
    bool is_settled;      /* the way to read has been chosen */
    uint32_t read_method;
    /* By member. A group is read directly if its leader has a page. */
    struct perf_event_mmap_page *pages[HWTALLY_MAX_EVENTS];
    hwt_prctl_watch watch;
    hwtally_value exact_values[MOST_EXACT_VALUES]; /* all but their counts, for exact_delta */
    hwt_perf_set set;
    hwt_perf_plan plan;
} perf_source;

/* This process's mark, plus the number of pages that it has mapped. A child inherits none. */
static _Atomic uint64_t mapped_pages;

__attribute__((cold)) static int fail_read(perf_source *source, hwtally_snapshot *snapshot,
                                           int error)
{
    if (error == EBADF)
        source->is_lost = true;
    return hwt_snapshot_fail(snapshot,
                             error == EBADF   ? HWTALLY_ERR_DISTURBED
                             : error == EBUSY ? HWTALLY_ERR_BUSY
                                              : HWTALLY_ERR_SYSTEM,
                             error);
}

__attribute__((noinline)) static int read_one_group(hwt_source *base, hwtally_snapshot *snapshot)
{
    perf_source *source = (perf_source *)base;
    uint64_t scratch[HWT_PERF_READ_WORDS(HWTALLY_MAX_EVENTS)];
    uint64_t *words = snapshot->opaque + base->offset;
    int error = atomic_load_explicit(&source->is_lost, memory_order_relaxed)
                    ? EBADF
                    : hwt_perf_read_group(&source->first_fd, source->first_count, scratch, words);
    if (error)
        return fail_read(source, snapshot, error);
    hwt_prctl_watch_note(&source->watch, words);
    return HWTALLY_OK;
}

/* The first source's words follow the header, and perf_event is always first. */
static int read_one_pinned_group_directly(hwt_source *base, hwtally_snapshot *snapshot)
{
    const perf_source *source = (const perf_source *)base;
    if (hwt_read_pages(source->pages, source->first_count, false,
                       snapshot->opaque + HWT_SNAPSHOT_HEADER))
        return HWTALLY_OK;
    return read_one_group(base, snapshot);
}

/* Cycles and instructions are what most programs count, and a loop would add a tenth. */
static int read_pinned_pair_directly(hwt_source *base, hwtally_snapshot *snapshot)
{
    const perf_source *source = (const perf_source *)base;
    if (hwt_read_pages(source->pages, 2, false, snapshot->opaque + HWT_SNAPSHOT_HEADER))
        return HWTALLY_OK;
    return read_one_group(base, snapshot);
}

static int read_one_flexible_group_directly(hwt_source *base, hwtally_snapshot *snapshot)
{
    const perf_source *source = (const perf_source *)base;
    if (hwt_read_pages(source->pages, source->first_count, true,
                       snapshot->opaque + HWT_SNAPSHOT_HEADER))
        return HWTALLY_OK;
    return read_one_group(base, snapshot);
}

static struct perf_event_mmap_page **pages_of(perf_source *source, const hwt_perf_group *group)
{
    return &source->pages[group->members - source->plan.members];
}

static bool read_directly(perf_source *source, const hwt_perf_group *group, uint64_t *words)
{
    struct perf_event_mmap_page **pages = pages_of(source, group);
    return pages[0] && hwt_read_pages(pages, group->count, !group->is_pinned, words);
}

static int read_through_kernel(perf_source *source, const hwt_perf_group *group, uint64_t *words)
{
    if (atomic_load_explicit(&source->is_lost, memory_order_relaxed))
        return EBADF;
    const hwt_perf_set *set = &source->set;
    uint64_t scratch[HWT_PERF_READ_WORDS(HWTALLY_MAX_EVENTS)];
    int error = group->is_split || source->plan.style.reach != HWT_REACH_THREAD
                    ? hwt_perf_set_sum_group(set, group, 0, set->target_count, scratch, words)
                    : hwt_perf_read_group(hwt_perf_set_descriptor(set, 0, group->members, 0),
                                          group->count, scratch, words);
    if (!error && group == source->plan.groups)
        hwt_prctl_watch_note(&source->watch, words);
    return error;
}

static int read_every_group(hwt_source *base, hwtally_snapshot *snapshot)
{
    perf_source *source = (perf_source *)base;
    for (size_t g = 0; g < source->plan.group_count; g++) {
        const hwt_perf_group *group = &source->plan.groups[g];
        uint64_t *words = snapshot->opaque + base->offset + group->offset;
        int error =
            read_directly(source, group, words) ? 0 : read_through_kernel(source, group, words);
        if (error)
            return fail_read(source, snapshot, error);
    }
    return HWTALLY_OK;
}

static void unmap_page(struct perf_event_mmap_page **page)
{
    if (*page) {
        hwt_os_perf_unmap(*page);
        mapped_pages--;
    }
    *page = NULL;
}

static void unmap_group(perf_source *source, const hwt_perf_group *group)
{
    for (size_t i = 0; i < group->count; i++)
        unmap_page(&pages_of(source, group)[i]);
}

static bool may_read_directly(const hwt_perf_group *group)
{
    /* The register of a top-down event holds packed fractions, which only the kernel unpacks. */
    return group->members[0].native.kind == HWT_PERF_CORE && !group->is_split &&
           !hwt_perf_is_slots(&group->members[0].native);
}

/* The pages are locked memory, of which the program may need its share. */
static bool map_page(int fd, struct perf_event_mmap_page **page)
{
    enum { ALWAYS_ALLOWED = 64 }; /* half of what the kernel grants perf_event for each CPU */
    uint64_t mark = hwt_process_mark_peek(), seen = mapped_pages;
    if (seen < mark)
        atomic_compare_exchange_strong(&mapped_pages, &seen, mark);
    uint64_t count = ++mapped_pages - mark;
    if ((count <= ALWAYS_ALLOWED || count <= hwt_os_lockable_pages() / 4) &&
        hwt_os_perf_map(fd, page) == 0)
        return true;
    mapped_pages--;
    return false;
}

/* Failing to map is no error: locked memory may be short, and read() still works. */
static void map_group(perf_source *source, const hwt_perf_group *group)
{
    struct perf_event_mmap_page **pages = pages_of(source, group);
    for (size_t i = 0; i < group->count; i++) {
        if (!map_page(hwt_perf_set_fd(&source->set, 0, &group->members[i], 0), &pages[i])) {
            pages[i] = NULL;
            unmap_group(source, group);
            return;
        }
    }
}

/* A hypervisor may trap the instruction, which can cost more than the system call. */
static bool direct_is_faster(perf_source *source, const hwt_perf_group *group)
{
    enum { TRIES = 5 };
    uint64_t words[HWT_WORD_COUNTS + HWTALLY_MAX_EVENTS];
    uint64_t best_direct = UINT64_MAX, best_kernel = UINT64_MAX;
    for (int i = 0; i < TRIES; i++) {
        uint64_t start = hwt_os_now();
        bool worked = read_directly(source, group, words);
        uint64_t middle = hwt_os_now();
        read_through_kernel(source, group, words);
        uint64_t end = hwt_os_now();
        best_direct = worked && middle - start < best_direct ? middle - start : best_direct;
        best_kernel = end - middle < best_kernel ? end - middle : best_kernel;
    }
    return best_direct <= best_kernel;
}

static bool direct_is_allowed(perf_source *source, const hwt_perf_group *group)
{
    uint64_t words[HWT_WORD_COUNTS + HWTALLY_MAX_EVENTS];
    hwt_event_page *page = pages_of(source, group)[0];
    return page && (page->capabilities & HWT_CAN_TRUST_CAPABILITIES) &&
           read_directly(source, group, words);
}

/* Groups that take turns are not all on the PMU now, so any one that is speaks for them all. */
static bool should_read_directly(perf_source *source)
{
    for (size_t g = 0; g < source->plan.group_count; g++) {
        const hwt_perf_group *group = &source->plan.groups[g];
        if (direct_is_allowed(source, group))
            return source->read_method == HWTALLY_READ_DIRECT || direct_is_faster(source, group);
    }
    return false;
}

static bool exact_delta(const hwt_source *base, const hwtally_snapshot *before,
                        const hwtally_snapshot *after, hwtally_value *values)
{
    enum { FIRST_COUNT = HWT_SNAPSHOT_HEADER + HWT_WORD_COUNTS };
    const perf_source *source = (const perf_source *)base;
    if (!hwt_prctl_watch_is_quiet(&source->watch))
        return false;
    const uint64_t *from = &before->opaque[FIRST_COUNT], *to = &after->opaque[FIRST_COUNT];
    const hwtally_value *exact = source->exact_values;
    size_t left = source->first_count;
    do {
        uint64_t difference = *to++ - *from++;
        if ((int64_t)difference < 0)
            return false;
        *values = *exact++;
        values++->count = difference;
    } while (--left);
    return true;
}

/* It suits a pinned group that has every event, in order, with counts that need no scaling. */
static void offer_exact_delta(perf_source *source, const hwt_perf_group *group)
{
    const hwt_event_list *events = source->plan.events;
    bool is_suited =
        group->is_pinned && group->count == events->count && group->count <= MOST_EXACT_VALUES;
    for (size_t i = 0; i < group->count && is_suited; i++) {
        source->exact_values[i] = hwt_event_value(&events->items[i], 0);
        is_suited = group->members[i].index == i && group->members[i].native.scale <= 0 &&
                    source->exact_values[i].status == HWTALLY_EXACT;
    }
    source->base.exact_delta = is_suited ? exact_delta : NULL;
}

static void choose_how_to_read(perf_source *source)
{
    const hwt_perf_plan *plan = &source->plan;
    bool direct = should_read_directly(source);
    for (size_t g = 0; g < plan->group_count && !direct; g++)
        unmap_group(source, &plan->groups[g]);
    for (size_t i = 0; i < plan->member_count; i++)
        plan->events->items[plan->members[i].index].read_method =
            source->pages[i] ? HWTALLY_READ_DIRECT : HWTALLY_READ_SYSCALL;

    const hwt_perf_group *first = &plan->groups[0];
    if (plan->group_count > 1 || first->is_split || plan->style.reach != HWT_REACH_THREAD)
        return;
    source->base.idle_words = first->is_pinned ? HWT_WORD_COUNTS : 0;
    source->first_count = first->count;
    offer_exact_delta(source, first);
    source->first_fd = *hwt_perf_set_descriptor(&source->set, 0, first->members, 0);
    source->base.read = !direct             ? read_one_group
                        : !first->is_pinned ? read_one_flexible_group_directly
                        : first->count == 2 ? read_pinned_pair_directly
                                            : read_one_pinned_group_directly;
}

/* A direct read fails while the events are off, so only a group that takes read() needs this. */
static void map_leader_for_watch(perf_source *source)
{
    const hwt_perf_group *first = &source->plan.groups[0];
    if (source->watch.idle_page && !first->is_split && !(first->is_pinned && source->pages[0]))
        map_page(hwt_perf_set_fd(&source->set, 0, first->members, 0), &source->watch.leader_page);
    /* The trial reads are in no result. */
    source->watch.unchecked = 0;
}

static void close_events(perf_source *source, bool forked)
{
    /* A child has no such mappings, and by now may have something else at their addresses. */
    for (size_t g = 0; g < source->plan.group_count && !forked; g++)
        unmap_group(source, &source->plan.groups[g]);
    if (!forked) {
        unmap_page(&source->watch.idle_page);
        unmap_page(&source->watch.leader_page);
    }
    hwt_perf_set_close(&source->set);
    hwt_perf_fd_close(&source->watch.idle);
    source->is_lost = true;
}

static int open_events(perf_source *source, hwtally_error *err)
{
    const hwt_perf_plan *plan = &source->plan;
    int code = plan->style.reach == HWT_REACH_THREAD
                   ? hwt_perf_set_add(&source->set, 0, -1, err)
                   : hwt_perf_set_add_process(&source->set, 0, err);
    int error = code ? 0 : hwt_prctl_watch_open(&source->watch, source->set.share);
    if (error)
        code = hwt_perf_explain_open(error, HWT_ACCESS_USER_MODE, err);
    if (code) {
        close_events(source, false);
        return code;
    }
    for (size_t g = 0; g < plan->group_count && plan->style.want_direct; g++)
        if (may_read_directly(&plan->groups[g]))
            map_group(source, &plan->groups[g]);
    if (source->watch.idle.number >= 0)
        map_page(source->watch.idle.number, &source->watch.idle_page);
    source->base.read = read_every_group;
    source->base.exact_delta = NULL;
    source->is_lost = source->is_settled = false;
    return HWTALLY_OK;
}

static bool has_its_descriptors(const perf_source *source)
{
    const hwt_perf_fd *idle = &source->watch.idle;
    return !source->is_lost && hwt_perf_set_is_intact(&source->set) &&
           (idle->number < 0 || hwt_perf_fd_is_intact(idle));
}

static int perf_start(hwt_source *base, hwtally_error *err)
{
    perf_source *source = (perf_source *)base;
    int code = HWTALLY_OK;
    if (!has_its_descriptors(source)) {
        close_events(source, false);
        code = open_events(source, err);
        /* Only regions, which count threads, add up the counts of several starts. */
        if (source->plan.style.reach != HWT_REACH_THREAD)
            source->watch.may_have_fired = false;
    }
    if (code)
        return code;
    hwt_prctl_watch_start(&source->watch);
    code = hwt_perf_set_enable(&source->set, err);
    if (code || source->is_settled)
        return code;
    /* A start that finds no free counter fails, and must not decide for the later ones. */
    uint64_t words[HWT_WORD_COUNTS + 2 * HWTALLY_MAX_EVENTS + 1];
    const hwt_perf_group *first = &source->plan.groups[0];
    if (!first->is_pinned || read_through_kernel(source, first, words) == 0) {
        choose_how_to_read(source);
        map_leader_for_watch(source);
        source->is_settled = true;
    }
    return HWTALLY_OK;
}

/* Counts that prctl has cut short are still lower bounds, so this fails nothing. */
static int perf_check(hwt_source *base, hwtally_error *err)
{
    (void)err;
    perf_source *source = (perf_source *)base;
    hwt_prctl_watch_check(&source->watch, &source->set);
    return HWTALLY_OK;
}

static int perf_stop(hwt_source *base, hwtally_error *err)
{
    perf_source *source = (perf_source *)base;
    if (has_its_descriptors(source))
        return hwt_perf_set_disable(&source->set, err);
    close_events(source, false);
    return HWTALLY_OK;
}

static void perf_delta(const hwt_source *base, const uint64_t *before, const uint64_t *after,
                       hwtally_value *values)
{
    const perf_source *source = (const perf_source *)base;
    hwt_perf_values(&source->plan, before, after, values);
    for (size_t i = 0; source->watch.has_fired && i < source->plan.member_count; i++)
        hwt_value_cut_short(&values[source->plan.members[i].index],
                            "the program has switched its counters off or on with prctl",
                            "leave out PR_TASK_PERF_EVENTS_DISABLE and _ENABLE while counting");
    for (size_t i = 0; source->watch.may_have_fired && i < source->plan.member_count; i++)
        hwt_value_degrade(&values[source->plan.members[i].index], HWTALLY_ESTIMATED,
                          "the program closed the counters' file descriptors, so a loss of counts "
                          "to prctl cannot be ruled out",
                          "close descriptors before counting begins");
}

static void perf_close(hwt_source *base, bool forked)
{
    perf_source *source = (perf_source *)base;
    close_events(source, forked);
    hwt_perf_plan_free(&source->plan);
    free(source);
}

static hwt_os_share choose_share(const hwt_perf_plan *plan, uint32_t flags)
{
    bool has_substitutes = flags & HWT_FALLS_BACK_TO_SYSTEM;
    for (size_t i = 0; i < plan->member_count; i++) {
        hwt_portable_id id = plan->events->items[plan->members[i].index].portable;
        has_substitutes &= hwt_portable_is_system(id) && id != HWT_CPU_MIGRATIONS;
    }
    return has_substitutes ? HWT_SHARE_EIGHTH : HWT_SHARE_HALF;
}

int hwt_perf_source_open(hwt_event_list *events, const hwtally_options *options,
                         hwt_source **result, hwtally_error *err)
{
    static const hwt_source_ops ops = {.start = perf_start,
                                       .check = perf_check,
                                       .stop = perf_stop,
                                       .delta = perf_delta,
                                       .close = perf_close};
    perf_source *source = calloc(1, sizeof *source);
    if (!source)
        return hwt_fail_no_memory(err);
    bool one_thread = options->scope == HWTALLY_SCOPE_THREAD;
    hwt_perf_style style = {
        .reach = one_thread ? HWT_REACH_THREAD : HWT_REACH_THREADS,
        .allow_multiplex = options->flags & HWTALLY_ALLOW_MULTIPLEX,
        .allow_missing = options->flags & HWTALLY_ALLOW_MISSING,
        .want_direct =
            HWT_OS_HAS_REGISTERS && one_thread && options->read_method != HWTALLY_READ_SYSCALL,
    };
    source->set.plan = &source->plan;
    source->watch.idle.number = -1;
    int code = hwt_perf_plan_make(&source->plan, events, style, err);
    if (!code && source->plan.member_count > 0) {
        source->set.share = choose_share(&source->plan, options->flags);
        code = open_events(source, err);
    }
    if (code || source->plan.member_count == 0) {
        perf_close(&source->base, false);
        return code;
    }
    source->read_method = options->read_method;
    source->base = (hwt_source){.read = read_every_group,
                                .words = source->plan.words,
                                .ops = &ops,
                                .backend = HWTALLY_BACKEND_PERF_EVENT};
    *result = &source->base;
    return HWTALLY_OK;
}
