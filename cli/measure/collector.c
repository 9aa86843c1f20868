#include "measure/collector.h"

#include "metrics/derived.h"
#include "results/cores.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *plural_of(const collector *c)
{
    return c->kind == HWT_BENCHMARK ? "benchmarks" : "regions";
}

static void add_events_variable(program *p, const char *name, const hwt_event_list *events,
                                hwt_arena *arena)
{
    size_t size = strlen(name) + 2 + events->count * (HWT_MAX_EVENT_NAME + 3);
    char *text = hwt_arena_array(arena, size, 1);
    for (size_t i = 0; text && i < events->count; i++) {
        const hwt_event *event = &events->items[i];
        bool opens = event->group && (i == 0 || event[-1].group != event->group);
        bool closes = event->group && (i + 1 == events->count || event[1].group != event->group);
        hwt_append(text, size, "%s%s%s%s%s", i ? "" : name, i ? "," : "=", opens ? "{" : "",
                   event->spelling, closes ? "}" : "");
    }
    hwt_strings_add(arena, &p->variables, text ? text : "");
}

int collector_open(collector *c, hwt_kind kind, request *r, program *p, results_reader *reader,
                   hwtally_error *err)
{
    *c = (collector){.kind = kind, .read = reader, .request = r};
    if (r->events.count > HWTALLY_MAX_EVENTS)
        return hwt_fail(err, HWTALLY_ERR_LIMIT, "count fewer, and run again for the rest",
                        "%s count at most %d events, and this is %zu", plural_of(c),
                        HWTALLY_MAX_EVENTS, r->events.count);
    bool is_of_regions = kind == HWT_REGION;
    if (!report_folder_open(&c->folder))
        return hwt_fail_errno(
            err, HWTALLY_ERR_SYSTEM, errno,
            is_of_regions ? "make /tmp writable, or run the program alone with " HWT_JSON_VARIABLE
                            "=FILE"
                          : "make /tmp writable, or run the program alone with --json FILE",
            "cannot make a folder in /tmp for the %s", plural_of(c));
    hwt_arena *arena = &r->events.arena;
    char variable[sizeof c->folder.shared + sizeof HWT_SHARED_COLLECTOR_VARIABLE];
    hwt_format(variable, sizeof variable, "%s=%s",
               is_of_regions ? HWT_COLLECTOR_VARIABLE : HWT_BENCHMARKS_VARIABLE, c->folder.folder);
    hwt_strings_add(arena, &p->variables, variable);
    hwt_format(variable, sizeof variable, HWT_SHARED_COLLECTOR_VARIABLE "=%s", c->folder.shared);
    if (is_of_regions)
        hwt_strings_add(arena, &p->variables, variable);
    add_events_variable(p, is_of_regions ? HWT_EVENTS_VARIABLE : HWT_BENCHMARK_EVENTS_VARIABLE,
                        &r->events, arena);
    return arena->failed ? hwt_fail_no_memory(err) : HWTALLY_OK;
}

/* What one run's processes reported. */
typedef struct run_reports {
    report_visitor visitor;
    collector *collector;
    const meter *meter;
    hwt_merger sum;
    bool has_unreachable; /* some process could use neither folder */
} run_reports;

static void note_loss(report_visitor *visitor, report_loss loss)
{
    static const char *const texts[] = {
        [LOSS_UNREACHABLE] =
            ("the regions of a process are lost: it could not reach hwtally's folder "
             "in /tmp, as after closing all descriptors and changing its root folder"),
        [LOSS_UNKNOWN] =
            "a file of hwtally's in /tmp was truncated, so it cannot tell whether regions are lost",
        [LOSS_UNREADABLE] =
            "the regions of a run are lost: their folder in /tmp could not be read"};
    run_reports *run = (run_reports *)visitor;
    hwt_strings_add_once(&run->sum.results.arena, &run->sum.results.warnings, texts[loss]);
    run->collector->has_gap = true;
    run->has_unreachable |= loss != LOSS_UNREADABLE;
}

static void read_report(report_visitor *visitor, const char *path, pid_t pid)
{
    run_reports *run = (run_reports *)visitor;
    collector *c = run->collector;
    hwt_results *sum = &run->sum.results, one = {0};
    hwtally_error err;
    struct stat status;
    bool is_written = lstat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
    char number[16] = "";
    if (readlink(path, number, sizeof number - 1) > 0)
        hwt_fail(&err, HWTALLY_ERR_SYSTEM, "", "it could not save them: %s",
                 strerror((int)strtol(number, NULL, 10)));
    else if (!is_written)
        hwt_fail(&err, HWTALLY_ERR_SYSTEM, "",
                 "it %swas killed, called _exit or exec, or is still running",
                 run->has_unreachable ? "could not reach hwtally's folder, " : "");
    if (!is_written || c->read(path, &one, &err) != HWTALLY_OK) {
        char text[sizeof err.cause + 64];
        hwt_format(text, sizeof text, "the %s of process %d are lost: %s", plural_of(c), (int)pid,
                   err.cause);
        hwt_add_warning_from(&sum->arena, &sum->warnings, NULL, text);
        c->has_gap = true;
        hwt_arena_free(&one.arena);
        return;
    }
    c->has_gap |= one.has_lost_regions;
    if (c->kind == HWT_BENCHMARK) {
        benchmarks_add(&c->benchmarks, &one, c->run_count);
        return;
    }
    if (run->meter->ops->amend_regions)
        run->meter->ops->amend_regions(run->meter, pid, &one);
    hwt_merger_take_results(&run->sum, &one);
}

void collector_discard_run(collector *c)
{
    report_folder_empty(&c->folder, NULL);
}

void collector_close(collector *c)
{
    report_folder_close(&c->folder);
    benchmarks_free(&c->benchmarks);
    hwt_map_free(&c->runs.by_key);
    hwt_arena_free(&c->runs.results.arena);
    *c = (collector){0};
}

/* A region that a run never entered counted 0 in it. */
static void pad_runs(hwt_arena *arena, hwt_tally *tally, hwtally_value like, size_t run_count)
{
    like.count = like.efficiency_count = 0;
    while (tally->run_count < run_count && !arena->failed)
        hwt_tally_add_run(arena, tally, &like);
}

/* If is_adopted, the region's memory is the collector's, and its arrays are used again. */
static void add_run(collector *c, const hwt_measurement *region, bool is_adopted)
{
    hwt_arena *arena = &c->runs.results.arena;
    size_t index = hwt_merger_place_like(&c->runs, region);
    if (index == HWT_ABSENT)
        return;
    hwt_measurement *all = &c->runs.results.measurements.items[index];
    bool is_new = !all->events;
    if (is_new) {
        all->events = is_adopted ? region->events
                                 : hwt_arena_array(arena, region->event_count, sizeof *all->events);
        all->event_count = all->events ? region->event_count : 0;
    }
    for (size_t i = 0; i < all->event_count && i < region->event_count; i++) {
        hwt_tally *tally = &all->events[i];
        const hwt_tally saved = region->events[i], *part = &saved;
        if (is_new)
            *tally = (hwt_tally){.name = hwt_arena_share(arena, part->name),
                                 .native = hwt_arena_share(arena, part->native),
                                 .unit = part->unit,
                                 .empty_cost = part->empty_cost};
        hwtally_value value = hwt_tally_get(part);
        if (tally->name && strcmp(tally->name, part->name) != 0)
            value = (hwtally_value){.reason = "a run counted other events",
                                    .remedy = "do not set " HWT_EVENTS_VARIABLE " in the command"};
        pad_runs(arena, tally, value, c->run_count);
        hwt_tally_add_run(arena, tally, &value);
        if (value.status != HWTALLY_UNAVAILABLE)
            hwt_tally_add_cores_of(arena, tally, part);
        tally->self_sum += value.status == HWTALLY_UNAVAILABLE ? 0 : part->self_sum;
    }
    all->calls += region->calls;
    all->items += region->items;
    if (region->thread_count > all->thread_count)
        all->thread_count = region->thread_count;
    if (is_adopted)
        all->threads = region->threads;
}

void collector_take_part(collector *c, const meter *m)
{
    run_reports reports = {{note_loss, read_report}, c, m, .has_unreachable = false};
    report_folder_empty(&c->folder, &reports.visitor);
    hwt_results run = hwt_merger_finish(&reports.sum), *all = &c->runs.results;
    /* Only a single run's threads are reported, so only the first run's memory is kept. */
    bool is_adopted = c->run_count == 0 && run.measurements.count > 0 && !run.arena.failed;
    if (is_adopted)
        hwt_arena_adopt(&all->arena, &run.arena);
    for (size_t i = 0; i < run.measurements.count && !run.arena.failed; i++)
        add_run(c, &run.measurements.items[i], is_adopted);
    if (is_adopted)
        hwt_arena_release(&all->arena, run.measurements.items,
                          run.measurements.count * sizeof *run.measurements.items);
    for (size_t i = 0; i < run.warnings.count; i++)
        hwt_add_warning_from(&all->arena, &all->warnings, NULL, run.warnings.items[i]);
    all->arena.failed |= run.arena.failed || c->folder.is_out_of_memory;
    hwt_arena_free(&run.arena);
}

void collector_take_run(collector *c, const meter *m)
{
    collector_take_part(c, m);
    c->run_count++;
}

/* Rounds up, so that a region that was entered has a call. Past 1% that gets a warning. */
static void take_mean(const collector *c, hwt_arena *arena, hwt_measurement *region,
                      uint64_t *total, const char *what)
{
    uint64_t sum = *total;
    *total = (sum + c->run_count - 1) / c->run_count;
    if (*total * c->run_count - sum <= sum / 100)
        return;
    char mean[HWT_NUMBER_SIZE];
    hwt_format_mean(mean, sum, c->run_count);
    hwt_warn(arena, region,
             "'%.200s' has %s %ss a run on average; that is rounded up, so its counts per %s are "
             "too low",
             region->name, mean, what, what);
}

static void finish_region(const collector *c, hwt_arena *arena, hwt_measurement *region)
{
    for (size_t i = 0; i < region->event_count; i++)
        pad_runs(arena, &region->events[i], hwt_tally_get(&region->events[i]), c->run_count);
    if (c->has_gap)
        hwt_mark_incomplete(arena, region);
    region->run_count = c->run_count;
    take_mean(c, arena, region, &region->calls, "call");
    take_mean(c, arena, region, &region->items, "item");
    /* Each run had threads of its own. */
    if (c->run_count > 1)
        region->threads.count = 0;
}

/* The program's library knows neither the metrics that were asked for, nor the command line. */
static void add_what_the_command_knows(const collector *c, const series *whole, hwt_arena *arena,
                                       hwt_measurement *region)
{
    const schedule *plan = whole->runner->schedule;
    region->variation = whole->result->variation;
    for (size_t i = 0; i < region->event_count && i < c->request->events.count; i++) {
        const hwt_event *event = schedule_event(plan, i);
        if (event->why_not.code == HWTALLY_ERR_NO_PMU && !region->events[i].divisor &&
            hwt_same_text(event->name, region->events[i].name))
            region->events[i].remedy = hwt_arena_share(arena, event->why_not.remedy);
    }
    const hwtally_metrics *metrics = c->request->metrics;
    for (size_t i = 0; metrics && i < metrics->count; i++) {
        hwtally_metric metric = hwt_metric_of(metrics, i, region);
        if (!metrics->items[i].is_hidden)
            hwt_add_metric(arena, region, &metric);
    }
    region->asked_metric_count = region->metric_count;
}

int collector_check_strict(const schedule *s, hwtally_error *err)
{
    for (size_t i = 0; i < s->request->events.count; i++) {
        const hwt_event *event = schedule_event(s, i);
        if (event->backend || event->is_left_to_regions)
            continue;
        int code = hwt_pass_error(err, &event->why_not);
        hwt_prefix_cause(err, event->name);
        hwt_prefix_cause(err, "--strict");
        return code;
    }
    return HWTALLY_OK;
}

/* The command goes into the regions' array, which may be too large to copy. */
static void put_after_command(hwt_arena *arena, hwt_measurements regions, hwt_results *results)
{
    if (!hwt_measurements_extend(arena, &regions)) {
        results->arena.failed = true;
        return;
    }
    memmove(regions.items + 1, regions.items, (regions.count - 1) * sizeof *regions.items);
    regions.items[0] = results->measurements.items[0];
    results->measurements = regions;
}

void collector_finish(collector *c, const series *whole, bool is_paired, hwt_results *results)
{
    /* The results point into this arena, so the collector keeps it until it is closed. */
    hwt_results regions = hwt_merger_finish(&c->runs);
    for (size_t i = 0; i < regions.measurements.count && !regions.arena.failed; i++)
        finish_region(c, &regions.arena, &regions.measurements.items[i]);
    benchmarks_finish(&c->benchmarks, c->run_count == 1 && !is_paired ? 0 : c->run_count, &regions);
    for (size_t i = 0; i < regions.measurements.count && !regions.arena.failed; i++)
        add_what_the_command_knows(c, whole, &regions.arena, &regions.measurements.items[i]);
    if (!regions.arena.failed)
        hwt_derive_metrics(&regions);
    c->runs.results.arena = regions.arena;
    results->arena.failed |= regions.arena.failed;
    results->has_lost_regions = c->has_gap;
    results->comparisons = regions.comparisons;
    results->comparison_count = regions.comparison_count;

    /* With no region to show them, the events stay, and say why they were not counted. */
    if (regions.measurements.count > 0) {
        series_drop_region_events(whole, results->measurements.items);
        put_after_command(&c->runs.results.arena, regions.measurements, results);
    }
    for (size_t i = 0; i < regions.warnings.count; i++)
        hwt_strings_add(&results->arena, &results->warnings, regions.warnings.items[i]);
    if (regions.measurements.count + regions.warnings.count == 0 &&
        !(c->kind == HWT_BENCHMARK && c->has_gap))
        hwt_strings_add(
            &results->arena, &results->warnings,
            c->kind == HWT_BENCHMARK
                ? "the command reported no benchmarks; " NO_BENCHMARKS_REMEDY
                : "the command marked no regions. Call hwtally_begin and hwtally_end in it, and "
                  "check that it is not set-uid and does not clear its environment");
}
