/* Sorting a plan's members into groups that really fit the counters. */
#include "linux/grouping.h"

#include "linux/diagnose.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Values of a member's batch. One for each pair of braces follows, and then one for each member. */
enum { BATCH_ALL_CORE, BATCH_SOFTWARE, BATCH_FIRST_BRACES };

enum { MAX_REORDERINGS = 8 };

/* The order depends on the events alone, so the outcome is the same however they were listed. */
static int compare_members(const void *left, const void *right)
{
    const hwt_perf_member *a = left, *b = right;
    const hwt_perf_code *a_code = &a->native.codes[__builtin_ctz(a->native.pmus)];
    const hwt_perf_code *b_code = &b->native.codes[__builtin_ctz(b->native.pmus)];
    const uint64_t keys[][2] = {
        {a->batch, b->batch},
        {a->native.pmus, b->native.pmus},
        {!hwt_perf_is_slots(&a->native), !hwt_perf_is_slots(&b->native)},
        {a_code->type, b_code->type},
        {a_code->config[0], b_code->config[0]},
        {a->index, b->index},
    };
    for (size_t i = 0; i < HWT_LENGTH(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

/* Returns how many members, from first on, make up one group. */
static size_t run_length(const hwt_perf_member *all, size_t total, size_t first)
{
    const hwt_perf_member *members = all + first;
    size_t count = 1;
    while (first + count < total && members[count].batch == members[0].batch &&
           members[count].native.pmus == members[0].native.pmus &&
           (count < HWT_MAX_GROUP_SIZE || members[0].native.kind == HWT_PERF_CORE))
        count++;
    return count;
}

bool hwt_watchdog_is_on(void)
{
    int watchdog = 0;
    return hwt_read_kernel_setting("nmi_watchdog", &watchdog) && watchdog;
}

/*
 * A trial runs only on the kind of core that the thread is on, so it misses the watchdog's counter
 * on the other kinds. Intel's driver checks a group exactly at open, so there an extra cycles
 * member stands in for the watchdog. Returns 0 or an errno.
 */
static int check_room_for_watchdog(const hwt_perf_plan *plan, const hwt_perf_member *member,
                                   size_t pmu, int leader_fd)
{
    if (!hwt_cores_are_mixed(&plan->cores) || plan->cores.count == 0 || !hwt_watchdog_is_on())
        return 0;
    hwt_perf_member cycles = {.modes = member->modes};
    hwt_term_source source = hwt_pmu_terms(plan->cores.items[pmu].name);
    cycles.native.codes[pmu].type = plan->cores.items[pmu].type;
    if (hwt_apply_terms(&source, "cpu-cycles", cycles.native.codes[pmu].config, NULL))
        return 0;
    struct perf_event_attr attr = hwt_perf_attr(plan, &cycles, pmu);
    int fd = hwt_perf_open_trial(plan, &cycles, pmu, &attr, leader_fd);
    if (fd >= 0)
        hwt_os_perf_close(fd);
    return fd < 0 ? -fd : 0;
}

/*
 * The kernel's check at open ignores counters that are in use, and can admit one member too many.
 * So the group is run pinned, and reads as empty if it does not fit. Returns 0 or an errno, and
 * sets *left_out to the last member that was tried.
 */
static int run_pinned(const hwt_perf_plan *plan, const hwt_perf_member *members, size_t count,
                      size_t pmu, size_t *left_out)
{
    int fds[HWT_MAX_GROUP_SIZE], error = 0;
    size_t opened = 0;
    for (size_t i = 0; i < count && !error; i++) {
        if (!(members[i].native.pmus >> pmu & 1))
            continue;
        struct perf_event_attr attr = hwt_perf_attr(plan, &members[i], pmu);
        attr.pinned = attr.disabled = opened == 0;
        int fd = hwt_perf_open_trial(plan, &members[i], pmu, &attr, opened ? fds[0] : -1);
        if (fd < 0)
            error = -fd;
        else
            fds[opened++] = fd;
        *left_out = i;
    }
    if (!error && opened > 0)
        error = check_room_for_watchdog(plan, &members[*left_out], pmu, fds[0]);
    if (!error && opened > 0)
        error = -hwt_os_perf_enable(fds[0]);
    if (!error && opened > 0) {
        uint64_t words[HWT_WORD_COUNTS + HWT_MAX_GROUP_SIZE];
        ssize_t length = hwt_os_perf_read(fds[0], words, sizeof words);
        error = length < 0 ? (int)-length : length == 0 ? ENOSPC : 0;
    }
    while (opened > 0)
        hwt_os_perf_close(fds[--opened]);
    return error;
}

/* Tries the members on every kind of core. HWTALLY_ERR_TOO_MANY leaves err unset. */
static int try_in_order(const hwt_perf_plan *plan, const hwt_perf_member *members, size_t count,
                        size_t *left_out, hwtally_error *err)
{
    int error = count > HWT_MAX_GROUP_SIZE ? E2BIG : 0;
    for (size_t pmu = 0; pmu < HWTALLY_MAX_CORE_TYPES && !error; pmu++)
        error = run_pinned(plan, members, count, pmu, left_out);
    if (error == EINVAL || error == ENOSPC || error == E2BIG)
        return HWTALLY_ERR_TOO_MANY;
    return error ? hwt_perf_explain_open(error, HWT_ACCESS_USER_MODE, err) : HWTALLY_OK;
}

static int try_in_any_order(const hwt_perf_plan *plan, hwt_perf_member *members, size_t count,
                            hwtally_error *err)
{
    size_t fixed_places = hwt_perf_is_slots(&members[0].native);
    for (size_t attempt = 0; attempt < count && attempt < MAX_REORDERINGS; attempt++) {
        size_t left_out = 0;
        int code = try_in_order(plan, members, count, &left_out, err);
        if (code != HWTALLY_ERR_TOO_MANY || left_out <= fixed_places)
            return code;
        /*
         * Some drivers assign counters in order, so the member that did not fit moves to the front.
         */
        hwt_perf_member moved = members[left_out];
        memmove(&members[fixed_places + 1], &members[fixed_places],
                (left_out - fixed_places) * sizeof moved);
        members[fixed_places] = moved;
    }
    return HWTALLY_ERR_TOO_MANY;
}

int hwt_perf_try_together(const hwt_perf_plan *plan, hwt_perf_member *members, size_t count,
                          hwtally_error *err)
{
    qsort(members, count, sizeof *members, compare_members);
    int code = HWTALLY_OK;
    for (size_t first = 0; first < count && !code; first += run_length(members, count, first))
        code = try_in_any_order(plan, members + first, run_length(members, count, first), err);
    /* Events that only some kinds of core have are a group of their own, on the same counters. */
    size_t left_out = 0;
    if (!code && count > 0 && run_length(members, count, 0) < count)
        code = try_in_order(plan, members, count, &left_out, err);
    return code;
}

static int fail_to_fit(size_t count, bool in_braces, hwtally_error *err)
{
    const char *note = hwt_watchdog_is_on() ? "; kernel.nmi_watchdog=1 holds one" : "";
    if (count == 1)
        return hwt_fail(err, HWTALLY_ERR_BUSY, "stop the other users of the counters",
                        "no counter is free for the event%s", note);
    return hwt_fail(err, HWTALLY_ERR_TOO_MANY,
                    in_braces ? "make the group smaller"
                              : "count fewer at once, or pass HWTALLY_ALLOW_MULTIPLEX",
                    "%s%zu hardware events do not fit the free counters together%s",
                    in_braces ? "a group's " : "", count, note);
}

static void drop_members(hwt_perf_plan *plan, size_t first, size_t count, const hwtally_error *why)
{
    for (size_t i = first; i < first + count; i++)
        hwt_event_leave(&plan->events->items[plan->members[i].index], why);
    plan->member_count -= count;
    memmove(&plan->members[first], &plan->members[first + count],
            (plan->member_count - first) * sizeof *plan->members);
}

static uint32_t braces_of(const hwt_perf_plan *plan, const hwt_perf_member *member)
{
    return plan->events->items[member->index].group;
}

/*
 * The kernel counts a top-down event in its leader's modes, whatever its own are. Of several slots
 * events, one in the same braces leads; else the last, because metrics' events come last in the
 * list.
 */
const hwt_perf_member *hwt_perf_leader_of(const hwt_perf_plan *plan, const hwt_perf_member *member)
{
    if (!hwt_perf_needs_slots(&member->native))
        return NULL;
    const hwt_perf_member *best = NULL;
    size_t best_rank = 0;
    for (const hwt_perf_member *m = plan->members; m < plan->members + plan->member_count; m++) {
        bool in_same_braces = braces_of(plan, m) == braces_of(plan, member);
        size_t rank = (in_same_braces ? plan->events->count : 0) + m->index + 1;
        if (hwt_perf_is_slots(&m->native) && m->modes == member->modes && rank > best_rank) {
            best = m;
            best_rank = rank;
        }
    }
    return best;
}

/* Moves each top-down event, with the rest of its braces, into its leader's batch. */
static void join_leaders(hwt_perf_plan *plan)
{
    for (size_t i = 0; i < plan->member_count; i++) {
        const hwt_perf_member *leader = hwt_perf_leader_of(plan, &plan->members[i]);
        size_t old_batch = plan->members[i].batch;
        for (size_t j = 0; leader && j < plan->member_count; j++)
            if (plan->members[j].batch == old_batch)
                plan->members[j].batch = leader->batch;
    }
}

static void assign_batches(hwt_perf_plan *plan, bool all_core_together)
{
    size_t first_single = BATCH_FIRST_BRACES + plan->events->group_count + 1;
    for (size_t i = 0; i < plan->member_count; i++) {
        hwt_perf_member *member = &plan->members[i];
        uint32_t braces = braces_of(plan, member);
        member->batch = first_single + member->index;
        if (plan->style.reports_exits)
            continue;
        if (member->native.kind == HWT_PERF_SOFTWARE)
            member->batch = BATCH_SOFTWARE;
        else if (member->native.kind == HWT_PERF_CORE && all_core_together)
            member->batch = BATCH_ALL_CORE;
        else if (member->native.kind == HWT_PERF_CORE && braces)
            member->batch = BATCH_FIRST_BRACES + braces;
    }
    join_leaders(plan);
    qsort(plan->members, plan->member_count, sizeof *plan->members, compare_members);
}

static void drop_topdown_without_slots(hwt_perf_plan *plan)
{
    for (size_t i = plan->member_count; i-- > 0;) {
        const hwt_perf_member *member = &plan->members[i];
        if (!hwt_perf_needs_slots(&member->native) ||
            (!plan->style.reports_exits && hwt_perf_leader_of(plan, member)))
            continue;
        uint32_t modes = plan->events->items[member->index].asked_modes;
        hwtally_error why;
        hwt_set_error(&why, HWTALLY_ERR_UNSUPPORTED, 0,
                      "use -p with --per-thread, or count the command as a whole",
                      "a top-down event counts only in a group with slots, in the same modes");
        if (!plan->style.reports_exits)
            hwt_set_remedy(&why, "add the event slots%s, or use -M topdown",
                           modes == HWTALLY_MODE_USER     ? ":u"
                           : modes == HWTALLY_MODE_KERNEL ? ":k"
                                                          : "");
        drop_members(plan, i, 1, &why);
    }
}

int hwt_perf_drop_uncountable(hwt_perf_plan *plan, hwtally_error *err)
{
    for (size_t i = plan->member_count; i-- > 0;) {
        hwt_perf_member *member = &plan->members[i];
        if (member->native.kind != HWT_PERF_CORE || hwt_perf_needs_slots(&member->native))
            continue;
        hwtally_error why;
        int code = hwt_perf_try_together(plan, member, 1, &why);
        if (code == HWTALLY_ERR_TOO_MANY) {
            fail_to_fit(1, false, &why);
            drop_members(plan, i, 1, &why);
        } else if (code) {
            return hwt_pass_error(err, &why);
        }
    }
    drop_topdown_without_slots(plan);
    return HWTALLY_OK;
}

static bool is_repeated_later(const hwt_perf_plan *plan, const hwt_perf_member *member)
{
    const hwt_perf_member *leader = hwt_perf_leader_of(plan, member);
    for (size_t i = 0; leader && i < plan->member_count; i++) {
        const hwt_perf_member *other = &plan->members[i];
        if (other->index > member->index &&
            other->native.codes[0].config[0] == member->native.codes[0].config[0] &&
            hwt_perf_leader_of(plan, other) == leader)
            return true;
    }
    return false;
}

/* A group can hold each top-down event once; with a second, the whole group would fail to open. */
static void drop_repeated_topdown(hwt_perf_plan *plan)
{
    hwtally_error why;
    hwt_set_error(&why, HWTALLY_ERR_TOO_MANY, 0, "name it once, or use `hwtally stat --passes`",
                  "this top-down event is asked for twice, and slots can lead only one of them");
    for (size_t i = plan->member_count; i-- > 0;)
        if (is_repeated_later(plan, &plan->members[i]))
            drop_members(plan, i, 1, &why);
}

/* Tries one group for all core events, which makes their values and ratios exact. */
static int fit_all_together(hwt_perf_plan *plan, hwtally_error *err)
{
    assign_batches(plan, true);
    size_t count = 0;
    while (count < plan->member_count && plan->members[count].batch == BATCH_ALL_CORE)
        count++;
    int code = hwt_perf_try_together(plan, plan->members, count, err);
    if (code == HWTALLY_ERR_TOO_MANY && !plan->style.allow_multiplex)
        return fail_to_fit(count, false, err);
    return code;
}

static bool is_core_in_braces(const hwt_perf_plan *plan, const hwt_perf_member *member,
                              uint32_t braces)
{
    return member->native.kind == HWT_PERF_CORE && braces_of(plan, member) == braces;
}

/* Events in braces are multiplexed together, so they use only the PMUs that have them all. */
static void confine_braces_to_shared_cores(hwt_perf_plan *plan)
{
    for (uint32_t braces = 1; braces <= plan->events->group_count; braces++) {
        uint32_t shared = UINT32_MAX;
        for (size_t i = 0; i < plan->member_count; i++)
            if (is_core_in_braces(plan, &plan->members[i], braces))
                shared &= plan->members[i].native.pmus;
        for (size_t i = 0; i < plan->member_count && shared; i++)
            if (is_core_in_braces(plan, &plan->members[i], braces))
                plan->members[i].native.pmus = shared;
    }
}

static int fit_multiplexed(hwt_perf_plan *plan, hwtally_error *err)
{
    confine_braces_to_shared_cores(plan);
    assign_batches(plan, false);
    for (size_t first = 0; first < plan->member_count;) {
        size_t count = run_length(plan->members, plan->member_count, first);
        hwtally_error why;
        int code = count > 1 && plan->members[first].native.kind == HWT_PERF_CORE
                       ? hwt_perf_try_together(plan, plan->members + first, count, &why)
                       : HWTALLY_OK;
        if (code == HWTALLY_ERR_TOO_MANY)
            fail_to_fit(count, true, &why);
        if (code && (code != HWTALLY_ERR_TOO_MANY || !plan->style.allow_missing))
            return hwt_pass_error(err, &why);
        if (code)
            drop_members(plan, first, count, &why);
        else
            first += count;
    }
    return HWTALLY_OK;
}

/* Leaves out the events that cannot be counted, in case the others then fit together. */
static int fit_the_rest(hwt_perf_plan *plan, hwtally_error *err)
{
    size_t count = plan->member_count;
    drop_repeated_topdown(plan);
    /* A handle may be started much later, when counters that are busy now are free. */
    bool starts_now =
        plan->style.reach == HWT_REACH_CHILDREN || plan->style.reach == HWT_REACH_MACHINE;
    int code = starts_now ? hwt_perf_drop_uncountable(plan, err) : HWTALLY_OK;
    if (code)
        return code;
    return plan->member_count < count ? fit_all_together(plan, err) : HWTALLY_ERR_TOO_MANY;
}

int hwt_perf_plan_group(hwt_perf_plan *plan, hwtally_error *err)
{
    drop_topdown_without_slots(plan);
    int code = fit_all_together(plan, err);
    if (code == HWTALLY_ERR_TOO_MANY && plan->style.allow_multiplex)
        code = fit_the_rest(plan, err);
    if (code == HWTALLY_ERR_TOO_MANY && plan->style.allow_multiplex)
        code = fit_multiplexed(plan, err);
    if (code)
        return code;

    for (size_t first = 0; first < plan->member_count;) {
        hwt_perf_group *group = &plan->groups[plan->group_count++];
        bool is_core = plan->members[first].native.kind == HWT_PERF_CORE;
        *group = (hwt_perf_group){
            .members = plan->members + first,
            .count = run_length(plan->members, plan->member_count, first),
            .offset = plan->words,
            .is_split = is_core && hwt_cores_are_mixed(&plan->cores),
            /*
             * If an inherited pinned group lost its counters, its clocks would stop and hide the
             * loss.
             */
            .is_pinned =
                is_core && plan->style.reach == HWT_REACH_THREAD && !plan->style.allow_multiplex,
        };
        plan->words += HWT_WORD_COUNTS + (group->is_split ? 2 * group->count + 1 : group->count);
        first += group->count;
    }
    return HWTALLY_OK;
}
