#include "apple/kpc_plan.h"

#include "apple/machine.h"
#include "apple/recount.h"

#include <stdlib.h>
#include <string.h>

static bool is_candidate(const hwt_event *event)
{
    return !event->backend && !hwt_portable_is_system(event->portable);
}

static bool needs_kpc(const hwt_event *event, const hwtally_options *options)
{
    return is_candidate(event) && !event->why_not.code &&
           (options->backend == HWTALLY_BACKEND_KPC || !hwt_recount_could_count(event));
}

static bool any_needs_kpc(const hwt_event_list *events, const hwtally_options *options)
{
    for (size_t i = 0; i < events->count; i++)
        if (needs_kpc(&events->items[i], options))
            return true;
    return false;
}

static int leave_all(hwt_event_list *events, const hwtally_options *options,
                     const hwtally_error *why, hwtally_error *err)
{
    if (why->code == HWTALLY_ERR_NO_MEMORY)
        return hwt_pass_error(err, why);
    for (size_t i = 0; i < events->count; i++)
        if (needs_kpc(&events->items[i], options))
            hwt_event_leave(&events->items[i], why);
    return HWTALLY_OK;
}

/* With no database any native name may be right, but one close to a portable name is a typo. */
static int check_for_typos(const hwt_event_list *events, hwtally_error *err)
{
    for (size_t i = 0; i < events->count; i++) {
        hwt_suggestions suggestions = {.wanted = events->items[i].base};
        hwt_portable_suggest(&suggestions);
        if (!events->items[i].portable && suggestions.count && suggestions.nearest[0].distance <= 2)
            return hwt_fail_unknown_event(err, &suggestions);
    }
    return HWTALLY_OK;
}

/* encoded[i].counters stays 0 for an event that cannot be encoded. */
static int encode_all(hwt_kpc_plan *plan, const hwtally_options *options, bool has_pmu,
                      hwt_kpc_event *encoded, hwtally_error *err)
{
    for (size_t i = 0; i < plan->events->count; i++) {
        hwt_event *event = &plan->events->items[i];
        hwtally_error why;
        if (!is_candidate(event) ||
            !hwt_kpc_encode(plan->handles.catalog, event, &encoded[i], &why))
            continue;
        if (why.code != HWTALLY_ERR_UNSUPPORTED)
            return hwt_event_reject(event, &why, err);
        encoded[i].counters = 0;
        if (has_pmu && needs_kpc(event, options))
            hwt_event_leave(event, &why);
    }
    return HWTALLY_OK;
}

/* Intel's kernel accepts any selector, and its fixed counters come in the other order. */
static int check_architecture(const hwtally_catalog *catalog, hwtally_error *why)
{
    bool is_arm;
    int error = hwt_apple_is_arm(&is_arm);
    if (error)
        return hwt_fail_errno(why, HWTALLY_ERR_SYSTEM, error, HWT_REPORT_BUG,
                              "the CPU could not be identified");
    if (is_arm == hwt_database_is_intel(catalog))
        return hwt_fail(why, HWTALLY_ERR_DATABASE, "name this chip's database, or none",
                        "%.250s is for %.20s, but this Mac has %s", catalog->database.path,
                        catalog->database.architecture, is_arm ? "Apple Silicon" : "an Intel CPU");
    return HWTALLY_OK;
}

static int check_access(hwt_kpc_plan *plan, const hwtally_options *options, hwtally_error *why)
{
    if (options->scope == HWTALLY_SCOPE_PROCESS)
        return hwt_fail(why, HWTALLY_ERR_UNSUPPORTED,
                        "open a handle in each thread, or use `sudo hwtally stat CMD`",
                        "macOS lets each thread read only its own count of this event");
    int code = options->database_path ? check_architecture(plan->handles.catalog, why) : HWTALLY_OK;
    if (!code)
        code = hwtally_kperf_open(&plan->handles.kperf, options->kperf_path, why);
    return code ? code : hwt_kpc_check_privilege(plan->handles.kperf, why);
}

static int fail_to_place(const hwt_kpc_plan *plan, const hwt_kpc_event *encoded, uint32_t contested,
                         hwtally_error *err)
{
    char names[320] = "", counters[96];
    bool fits = true;
    for (size_t i = 0; i < plan->events->count && fits; i++)
        if (encoded[i].counters && !(encoded[i].counters & ~contested))
            fits = hwt_append(names, sizeof names, "%s%s", *names ? ", " : "",
                              plan->events->items[i].name);
    if (!fits)
        hwt_copy(names + sizeof names - 4, 4, "...");
    hwt_format_counters(counters, sizeof counters, contested);
    const char *remedy =
        plan->events->items->is_sampled
            ? "name fewer with -e or -M, and record again for the rest; `hwtally stat --passes` "
              "counts them all"
            : "count fewer at once; `hwtally stat --passes` reruns a command for the rest";
    return hwt_fail(err, HWTALLY_ERR_TOO_MANY, remedy, "too many events: %s all need %s %s", names,
                    contested & (contested - 1) ? "one of the counters" : "counter", counters);
}

static bool place_encoded(const hwt_kpc_plan *plan, const hwt_kpc_event *encoded,
                          hwt_demand *demands, uint32_t *contested)
{
    size_t count = 0;
    for (size_t i = 0; i < plan->events->count; i++)
        if (encoded[i].counters)
            demands[count++] = hwt_kpc_demand(&encoded[i]);
    return hwt_place(demands, count, contested);
}

/* Every name of one event gets the same counters, so that they still share one. */
static void confine_event(const hwt_kpc_plan *plan, hwt_kpc_event *encoded, uint64_t word,
                          uint32_t counters)
{
    for (size_t i = 0; i < plan->events->count; i++)
        if (encoded[i].counters && encoded[i].word == word)
            encoded[i].counters = counters;
}

/* Events with :p must have a capturing counter. The others get one in turn, while all still fit. */
static void prefer_capturing(const hwt_kpc_plan *plan, hwt_kpc_event *encoded, hwt_demand *demands)
{
    for (size_t i = 0; i < plan->events->count; i++)
        if (encoded[i].counters && plan->events->items[i].precision)
            confine_event(plan, encoded, encoded[i].word, encoded[i].capturing_counters);
    for (size_t i = 0; i < plan->events->count; i++) {
        uint32_t any = encoded[i].counters, contested;
        if (!any || !encoded[i].capturing_counters || !plan->events->items[i].is_sampled)
            continue;
        confine_event(plan, encoded, encoded[i].word, encoded[i].capturing_counters);
        if (!place_encoded(plan, encoded, demands, &contested))
            confine_event(plan, encoded, encoded[i].word, any);
    }
}

static int place_all(hwt_kpc_plan *plan, hwt_kpc_event *encoded, hwtally_error *err)
{
    hwt_demand *demands = calloc(plan->events->count, sizeof *demands);
    if (!demands)
        return hwt_fail_no_memory(err);
    prefer_capturing(plan, encoded, demands);
    uint32_t contested;
    bool fits = place_encoded(plan, encoded, demands, &contested);
    for (size_t i = 0, next = 0; i < plan->events->count && fits; i++) {
        if (!encoded[i].counters)
            continue;
        hwt_event *event = &plan->events->items[i];
        hwt_event_take(event, HWTALLY_BACKEND_KPC, encoded[i].name, encoded[i].modes);
        event->counter = demands[next++].counter;
        plan->counter_of[i] = (int8_t)event->counter;
        plan->request.counters |= UINT32_C(1) << event->counter;
        plan->request.words[event->counter] = encoded[i].word;
    }
    free(demands);
    plan->request.kperf = plan->handles.kperf;
    plan->request.is_intel = hwt_database_is_intel(plan->handles.catalog);
    plan->request.fixed_count = plan->handles.catalog->database.fixed_count;
    return fits ? HWTALLY_OK : fail_to_place(plan, encoded, contested, err);
}

/*
 * Sets the request's allowed_word, but only from the system's database: it is surely this chip's.
 */
static void find_allowed_event(hwt_kpc_plan *plan, const hwtally_options *options)
{
    const hwt_event cycles = {
        .base = "cycles", .portable = HWT_CYCLES, .asked_modes = HWTALLY_MODE_USER};
    hwt_kpc_event encoded;
    if (options->database_path || hwt_kpc_encode(plan->handles.catalog, &cycles, &encoded, NULL))
        return;
    plan->request.allowed_word = encoded.word;
    plan->request.allowed_counter = (uint32_t)__builtin_ctz(encoded.counters);
}

/* Errors are reported in this order: a wrong name, no PMU, what sudo would not fix, no root. */
static int take_events(hwt_kpc_plan *plan, const hwtally_options *options, hwt_kpc_event *encoded,
                       hwtally_error *err)
{
    hwtally_error no_pmu, why;
    bool has_pmu = hwt_kpc_check_present(&no_pmu) == HWTALLY_OK;
    bool has_catalog = hwt_apple_open_catalog(&plan->handles.catalog, options, &why) == HWTALLY_OK;
    int code = has_catalog ? encode_all(plan, options, has_pmu, encoded, err)
                           : check_for_typos(plan->events, err);
    if (code || !any_needs_kpc(plan->events, options))
        return code;
    if (!has_pmu)
        return leave_all(plan->events, options, &no_pmu, err);
    if (!has_catalog || check_access(plan, options, &why))
        return leave_all(plan->events, options, &why, err);
    find_allowed_event(plan, options);
    return place_all(plan, encoded, err);
}

int hwt_kpc_plan_make(hwt_kpc_plan *plan, hwt_event_list *events, const hwtally_options *options,
                      hwtally_error *err)
{
    *plan = (hwt_kpc_plan){.events = events};
    if (!any_needs_kpc(events, options))
        return HWTALLY_OK;
    plan->request.allow_refused = options->flags & HWTALLY_ALLOW_MISSING;
    plan->handles.kperfdata_path = hwt_arena_copy(&events->arena, options->kperfdata_path);
    plan->counter_of = hwt_arena_array(&events->arena, events->count, sizeof *plan->counter_of);
    hwt_kpc_event *encoded = calloc(events->count, sizeof *encoded);
    if (!encoded || !plan->counter_of || events->arena.failed) {
        free(encoded);
        return hwt_fail_no_memory(err);
    }
    memset(plan->counter_of, -1, events->count);
    int code = take_events(plan, options, encoded, err);
    free(encoded);
    return code;
}

void hwt_kpc_plan_free(hwt_kpc_plan *plan)
{
    hwtally_kperf_close(plan->handles.kperf);
    hwtally_kperfdata_close(plan->handles.kperfdata);
    hwtally_catalog_close(plan->handles.catalog);
    *plan = (hwt_kpc_plan){0};
}

int hwt_kpc_plan_start(hwt_kpc_plan *plan, hwt_lease_share *share, hwtally_error *err)
{
    hwtally_error refusal;
    int code = hwt_lease_join(&plan->request, share, err);
    if (code && code != HWTALLY_ERR_REFUSED)
        return code;
    for (size_t i = 0; i < plan->events->count; i++) {
        hwt_event *event = &plan->events->items[i];
        int counter = (int)plan->counter_of[i];
        if (counter < 0)
            continue;
        if (share->refused >> counter & 1) {
            hwt_fail_refused(share->refuses_all, &refusal);
            if (code) {
                hwt_pass_error(err, &refusal);
                hwt_prefix_cause(err, event->name);
                return code;
            }
            hwt_event_leave(event, &refusal);
            plan->counter_of[i] = -1;
        } else if (counter >= (int)plan->request.fixed_count) {
            event->counter = (int32_t)(share->slots[counter] - share->kpc.fixed_count +
                                       plan->request.fixed_count);
        }
    }
    if (!code)
        plan->request.counters &= ~share->refused;
    return code;
}

bool hwt_kpc_always_counts(const hwt_event *event)
{
    static const char *const names[] = {"CORE_ACTIVE_CYCLE", "DECODE_UOP",        "INST_ALL",
                                        "INST_BRANCH",       "INST_BRANCH_TAKEN", "INST_INT_ALU",
                                        "MAP_INT_UOP",       "MAP_UOP",           "RETIRE_UOP"};
    for (size_t i = 0; i < HWT_LENGTH(names); i++)
        if (strcmp(event->native, names[i]) == 0)
            return true;
    return false;
}

/* An M5 Pro has been seen to leave a configurable counter at 0 for code that ran. */
static void check_zero(const hwt_event *event, uint64_t instructions, bool ran_user_code,
                       hwtally_value *value)
{
    const uint64_t long_run = 100000000;
    if (ran_user_code && instructions && hwt_kpc_always_counts(event))
        hwt_value_degrade(value, HWTALLY_UNAVAILABLE,
                          "its counter stayed at 0 although code ran, as a Mac's sometimes does",
                          "measure again");
    else if (instructions >= long_run)
        hwt_value_degrade(value, HWTALLY_ESTIMATED,
                          "it stayed at 0 through a long run, which may be right, but a Mac's "
                          "counters sometimes stall",
                          "measure again: a 0 that repeats is real");
}

void hwt_kpc_values(const hwt_kpc_plan *plan, const uint8_t *slots, const uint64_t *before,
                    const uint64_t *after, bool ran_user_code, hwtally_value *values)
{
    uint64_t instructions =
        after[HWT_ARM_INSTRUCTIONS] - (before ? before[HWT_ARM_INSTRUCTIONS] : 0);
    for (size_t i = 0; i < plan->events->count; i++) {
        if (plan->counter_of[i] < 0)
            continue;
        size_t slot = slots[plan->counter_of[i]] % HWTALLY_KPC_MAX_COUNTERS;
        /* The kernel folds the hardware's wraps into 64 bits, so nothing is masked here. */
        uint64_t count = after[slot] - (before ? before[slot] : 0);
        values[i] = hwt_event_value(&plan->events->items[i], count);
        if ((int64_t)count < 0)
            hwt_value_degrade(&values[i], HWTALLY_UNAVAILABLE,
                              "the count went backwards: another process restarted the counters",
                              "quit Instruments or the other profiler, and measure again");
        if (count == 0 && !plan->request.is_intel && slot >= plan->request.fixed_count)
            check_zero(&plan->events->items[i], instructions, ran_user_code, &values[i]);
    }
}
