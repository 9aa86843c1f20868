#include "results/results.h"

#include "events/names.h"
#include "results/file_name.h"

#include <hwtally/events.h>

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* gmtime_r would load the host's time zone, under a lock that a fork can leave held. */
void hwt_format_utc(char out[HWT_UTC_SIZE], uint64_t seconds)
{
    unsigned lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    unsigned year = 1970, month = 0, of_day = (unsigned)(seconds % 86400);
    uint64_t day = seconds / 86400;
    while (day >= lengths[month]) {
        day -= lengths[month];
        month = (month + 1) % 12;
        year += month == 0;
        lengths[1] = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 29 : 28;
    }
    hwt_format(out, HWT_UTC_SIZE, "%u-%02u-%02uT%02u:%02u:%02uZ", year, month + 1,
               (unsigned)day + 1, of_day / 3600, of_day / 60 % 60, of_day % 60);
}

void hwt_results_describe_machine(hwt_results *results)
{
    hwtally_cpu cpu = {.size = sizeof cpu};
    char host[256] = "";
    hwtally_cpu_identify(&cpu, NULL);
    gethostname(host, sizeof host - 1);
    hwt_arena *arena = &results->arena;
    results->machine = (hwt_machine){.cpu = hwt_arena_copy(arena, cpu.name),
                                     .cpu_id = hwt_arena_copy(arena, cpu.id),
                                     .architecture = hwt_arena_copy(arena, cpu.architecture),
                                     .os = hwt_arena_copy(arena, cpu.os),
                                     .host = hwt_arena_copy(arena, host),
                                     .cpu_count = cpu.cpu_count,
                                     .simulator = results->machine.simulator,
                                     .is_virtual = cpu.is_virtual};
    results->machine.has_rank = hwt_find_rank(&results->machine.rank);
    char created[HWT_UTC_SIZE];
    time_t now = time(NULL);
    hwt_format_utc(created, now > 0 ? (uint64_t)now : 0);
    results->created = hwt_arena_copy(arena, created);
}

hwt_measurement *hwt_measurements_add(hwt_arena *arena, hwt_measurements *list, const char *name)
{
    const char *copy = hwt_arena_copy(arena, name);
    hwt_measurement *items = hwt_arena_grow(arena, list->items, list->count, sizeof *items);
    if (!items || arena->failed)
        return NULL;
    list->items = items;
    items[list->count] = (hwt_measurement){.name = copy};
    return &items[list->count++];
}

hwt_measurement *hwt_measurements_extend(hwt_arena *arena, hwt_measurements *list)
{
    hwt_measurements old = *list;
    hwt_measurement *added = hwt_measurements_add(arena, list, NULL);
    if (list->items != old.items)
        hwt_arena_release(arena, old.items, old.count * sizeof *old.items);
    return added;
}

bool hwt_measurement_set_events(hwt_arena *arena, hwt_measurement *measurement,
                                const hwt_event_list *events)
{
    measurement->events = hwt_arena_array(arena, events->count, sizeof *measurement->events);
    if (!measurement->events)
        return false;
    measurement->event_count = events->count;
    for (size_t i = 0; i < events->count; i++) {
        const hwt_event *event = &events->items[i];
        measurement->events[i] =
            (hwt_tally){.name = hwt_arena_copy(arena, event->name),
                        .native = event->backend ? hwt_arena_copy(arena, event->native) : NULL,
                        .unit = event->unit};
    }
    return !arena->failed;
}

void hwt_strings_add(hwt_arena *arena, hwt_strings *list, const char *text)
{
    const char *copy = hwt_arena_copy(arena, text);
    const char **items = hwt_arena_grow(arena, list->items, list->count, sizeof *items);
    if (!items || !copy)
        return;
    list->items = items;
    items[list->count++] = copy;
}

bool hwt_strings_have(const hwt_strings *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0)
            return true;
    return false;
}

void hwt_strings_add_once(hwt_arena *arena, hwt_strings *list, const char *text)
{
    if (!hwt_strings_have(list, text))
        hwt_strings_add(arena, list, text);
}

void hwt_add_warning_from(hwt_arena *arena, hwt_strings *list, const char *source, const char *text)
{
    enum { MOST = 48 };
    char warning[4096];
    hwt_format(warning, sizeof warning, "%s%s%s", source ? source : "", source ? ": " : "", text);
    hwt_strings_add_once(arena, list,
                         list->count < MOST ? warning
                                            : "there were more warnings, which are not listed");
}

void hwt_warn(hwt_arena *arena, hwt_measurement *measurement, const char *format, ...)
{
    char text[2560];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    hwt_strings_add_once(arena, &measurement->warnings, text);
}

static void set_status(hwt_arena *arena, hwt_tally *tally, uint32_t status,
                       const hwtally_value *source)
{
    tally->status = (uint8_t)status;
    /* A zeroed value has no reason, but add_to_tally needs one to remember the gap. */
    tally->reason = source->reason ? hwt_arena_share(arena, source->reason) : "it was not measured";
    tally->remedy = source->reason ? hwt_arena_share(arena, source->remedy) : HWT_REPORT_BUG;
}

/* gap_status is the status of a tally that has some values and lacks others. */
static void add_to_tally(hwt_arena *arena, hwt_tally *tally, const hwtally_value *value,
                         uint32_t gap_status)
{
    bool has_counts = tally->divisor > 0;
    if (value->status == HWTALLY_UNAVAILABLE) {
        if (has_counts ? hwt_status_is_worse(gap_status, tally->status) : !tally->reason)
            set_status(arena, tally, has_counts ? gap_status : HWTALLY_UNAVAILABLE, value);
        return;
    }
    if (!has_counts) {
        tally->status = tally->reason ? (uint8_t)gap_status : HWTALLY_EXACT;
        tally->modes = (unsigned)value->modes & HWT_BOTH_MODES;
        tally->coverage = 1;
        tally->has_core_split = true;
    }
    if (hwt_status_is_worse(value->status, tally->status))
        set_status(arena, tally, value->status, value);
    tally->coverage = value->coverage < tally->coverage ? value->coverage : tally->coverage;
    tally->has_core_split = tally->has_core_split && value->has_core_split;
    tally->sum += value->count;
    tally->efficiency_sum += value->efficiency_count;
}

void hwt_tally_add_run(hwt_arena *arena, hwt_tally *tally, const hwtally_value *value)
{
    uint64_t *runs = hwt_arena_grow(arena, tally->runs, tally->run_count, sizeof *runs);
    if (!runs)
        return;
    bool is_measured = value->status != HWTALLY_UNAVAILABLE;
    tally->runs = runs;
    runs[tally->run_count++] = is_measured ? value->count : HWT_NO_COUNT;
    add_to_tally(arena, tally, value, HWTALLY_ESTIMATED);
    tally->divisor += is_measured;
}

void hwt_tally_add_part(hwt_arena *arena, hwt_tally *tally, const hwtally_value *value)
{
    add_to_tally(arena, tally, value, HWTALLY_PARTIAL);
    tally->divisor |= value->status != HWTALLY_UNAVAILABLE;
}

void hwt_tally_set(hwt_tally *tally, const hwtally_value *value)
{
    tally->sum = value->count;
    tally->efficiency_sum = value->efficiency_count;
    tally->status = value->status <= HWTALLY_PARTIAL ? (uint8_t)value->status : HWTALLY_UNAVAILABLE;
    tally->divisor = tally->status != HWTALLY_UNAVAILABLE;
    tally->modes = (unsigned)value->modes & HWT_BOTH_MODES;
    tally->has_core_split = value->has_core_split;
    tally->coverage = value->coverage;
    tally->reason = value->reason;
    tally->remedy = value->remedy;
}

static uint64_t rounded_mean(hwt_u128 sum, uint64_t divisor)
{
    hwt_u128 mean = divisor ? (sum + divisor / 2) / divisor : 0;
    return mean > UINT64_MAX ? UINT64_MAX : (uint64_t)mean;
}

hwtally_value hwt_tally_get(const hwt_tally *tally)
{
    return (hwtally_value){.count = rounded_mean(tally->sum, tally->divisor),
                           .efficiency_count = rounded_mean(tally->efficiency_sum, tally->divisor),
                           .coverage = tally->coverage,
                           .status = tally->status,
                           .modes = (uint16_t)tally->modes,
                           .has_core_split = tally->has_core_split,
                           .reason = tally->reason,
                           .remedy = tally->remedy};
}

double hwt_tally_value(const hwt_tally *tally)
{
    return tally->divisor ? (double)tally->sum / (double)tally->divisor : NAN;
}

bool hwt_is_user_only_unasked(const hwt_tally *tally)
{
    return tally->modes == HWTALLY_MODE_USER && !hwt_ends_with_fold(tally->name, ":u") &&
           !hwt_ends_with_fold(tally->name, "/u") &&
           hwt_portable_of_name(tally->name) != HWT_USER_TIME;
}

void hwt_format_mean(char out[HWT_NUMBER_SIZE], hwt_u128 sum, uint64_t divisor)
{
    const uint64_t million = 1000000, ten_to_the_18 = million * million * million;
    uint64_t millionths = hwt_scale((uint64_t)(sum % divisor), million, divisor);
    hwt_u128 whole = sum / divisor + millionths / million;
    if (whole > UINT64_MAX)
        hwt_format(out, HWT_NUMBER_SIZE, "%" PRIu64 "%018" PRIu64,
                   (uint64_t)(whole / ten_to_the_18), (uint64_t)(whole % ten_to_the_18));
    else
        hwt_format(out, HWT_NUMBER_SIZE, "%" PRIu64, (uint64_t)whole);
    if (millionths % million == 0)
        return;
    hwt_append(out, HWT_NUMBER_SIZE, ".%06" PRIu64, millionths);
    for (size_t end = strlen(out); out[end - 1] == '0'; end--)
        out[end - 1] = '\0';
}

const hwt_tally *hwt_find_tally(const hwt_measurement *measurement, const char *name)
{
    for (size_t i = 0; i < measurement->event_count; i++)
        if (hwt_equal_fold(measurement->events[i].name, name))
            return &measurement->events[i];
    for (size_t i = 0; i < measurement->event_count; i++)
        if (hwt_same_event_name(name, measurement->events[i].name))
            return &measurement->events[i];
    return NULL;
}

const hwtally_metric *hwt_find_metric(const hwt_measurement *measurement, const char *name)
{
    for (size_t i = 0; i < measurement->metric_count; i++)
        if (hwt_equal_fold(measurement->metrics[i].name, name))
            return &measurement->metrics[i];
    return NULL;
}

const char *hwt_full_name(hwt_arena *arena, const hwt_measurement *measurement)
{
    const hwt_strings *path = &measurement->path;
    if (path->count < 2)
        return measurement->name;
    size_t size = 0;
    for (size_t i = 0; i < path->count; i++)
        size += strlen(path->items[i]) + strlen(" > ");
    char *name = hwt_arena_array(arena, size, 1), *end = name;
    for (size_t i = 0; name && i < path->count; i++)
        end = stpcpy(stpcpy(end, i ? " > " : ""), path->items[i]);
    return name;
}

static int compare_rows(const void *left, const void *right)
{
    const hwt_measurement *a = left, *b = right;
    return a->pid != b->pid ? (a->pid > b->pid) - (a->pid < b->pid)
                            : (a->id > b->id) - (a->id < b->id);
}

void hwt_sort_rows(hwt_measurements *rows)
{
    if (rows->count > 1)
        qsort(rows->items, rows->count, sizeof *rows->items, compare_rows);
}

long hwt_first_failed_run(const hwt_measurement *measurement)
{
    for (size_t run = 0; measurement->exit_codes && run < measurement->run_count; run++)
        if (measurement->exit_codes[run] != 0 &&
            measurement->exit_codes[run] != measurement->ok_status)
            return (long)run;
    return -1;
}

const char *hwt_kind_name(hwt_kind kind)
{
    static const char *const names[] = {"command", "region", "benchmark", "profile"};
    return names[kind];
}
