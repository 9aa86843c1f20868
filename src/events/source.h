/*
 * The interface for counting in this thread or process. A handle has one source for each back end
 * that took some of its events, and each source owns a range of the snapshot's 64-bit words.
 */
#ifndef HWT_EVENTS_SOURCE_H
#define HWT_EVENTS_SOURCE_H

#include "events/event.h"

#include <hwtally/events.h>

/* The words that begin every snapshot. */
enum {
    HWT_SNAPSHOT_HANDLE,   /* the handle's id; 0 if the snapshot was never filled */
    HWT_SNAPSHOT_START,    /* the handle's start_number at the read */
    HWT_SNAPSHOT_SEQUENCE, /* rises with each read */
    HWT_SNAPSHOT_FAILURE,  /* an error code, with its errno in the high half */
    HWT_SNAPSHOT_HEADER
};

/* A snapshot of a whole CPU has that CPU's number, plus 1, in the top of its start word. */
#define HWT_SNAPSHOT_CPU_SHIFT 48

/*
 * An internal flag of hwtally_options. On HWTALLY_ERR_LIMIT the caller will retry with
 * HWTALLY_BACKEND_SYSTEM, so a back end should give up early on events that it can count too.
 */
#define HWT_FALLS_BACK_TO_SYSTEM (UINT32_C(1) << 31)

typedef struct hwt_source hwt_source;

/*
 * Fills the source's words. Returns HWTALLY_OK or hwt_snapshot_fail's result. It must not allocate
 * or lock.
 */
typedef int hwt_source_reader(hwt_source *source, hwtally_snapshot *snapshot);

/*
 * check and delta in one, for the usual case in which every value is exact. It returns false in any
 * other, and those two are then called. Only a source that has all the handle's events, and whose
 * check never fails, may offer it.
 */
typedef bool hwt_exact_delta(const hwt_source *source, const hwtally_snapshot *before,
                             const hwtally_snapshot *after, hwtally_value *values);

typedef struct hwt_source_ops {
    /* A failed start undoes itself. start, check and stop may be NULL. */
    int (*start)(hwt_source *source, hwtally_error *err);
    /* Gives HWTALLY_ERR_DISTURBED if the counters are no longer as start left them. */
    int (*check)(hwt_source *source, hwtally_error *err);
    int (*stop)(hwt_source *source, hwtally_error *err);
    /* Sets the values of the source's events. before and after point to the source's words. */
    void (*delta)(const hwt_source *source, const uint64_t *before, const uint64_t *after,
                  hwtally_value *values);
    /* Divides the source's event at index among the kinds of core. May be NULL. */
    void (*split)(const hwt_source *source, const uint64_t *before, const uint64_t *after,
                  size_t index, hwtally_core_split *split);
    /* Frees the source. If forked, this is a child, which must not change the kernel's state. */
    void (*close)(hwt_source *source, bool forked);

    /* NULL except in kpc. read_cpus fills the source's words in one snapshot for each CPU. */
    int (*read_cpus)(hwt_source *source, hwtally_snapshot *snapshots, size_t capacity,
                     size_t *cpu_count, hwtally_error *err);
    struct hwt_apple_handles *(*apple_handles)(hwt_source *source);
} hwt_source_ops;

struct hwt_source {
    hwt_source_reader *read;      /* start may change it */
    hwt_exact_delta *exact_delta; /* or NULL; start may change it */
    size_t offset;                /* of its words in a snapshot; the handle sets it */
    size_t words;
    size_t idle_words; /* how many leading words delta ignores; start may change it */
    const hwt_source_ops *ops;
    uint32_t backend;
};

/*
 * Takes the events that the back end can count and no other has taken. If there are none, *source
 * stays NULL. Fails only if the whole request must. The list outlives the source.
 */
typedef int hwt_source_opener(hwt_event_list *events, const hwtally_options *options,
                              hwt_source **source, hwtally_error *err);

static inline int hwt_snapshot_fail(hwtally_snapshot *snapshot, int code, int system_error)
{
    snapshot->opaque[HWT_SNAPSHOT_FAILURE] = (uint64_t)system_error << 32 | (uint32_t)code;
    return code;
}

/* Marks a count that misses part of the time: partial, or unavailable if the count is 0. */
static inline void hwt_value_cut_short(hwtally_value *value, const char *reason, const char *remedy)
{
    hwt_value_degrade(value, value->count ? HWTALLY_PARTIAL : HWTALLY_UNAVAILABLE, reason, remedy);
}

#endif
