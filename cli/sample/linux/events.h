/* What the kernel is asked to sample: which events, how often, and with how much of the stack. */
#ifndef CLI_SAMPLE_LINUX_EVENTS_H
#define CLI_SAMPLE_LINUX_EVENTS_H

#include "linux/plan.h"
#include "sample/linux/records.h"
#include "sample/sampler.h"

typedef struct sampled_event {
    const hwt_perf_member *member;
    uint64_t period, frequency; /* one is 0 */
    uint8_t precision;
    bool is_clock;
} sampled_event;

/* The events are the reader's sources: those that were asked for, and then any for waits' stacks.
 */
typedef struct sampled_events {
    sampled_event *items;
    size_t count, asked_count;
    int *cpus;
    size_t cpu_count;
    size_t ring_size;
    bool counts_losses; /* the kernel can be asked for them: Linux 6.0 and later */
    bool starts_at_exec;
    hwt_event_list list;
    hwt_perf_plan plan;
} sampled_events;

/* Takes the sampler's events, and readies the reader for them. Free the result even on failure. */
int sampled_events_plan(sampled_events *all, sampler *s, record_reader *reader, const sampling *how,
                        hwtally_error *err);
void sampled_events_free(sampled_events *all);

/*
 * False if that kind of core lacks the event. The first event also brings the records of mappings
 * and threads, so there a dummy stands in for it.
 */
bool sampled_event_attributes(const sampled_events *all, const record_reader *reader, size_t index,
                              int cpu, struct perf_event_attr *attr);

/* Whether the counted total has time in the kernel that the samples leave out. */
static inline bool samples_part_of_count(const sampled_event *e)
{
    return e->is_clock && e->member->modes != HWT_BOTH_MODES;
}

#endif
