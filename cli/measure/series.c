#include "measure/series.h"

#include "process/words.h"
#include "results/compare.h"
#include "results/cores.h"
#include "simulated/protocol.h"
#include "text/quantity.h"

#include <string.h>

/* Interrupts alone move a count of instructions by far less than this. */
#define AGREEMENT 0.02

static const hwt_event_list *events_of(const runner *r, size_t pass)
{
    return &r->schedule->passes[pass].events;
}

static bool make_room(pending_pass *pass, hwt_arena *arena, size_t event_count)
{
    pass->values = hwt_arena_array(arena, event_count, sizeof *pass->values);
    pass->splits = hwt_arena_array(arena, event_count, sizeof *pass->splits);
    return !arena->failed;
}

bool series_begin(series *s, const runner *r, hwt_arena *arena, hwt_measurement *result)
{
    size_t pass_count = r->schedule->pass_count;
    *s = (series){.runner = r, .arena = arena, .result = result};
    s->by_pass = hwt_arena_array(arena, pass_count, sizeof *s->by_pass);
    s->pending = hwt_arena_array(arena, pass_count, sizeof *s->pending);
    for (size_t p = 0; p < pass_count && !arena->failed; p++) {
        make_room(&s->pending[p], arena, events_of(r, p)->count);
        hwt_measurement_set_events(arena, &s->by_pass[p], events_of(r, p));
    }
    return !arena->failed;
}

static void name_subject(char *out, size_t size, const subject *what)
{
    const char *plural = what->threads.count > 1 || what->cpus.count > 1 ? "s" : "";
    *out = '\0';
    if (what->threads.count)
        hwt_format(out, size, "thread%s %s", plural, what->threads.text);
    else if (what->kind == SUBJECT_PROCESS)
        hwt_format(out, size, "process %d", (int)what->pid);
    else if (what->cgroup)
        hwt_format(out, size, "cgroup %s%s", what->cgroup, what->cpus.count ? " on " : "");
    if (what->cpus.count)
        hwt_append(out, size, "CPU%s %s", plural, what->cpus.text);
    if (!*out)
        hwt_copy(out, size, "all CPUs");
}

hwt_measurement *series_add(series *s, const runner *r, const program *p, const char *name,
                            hwt_results *results)
{
    hwt_arena *arena = &results->arena;
    char place[512];
    name_subject(place, sizeof place, &r->subject);
    if (!name)
        name = r->subject.kind == SUBJECT_COMMAND ? quote_words(arena, &p->arguments) : place;
    hwt_measurement *m = hwt_measurements_add(arena, &results->measurements, name);
    if (!m || !series_begin(s, r, arena, m))
        return NULL;
    m->command = p->arguments;
    return m;
}

static void read_pass(const runner *r, span since, size_t part, pending_pass *pass)
{
    runner_values(r, since, part, pass->values, &pass->whole);
    for (size_t i = 0; r->meter->ops->split && i < events_of(r, r->pass)->count; i++)
        r->meter->ops->split(r->meter, since, part, i, &pass->values[i], &pass->splits[i]);
}

void series_note_pass(series *s)
{
    read_pass(s->runner, SINCE_BEGIN, WHOLE_SUBJECT, &s->pending[s->runner->pass]);
}

static void add_run(hwt_arena *arena, hwt_measurement *into, const pending_pass *pass)
{
    for (size_t i = 0; i < into->event_count; i++) {
        hwt_tally_add_run(arena, &into->events[i], &pass->values[i]);
        hwt_tally_add_cores(arena, &into->events[i], &pass->values[i], &pass->splits[i]);
    }
    into->elapsed_ns += pass->whole.elapsed_ns;
    into->active_ns += pass->whole.active_ns;
    into->run_count++;
}

/* Adds a reading of a thread, a CPU or an interval. */
static void add_part_reading(const runner *r, hwt_arena *arena, hwt_measurement *into,
                             const pending_pass *pass)
{
    add_run(arena, into, pass);
    for (size_t i = 0; i < into->event_count; i++) {
        const hwt_event *event = &events_of(r, 0)->items[i];
        into->events[i].is_total_only =
            comes_from_wait4(event) ||
            (event->backend && event->backend == pass->whole.total_only_backend);
    }
}

static hwt_measurements *parts_of(const runner *r, hwt_measurement *whole)
{
    return r->subject.kind == SUBJECT_MACHINE ? &whole->cpus : &whole->threads;
}

/* Parts need a single pass, and only CPUs are the same from one run to the next. */
static void add_parts(const runner *r, span since, hwt_arena *arena, hwt_measurement *whole,
                      pending_pass *room)
{
    const meter_part *about = &room->whole;
    hwt_measurements *parts = parts_of(r, whole);
    for (size_t i = 0; r->subject.in_parts && i < r->meter->part_count; i++) {
        read_pass(r, since, i, room);
        if (i == parts->count) {
            hwt_measurement *part =
                hwt_measurements_add(arena, parts, *about->name ? about->name : NULL);
            if (!part || !hwt_measurement_set_events(arena, part, events_of(r, 0)))
                return;
            part->id = about->id;
        }
        add_part_reading(r, arena, &parts->items[i], room);
    }
}

void series_commit_run(series *s, int exit_status)
{
    hwt_measurement *result = s->result;
    for (size_t p = 0; p < s->runner->schedule->pass_count; p++) {
        add_run(s->arena, &s->by_pass[p], &s->pending[p]);
        result->variation |= s->pending[p].whole.variation;
        if (*s->pending[p].whole.left_name)
            hwt_copy(s->left_name, sizeof s->left_name, s->pending[p].whole.left_name);
        if (s->pending[p].whole.warning)
            hwt_warn(s->arena, result, "%s", s->pending[p].whole.warning);
    }
    add_parts(s->runner, SINCE_BEGIN, s->arena, result, &s->pending[0]);
    if (result->command.count) {
        result->exit_codes =
            hwt_arena_grow(s->arena, result->exit_codes, result->run_count, sizeof(int));
        if (result->exit_codes)
            result->exit_codes[result->run_count] = exit_status;
    }
    result->run_count++;
}

static void add_metric(const hwtally_metrics *metrics, size_t index, hwt_arena *arena,
                       hwt_measurement *into, const hwt_measurement *from)
{
    if (metrics->items[index].is_hidden)
        return;
    hwtally_metric metric = hwt_metric_of(metrics, index, from);
    hwt_add_metric(arena, into, &metric);
}

static void add_ratios(hwt_arena *arena, hwt_measurement *into)
{
    into->asked_metric_count = into->metric_count;
    hwt_add_ratios(arena, into);
}

/* by_pass may be NULL if there is one pass. */
static void add_metrics(const schedule *plan, hwt_arena *arena, hwt_measurement *into,
                        const hwt_measurement *by_pass)
{
    const hwtally_metrics *metrics = plan->request->metrics;
    for (size_t i = 0; metrics && i < metrics->count; i++) {
        size_t pass = plan->family_passes[metrics->items[i].family];
        add_metric(metrics, i, arena, into, by_pass && pass != HWT_NO_PASS ? &by_pass[pass] : into);
    }
    add_ratios(arena, into);
}

static void add_all_metrics(const runner *r, hwt_arena *arena, hwt_measurement *whole,
                            const hwt_measurement *by_pass)
{
    add_metrics(r->schedule, arena, whole, by_pass);
    hwt_measurements *parts = parts_of(r, whole);
    for (size_t i = 0; i < parts->count && !arena->failed; i++)
        add_metrics(r->schedule, arena, &parts->items[i], NULL);
}

static void compare_passes(const series *s)
{
    const schedule *plan = s->runner->schedule;
    const hwt_tally *lowest = NULL, *highest = NULL;
    size_t compared = 0;
    for (size_t p = 0; p < plan->pass_count; p++) {
        size_t reference_event = plan->passes[p].reference_event;
        const hwt_tally *tally =
            reference_event == HWT_NO_ITEM ? NULL : &s->by_pass[p].events[reference_event];
        if (!tally || !tally->divisor || (lowest && tally->modes != lowest->modes))
            continue;
        compared++;
        lowest = !lowest || hwt_tally_value(tally) < hwt_tally_value(lowest) ? tally : lowest;
        highest = !highest || hwt_tally_value(tally) > hwt_tally_value(highest) ? tally : highest;
    }
    if (compared > 1 && hwt_tally_value(highest) > hwt_tally_value(lowest) * (1 + AGREEMENT))
        hwt_warn(s->arena, s->result,
                 "the passes disagree on instructions: pass %u had %s and pass %u had %s. The "
                 "command does different work each time, so compare events only within a pass",
                 lowest->pass, hwt_tally_quantity(lowest).number, highest->pass,
                 hwt_tally_quantity(highest).number);
    else if (compared < plan->pass_count)
        hwt_warn(s->arena, s->result,
                 "%zu of the %zu passes could not also count instructions, so it is not known "
                 "whether they did the same work",
                 plan->pass_count - compared, plan->pass_count);
}

const hwt_tally *series_main_simulated_tally(const series *s)
{
    const hwt_measurement *runs = s->by_pass;
    const hwt_tally *tally = hwt_find_tally(runs, "instructions");
    for (size_t i = 0; !tally && i < runs->event_count; i++)
        tally = runs->events[i].divisor ? &runs->events[i] : NULL;
    return tally && tally->status == HWTALLY_SIMULATED ? tally : NULL;
}

static void warn_of_variation(const series *s)
{
    static const struct {
        uint32_t bits;
        const char *words;
    } causes[] = {{HWT_USES_THREADS, "its threads, whose turns depend on timing"},
                  {HWT_USES_RANDOMNESS, "the randomness that it asks the system for"},
                  {HWT_POLLS_CLOCK | HWT_READS_CLOCK, "the clock, which it reads"},
                  {HWT_USES_PROCESSES, "the timing of its processes"}};
    const hwt_tally *tally = series_main_simulated_tally(s);
    if (!tally || hwt_is_steady(tally))
        return;
    char likely[256] = "";
    for (size_t i = 0; i < HWT_LENGTH(causes); i++)
        if (s->result->variation & causes[i].bits)
            hwt_append(likely, sizeof likely, "%s%s", *likely ? "; or " : "", causes[i].words);
    hwt_warn(s->arena, s->result,
             "'%.200s': its simulated counts do not repeat from run to run. The likely cause is %s",
             s->result->name,
             *likely ? likely : "an input that changes, such as a file or its process id");
}

static void warn_of_left_process(const series *s)
{
    const hwt_strings *words = &s->result->command;
    bool has_bashism = words->count > 2 && strstr(words->items[2], "&>");
    if (*s->left_name)
        hwt_warn(s->arena, s->result,
                 "'%.200s' left the process '%s' running, and the rest of its work was not "
                 "measured%s",
                 s->result->name, s->left_name,
                 has_bashism ? ". Some shells read `&> FILE` as `&`; write `> FILE 2>&1`" : "");
}

void series_finish(series *s)
{
    const schedule *plan = s->runner->schedule;
    hwt_measurement *result = s->result;
    size_t count = plan->request->events.count;
    result->events = hwt_arena_array(s->arena, count, sizeof *result->events);
    if (s->arena->failed)
        return;
    result->event_count = count;
    result->pass_count = (uint32_t)plan->pass_count;
    result->elapsed_ns = s->by_pass[0].elapsed_ns;
    result->active_ns = s->by_pass[0].active_ns;
    for (size_t p = 0; plan->pass_count > 1 && p < plan->pass_count; p++)
        for (size_t i = 0; i < s->by_pass[p].event_count; i++)
            s->by_pass[p].events[i].pass = (uint16_t)(p + 1);
    for (size_t i = 0; i < count; i++)
        result->events[i] = s->by_pass[plan->places[i].pass].events[plan->places[i].index];
    add_all_metrics(s->runner, s->arena, result, s->by_pass);
    hwt_sort_rows(&result->threads);
    if (plan->pass_count > 1)
        compare_passes(s);
    warn_of_variation(s);
    switching_explain(&s->runner->switching, s->arena, result);
    warn_of_left_process(s);
    if (*s->runner->meter->warning)
        hwt_warn(s->arena, result, "%s", s->runner->meter->warning);
}

static bool is_family_left_to_regions(const schedule *plan, size_t family)
{
    size_t events[MAX_EVENTS], count = request_family_events(plan->request, family, events);
    for (size_t i = 0; i < count; i++)
        if (schedule_event(plan, events[i])->is_left_to_regions)
            return true;
    return false;
}

void series_drop_region_events(const series *s, hwt_measurement *whole)
{
    const schedule *plan = s->runner->schedule;
    const hwtally_metrics *metrics = plan->request->metrics;
    size_t kept = 0;
    for (size_t i = 0; i < whole->event_count; i++)
        if (!schedule_event(plan, i)->is_left_to_regions)
            whole->events[kept++] = whole->events[i];
    whole->event_count = kept;
    whole->metric_count = 0;
    for (size_t i = 0; metrics && i < metrics->count; i++)
        if (!is_family_left_to_regions(plan, metrics->items[i].family))
            add_metric(metrics, i, s->arena, whole, whole);
    add_ratios(s->arena, whole);
}

void series_read_interval(const runner *r, hwt_arena *arena, hwt_measurement *interval)
{
    hwt_arena scratch = {0};
    pending_pass pass;
    arena->failed |= !make_room(&pass, &scratch, events_of(r, 0)->count);
    if (!arena->failed && hwt_measurement_set_events(arena, interval, events_of(r, 0))) {
        read_pass(r, SINCE_LAST_TAKE, WHOLE_SUBJECT, &pass);
        add_part_reading(r, arena, interval, &pass);
        add_parts(r, SINCE_LAST_TAKE, arena, interval, &pass);
        add_all_metrics(r, arena, interval, NULL);
        interval->end_ns = r->take_ns - r->begun_ns;
    }
    hwt_arena_free(&scratch);
}
