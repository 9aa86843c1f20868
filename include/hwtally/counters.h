/*
 * Counting events in the calling thread or process.
 *
 *     hwtally_error err;
 *     hwtally_counters *counters;
 *     if (hwtally_open(&counters, "cycles,instructions", NULL, &err) ||
 *         hwtally_start(counters, &err))
 *         return fprintf(stderr, "%s; %s\n", err.cause, err.remedy);
 *
 *     hwtally_snapshot before, after;
 *     hwtally_read(counters, &before);
 *     work();
 *     hwtally_read(counters, &after);
 *
 *     hwtally_value values[2];
 *     hwtally_delta(counters, &before, &after, values, 2, &err);
 *     hwtally_close(counters);
 *
 * Threads. A thread-scope handle belongs to the thread that opened it. Any thread may describe or
 * close it; start, read, delta, totals and stop give HWTALLY_ERR_WRONG_THREAD to the others. A
 * process-scope handle may be read by many threads at once, but not while one starts or stops it.
 *
 * macOS keeps faults and context switches only for a process. A thread's are exact until the
 * program makes a second thread, and then HWTALLY_ESTIMATED, because they include the other
 * threads'.
 *
 * The host program. On x86-64 and arm64, each call from open to close needs at most 4 KiB of the
 * caller's stack. On Linux, if the program closes the handle's descriptors, reads give
 * HWTALLY_ERR_DISTURBED until it is stopped and started; and once prctl has switched its events off
 * or on, values are partial or unavailable.
 *
 * Simulation. Under `hwtally stat --simulate`, HWTALLY_BACKEND_AUTO gives instructions, branches
 * and cache misses the status HWTALLY_SIMULATED, on any Linux machine. Cycles are unavailable.
 * Times and faults are HWTALLY_ESTIMATED, because they include the simulator's own.
 *
 * Forks. In a forked child a handle gives HWTALLY_ERR_FORKED. Close it there and open a new one;
 * the parent's counting is untouched.
 */
#ifndef HWTALLY_COUNTERS_H
#define HWTALLY_COUNTERS_H

#include <hwtally/error.h>

#define HWTALLY_MAX_EVENTS 64

typedef struct hwtally_counters hwtally_counters;

/* Where hardware counts come from. */
enum {
    HWTALLY_BACKEND_AUTO = 0,       /* the least invasive one that serves the events */
    HWTALLY_BACKEND_PERF_EVENT = 1, /* Linux */
    HWTALLY_BACKEND_KPC = 2,        /* macOS: any event; needs root and holds the counters */
    HWTALLY_BACKEND_RECOUNT = 3,    /* macOS: cycles, instructions, times and energy; no root */
    HWTALLY_BACKEND_SYSTEM = 4,     /* clocks and getrusage alone */
    HWTALLY_BACKEND_SIMULATOR = 5   /* Linux, in a program that hwtally runs with --simulate */
};

enum {
    HWTALLY_SCOPE_THREAD = 0, /* the thread that opens the handle */
    HWTALLY_SCOPE_PROCESS = 1 /* all its threads, present and future; not its children */
};

/* Flags. */
enum {
    /* An event that cannot be counted here comes back HWTALLY_UNAVAILABLE instead of failing the
     * call. A misspelt name is still an error, and so is a list in which nothing can be counted. */
    HWTALLY_ALLOW_MISSING = 1,
    /* Linux: events that do not fit the counters take turns and come back HWTALLY_ESTIMATED.
     * macOS cannot do this, and still gives HWTALLY_ERR_TOO_MANY. */
    HWTALLY_ALLOW_MULTIPLEX = 2
};

/* How hardware counters are read. */
enum {
    HWTALLY_READ_AUTO = 0,    /* directly where that is allowed and faster, by a timing at start */
    HWTALLY_READ_SYSCALL = 1, /* through the kernel */
    HWTALLY_READ_DIRECT = 2   /* Linux: rdpmc or mrs wherever allowed, even if slower */
};

/* Start from HWTALLY_OPTIONS_INIT. Zero is the default of every member. */
typedef struct hwtally_options {
    size_t size;                /* sizeof(hwtally_options), which lets the struct grow */
    uint32_t backend;           /* HWTALLY_BACKEND_* */
    uint32_t scope;             /* HWTALLY_SCOPE_* */
    uint32_t flags;             /* HWTALLY_ALLOW_* */
    uint32_t read_method;       /* HWTALLY_READ_* */
    const char *kperf_path;     /* macOS: load kperf.framework from here */
    const char *kperfdata_path; /* macOS: load kperfdata.framework from here, if it is needed */
    const char *database_path;  /* macOS: read the event database from this plist */
} hwtally_options;

/* clang-format off */
#define HWTALLY_OPTIONS_INIT {sizeof(hwtally_options), 0, 0, 0, 0, NULL, NULL, NULL}
/* clang-format on */

/* The counters at one moment. It is opaque, may live on the stack and may be copied. */
typedef struct hwtally_snapshot {
    uint64_t opaque[448];
} hwtally_snapshot;

/* How a value was obtained. */
enum {
    HWTALLY_UNAVAILABLE = 0, /* not measured: the count means nothing */
    HWTALLY_EXACT = 1,       /* counted throughout */
    HWTALLY_ESTIMATED = 2,   /* scaled up from part of the time, or uncertain as its reason says */
    HWTALLY_SIMULATED = 3,   /* counted by a simulator */
    HWTALLY_PARTIAL = 4      /* a lower bound */
};

/* Processor modes. */
enum { HWTALLY_MODE_USER = 1, HWTALLY_MODE_KERNEL = 2 };

typedef struct hwtally_value {
    uint64_t count;
    uint64_t efficiency_count; /* the part of count from efficiency cores, if has_core_split */
    double coverage;           /* the share of the time in which the event was counted, 0 to 1 */
    uint32_t status;           /* check this before using count */
    uint16_t modes;            /* the HWTALLY_MODE_* bits that count covers */
    uint16_t has_core_split; /* 1 if efficiency cores were told apart; see hwtally_delta_by_core */
    const char *reason;      /* why the status is not exact, else NULL; valid until close */
    const char *remedy;      /* what would make it exact, else NULL; valid until close */
} hwtally_value;

/*
 * Opens a stopped handle for a comma-separated list of up to HWTALLY_MAX_EVENTS events, such as
 * "cycles:u,{branches,branch-misses},page-faults". Letter case does not matter. A bare name counts
 * the modes that the system permits; :u, :k and :uk are strict. Events in braces are counted at the
 * same time even when others take turns.
 *
 * options may be NULL. On failure *counters is NULL.
 */
HWTALLY_API int hwtally_open(hwtally_counters **counters, const char *events,
                             const hwtally_options *options, hwtally_error *err);

/*
 * Starts counting; a running handle is left as it is. A failed start leaves the handle stopped and
 * the machine as it was. With kpc this is when the counters are taken, so HWTALLY_ERR_BUSY,
 * HWTALLY_ERR_CONFLICT and HWTALLY_ERR_REFUSED come from here.
 */
HWTALLY_API int hwtally_start(hwtally_counters *counters, hwtally_error *err);

/*
 * Takes a snapshot of a running handle, with no allocation and no lock. A failure is also kept in
 * the snapshot and explained by hwtally_delta, so the result need not be checked here.
 */
HWTALLY_API int hwtally_read(hwtally_counters *counters, hwtally_snapshot *snapshot);

/*
 * Gives what happened between two snapshots, one value for each event in the order requested.
 * capacity is the length of values, and at least the number of events. The snapshots must come from
 * one start of this handle, which may have been stopped since. On failure every value is
 * HWTALLY_UNAVAILABLE.
 *
 * It may ask the kernel whether the counters were left alone. On Linux that takes no system call
 * after direct reads. After other reads, the first delta makes two for each thread that is counted,
 * which it can often spare for one thread's hardware events.
 */
HWTALLY_API int hwtally_delta(hwtally_counters *counters, const hwtally_snapshot *before,
                              const hwtally_snapshot *after, hwtally_value *values, size_t capacity,
                              hwtally_error *err);

/* Like hwtally_delta, from the latest hwtally_start to a snapshot taken since. */
HWTALLY_API int hwtally_totals(hwtally_counters *counters, const hwtally_snapshot *snapshot,
                               hwtally_value *values, size_t capacity, hwtally_error *err);

/*
 * Stops counting and puts back what start changed; a stopped handle is left as it is. Every step is
 * tried and the handle ends up stopped, even when a failure is returned.
 */
HWTALLY_API int hwtally_stop(hwtally_counters *counters, hwtally_error *err);

/* Stops the handle if it is running, and frees it. Accepts NULL. */
HWTALLY_API void hwtally_close(hwtally_counters *counters);

/*
 * Puts back the machine-wide state that this process changed. macOS keeps that state after a crash,
 * so call this from your handlers of fatal signals: it is async-signal-safe. exit() needs no call.
 * Handles that were running give HWTALLY_ERR_DISTURBED until they are stopped and started again.
 * Linux has nothing to put back.
 */
HWTALLY_API void hwtally_restore(void);

/* How one requested event is counted, or why not. The strings are valid until hwtally_close. */
typedef struct hwtally_event_info {
    size_t size;          /* set this to sizeof(hwtally_event_info) */
    const char *name;     /* as requested */
    const char *native;   /* the event that is really counted, or NULL if none is */
    const char *unit;     /* "count", "ns", "bytes" or "nJ" */
    const char *reason;   /* why it is not counted, or NULL if it is */
    const char *remedy;   /* what would get it counted, or NULL if it is */
    int32_t error;        /* the code behind reason, or HWTALLY_OK */
    int32_t counter;      /* its hardware counter, fixed ones first; -1 if the kernel chooses */
    uint32_t backend;     /* the HWTALLY_BACKEND_* that counts it; 0 if none does */
    uint32_t modes;       /* HWTALLY_MODE_* bits */
    uint32_t read_method; /* HWTALLY_READ_SYSCALL or _DIRECT; settled by the first start */
    uint32_t reserved;
} hwtally_event_info;

/* Fills *info for the event at index, in the order requested. Set info->size first. */
HWTALLY_API int hwtally_describe(const hwtally_counters *counters, size_t index,
                                 hwtally_event_info *info, hwtally_error *err);

/* The number of events requested. */
HWTALLY_API size_t hwtally_event_count(const hwtally_counters *counters);

/* The index of the first event requested under this name, in any letter case, or -1. */
HWTALLY_API int hwtally_event_index(const hwtally_counters *counters, const char *name);

/* The handle's main HWTALLY_BACKEND_*: the one for its hardware events, if it has any. */
HWTALLY_API uint32_t hwtally_backend(const hwtally_counters *counters);

/* 1 between start and stop, else 0. */
HWTALLY_API int hwtally_is_running(const hwtally_counters *counters);

/* Names for display, such as "exact" and "perf_event". Never NULL. */
HWTALLY_API const char *hwtally_status_name(uint32_t status);
HWTALLY_API const char *hwtally_backend_name(uint32_t backend);

#endif
