/*
 * The interface for counting in this thread or process. A handle has one source for each back end
 * that took some of its events, and each source owns a stretch of the snapshot.
 */
#ifndef HWT_EVENTS_SOURCE_H
#define HWT_EVENTS_SOURCE_H

#include "events/event.h"

#include <hwtally/events.h>

/* The words that begin every snapshot. */
enum {
    HWT_SNAPSHOT_HANDLE,   /* 0 if the snapshot was never filled */
    HWT_SNAPSHOT_START,    /* which start of the handle */
    HWT_SNAPSHOT_SEQUENCE, /* rises with each read */
    HWT_SNAPSHOT_FAILURE,  /* an error code, with its errno in the high half */
    HWT_SNAPSHOT_HEADER
};

/* A snapshot of a whole CPU has that CPU's number, plus 1, in the top of its start word. */
#define HWT_SNAPSHOT_CPU_SHIFT 48

/* A flag of hwtally_options for the library's own use: on HWTALLY_ERR_LIMIT the caller will count
 * with HWTALLY_BACKEND_SYSTEM, so a back end should give up early on events that it has too. */
#define HWT_FALLS_BACK_TO_SYSTEM (UINT32_C(1) << 31)

typedef struct hwt_source hwt_source;

/* Returns HWTALLY_OK or hwt_snapshot_fail's result. It may not allocate or lock. */
typedef int hwt_source_reader(hwt_source *source, hwtally_snapshot *snapshot);

typedef struct hwt_source_ops {
    /* A failed start undoes itself. start, check and stop may be NULL. */
    int (*start)(hwt_source *source, hwtally_error *err);
    /* Gives HWTALLY_ERR_DISTURBED if the counters are no longer as start left them. */
    int (*check)(hwt_source *source, hwtally_error *err);
    int (*stop)(hwt_source *source, hwtally_error *err);
    /* Sets the values of the source's own events, from its stretch of two snapshots. */
    void (*delta)(const hwt_source *source, const uint64_t *before, const uint64_t *after,
                  hwtally_value *values);
    /* Divides one of its own events among the kinds of core. It may be NULL. */
    void (*split)(const hwt_source *source, const uint64_t *before, const uint64_t *after,
                  size_t index, hwtally_core_split *split);
    /* Frees the source. In a forked child it must leave the kernel's state alone. */
    void (*close)(hwt_source *source, bool forked);

    /* kpc only. read_cpus fills the source's stretch of one snapshot for each CPU. */
    int (*read_cpus)(hwt_source *source, hwtally_snapshot *snapshots, size_t capacity,
                     size_t *cpu_count, hwtally_error *err);
    struct hwt_apple_handles *(*apple_handles)(hwt_source *source);
} hwt_source_ops;

struct hwt_source {
    hwt_source_reader *read; /* start may change it */
    size_t offset;           /* of its stretch, in words; the handle sets it */
    size_t words;
    size_t idle_words; /* at the start of those, which delta never looks at; start may change it */
    const hwt_source_ops *ops;
    uint32_t backend;
};

/* Takes what it can of the events that are still free. Leaves *source NULL if that is nothing, and
 * fails only if the whole request must. The list outlives the source. */
typedef int hwt_source_opener(hwt_event_list *events, const hwtally_options *options,
                              hwt_source **source, hwtally_error *err);

static inline int hwt_snapshot_fail(hwtally_snapshot *snapshot, int code, int system_error)
{
    snapshot->opaque[HWT_SNAPSHOT_FAILURE] = (uint64_t)system_error << 32 | (uint32_t)code;
    return code;
}

/* For a count that misses a stretch: it is a lower bound, and unavailable if that says nothing. */
static inline void hwt_value_cut_short(hwtally_value *value, const char *reason, const char *remedy)
{
    hwt_value_degrade(value, value->count ? HWTALLY_PARTIAL : HWTALLY_UNAVAILABLE, reason, remedy);
}

#endif
