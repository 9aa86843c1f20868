#include "regions/collect.h"

#include "counters/cores.h"
#include "metrics/derived.h"
#include "regions/counters.h"
#include "results/cores.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct node_copy {
    uint64_t calls, items;
    hwtally_value *values;
    hwtally_core_split *splits; /* NULL where no back end names the kinds of core */
    uint64_t *inner;            /* by event: the total of the regions directly inside */
    bool has_inner, has_uncounted_inner;
} node_copy;

/* A thread that was stopped for good in the middle of an end must not hang the report. */
static void copy_sums(const hwt_region_thread *thread, hwt_node *node, node_copy *copy,
                      uint64_t *sums)
{
    enum { ATTEMPTS = 100000 };
    memset(sums, 0, thread->first_word * sizeof *sums);
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        uint64_t version = atomic_load(&node->version);
        for (size_t word = thread->first_word; word < thread->word_count; word++)
            sums[word] = atomic_load(&hwt_node_sums(thread, node)[word - thread->first_word]);
        copy->items = atomic_load(&node->items);
        copy->calls = version / 2;
        if (version % 2 == 0 && atomic_load(&node->version) == version)
            return;
        sched_yield();
    }
}

typedef struct collection {
    hwt_region_thread *thread;
    size_t event_count;
    node_copy *copies;
    hwtally_error disturbance, read_failure;
    hwt_arena scratch;
} collection;

static void degrade_all(const collection *c, hwtally_value *values, uint32_t status,
                        const char *reason, const char *remedy)
{
    for (size_t i = 0; i < c->event_count; i++)
        hwt_value_degrade(&values[i], status, reason, remedy);
}

static void copy_node(collection *c, hwt_node *node, node_copy *copy)
{
    uint64_t sums[HWT_LENGTH(c->thread->now.opaque)];
    copy_sums(c->thread, node, copy, sums);
    hwt_node_values(c->thread, sums, copy->values, copy->splits);
    if (c->disturbance.code)
        degrade_all(c, copy->values, HWTALLY_UNAVAILABLE, c->disturbance.cause,
                    c->disturbance.remedy);
    if (node->failure) {
        hwtally_snapshot failed = {{[HWT_SNAPSHOT_FAILURE] = node->failure}};
        hwt_snapshot_failure(&failed, &c->read_failure);
        degrade_all(c, copy->values, HWTALLY_UNAVAILABLE, c->read_failure.cause,
                    c->read_failure.remedy);
    }
    if (copy->calls == 0)
        degrade_all(c, copy->values, HWTALLY_UNAVAILABLE, "the region has begun, but never ended",
                    "end it before the report is made");
    for (size_t i = 0; node->lost_descriptors && i < c->event_count; i++)
        if (c->thread->counters->events.items[i].backend == HWTALLY_BACKEND_PERF_EVENT)
            hwt_value_cut_short(&copy->values[i],
                                "the program closed the counters' file descriptors during a call",
                                "end the region before closing all descriptors");
    if (node->was_interleaved)
        degrade_all(c, copy->values, HWTALLY_ESTIMATED,
                    "coroutines seem to interleave the region, so its calls overlap",
                    "end the region before each suspension, and begin it again after");
    if (node->was_left_open)
        degrade_all(c, copy->values, HWTALLY_PARTIAL, "a call of the region was left open",
                    "end every region, or use HWTALLY_REGION");
    if (node->was_left_open && c->thread->process->setup->is_under_callgrind)
        copy->values[0].reason = HWT_LEFT_OPEN_IN_RELEASE_1_0;
    if (!node->parent->parent)
        return;
    node_copy *outer = &c->copies[node->parent->position];
    outer->has_inner |= copy->calls > 0;
    for (size_t i = 0; i < c->event_count; i++) {
        outer->inner[i] += copy->values[i].count;
        outer->has_uncounted_inner |= copy->calls > 0 &&
                                      copy->values[i].status == HWTALLY_UNAVAILABLE &&
                                      outer->values[i].status != HWTALLY_UNAVAILABLE;
    }
}

static void add_node(collection *c, const hwt_node *node, hwt_merger *into)
{
    const hwt_region_thread *thread = c->thread;
    const node_copy *copy = &c->copies[node->position];
    hwt_tally tallies[HWTALLY_MAX_EVENTS];
    for (size_t i = 0; i < c->event_count; i++) {
        uint64_t count = copy->values[i].count;
        tallies[i] = thread->process->blank.events[i];
        hwt_tally_set(&tallies[i], &copy->values[i]);
        if (copy->splits)
            hwt_tally_add_cores(&c->scratch, &tallies[i], &copy->values[i], &copy->splits[i]);
        tallies[i].self_sum = count > copy->inner[i] ? count - copy->inner[i] : 0;
    }
    hwt_measurement row = {.name = *thread->name ? thread->name : NULL,
                           .id = thread->id,
                           .pid = (uint64_t)getpid(),
                           .events = tallies,
                           .event_count = c->event_count,
                           .calls = copy->calls,
                           .items = copy->items,
                           .start_ns = node->first_ns,
                           .was_left_open =
                               node->was_left_open && thread->process->setup->is_under_callgrind};
    hwt_measurement whole = row;
    whole.thread_count = 1;
    whole.threads = (hwt_measurements){&row, 1};
    hwt_merger_add(into, node->region, &whole, NULL);
}

/* Its own thread cannot be asked to read, so the open call is left out. */
static void note_open_regions(hwt_region_thread *thread, hwt_results *results)
{
    hwt_node *node = hwt_current_node(thread);
    if (!node->parent)
        return;
    char text[320];
    hwt_format(text, sizeof text,
               "'%.200s' was still open, on another thread, when the program ended",
               node->name->text);
    hwt_strings_add_once(&results->arena, &results->warnings, text);
    for (; node->parent; node = node->parent)
        node->was_left_open = true;
}

static void warn_of(hwt_results *results, const hwt_node *node, const char *problem)
{
    char text[320];
    hwt_format(text, sizeof text, "'%.200s' %s", node->name->text, problem);
    hwt_add_warning_from(&results->arena, &results->warnings, NULL, text);
}

static void warn_of_inexact_self_counts(const collection *c, hwt_results *results)
{
    /* The totals leave out a call that is still open, but not those that have ended inside it. */
    for (const hwt_node *node = hwt_current_node(c->thread); node->parent; node = node->parent)
        if (c->copies[node->position].calls > 0 && c->copies[node->position].has_inner)
            warn_of(results, node, "was open during the report, so its self counts may be too low");
    for (size_t n = 0; n < c->thread->node_count; n++)
        if (c->copies[n].has_uncounted_inner)
            warn_of(results, c->thread->nodes[n],
                    "holds a region that was not counted, so its self counts may be too high");
}

void hwt_collect_thread(hwt_region_thread *thread, hwt_merger *into, bool is_final)
{
    collection c = {.thread = thread, .event_count = thread->process->blank.event_count};
    c.copies = hwt_arena_array(&c.scratch, thread->node_count, sizeof *c.copies);
    for (size_t n = 0; c.copies && n < thread->node_count; n++) {
        c.copies[n].values = hwt_arena_array(&c.scratch, c.event_count, sizeof(hwtally_value));
        if (thread->counters && hwt_handle_can_split(thread->counters))
            c.copies[n].splits =
                hwt_arena_array(&c.scratch, c.event_count, sizeof(hwtally_core_split));
        c.copies[n].inner = hwt_arena_array(&c.scratch, c.event_count, sizeof(uint64_t));
    }
    if (thread->counters)
        hwt_handle_check(thread->counters, &c.disturbance);
    if (is_final)
        note_open_regions(thread, &into->results);
    bool has_memory =
        c.copies && !c.scratch.failed && c.event_count == thread->process->setup->event_list.count;
    for (size_t n = 0; has_memory && n < thread->node_count; n++)
        copy_node(&c, thread->nodes[n], &c.copies[n]);
    for (size_t n = 0; has_memory && n < thread->node_count; n++)
        add_node(&c, thread->nodes[n], into);
    if (has_memory)
        warn_of_inexact_self_counts(&c, &into->results);
    into->results.arena.failed |= !has_memory || c.scratch.failed;
    hwt_arena_free(&c.scratch);
}

int hwt_collect_regions(hwt_region_process *process, bool is_final, hwt_results *results,
                        hwtally_error *err)
{
    hwt_merger all = {0};
    pthread_mutex_lock(&process->lock);
    /* Regions keep their places in the copy, so the threads' nodes still find them. */
    if (is_final)
        hwt_merger_borrow_results(&all, &process->regions.results);
    else
        hwt_merger_add_results(&all, &process->regions.results, NULL);
    all.results.arena.failed |= process->regions.results.arena.failed;
    for (hwt_region_thread *t = process->threads; t && !all.results.arena.failed; t = t->next)
        hwt_collect_thread(t, &all, is_final);
    pthread_mutex_unlock(&process->lock);
    for (size_t i = 0; process->setup->is_under_callgrind && i < all.results.measurements.count;
         i++)
        all.results.measurements.items[i].id = i + 1;
    *results = hwt_merger_finish(&all);
    hwt_results_describe_machine(results);
    hwt_derive_metrics(results);
    if (!results->arena.failed)
        return HWTALLY_OK;
    hwt_arena_free(&results->arena);
    return hwt_fail_no_memory(err);
}
