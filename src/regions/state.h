/*
 * The state of regions. Each thread has a handle and a tree of its own, which it updates with no
 * lock. A node sums the raw words of its snapshots, and they become values only for a report.
 */
#ifndef HWT_REGIONS_STATE_H
#define HWT_REGIONS_STATE_H

#include "counters/handle.h"
#include "os/descriptor.h"
#include "os/posix.h"
#include "regions/names.h"
#include "regions/setup.h"
#include "results/merge.h"
#include "results/output.h"

#include <pthread.h>

/*
 * What every call touches comes last, beside the words, to share their cache lines. Other threads
 * read the atomic members for a report.
 */
typedef struct hwt_node {
    size_t region;   /* in the process's merger */
    size_t position; /* in the thread's nodes */
    uint64_t first_ns;
    uint32_t depth;
    _Atomic bool was_left_open;
    _Atomic bool lost_descriptors; /* the program closed them during a call */
    _Atomic bool was_interleaved;  /* a call began on one stack and ended on another */
    _Atomic uint64_t failure;      /* a snapshot's failure word, once any read has failed */
    _Atomic uint64_t items;

    const hwtally_region *name;
    uint64_t packed; /* the name's */
    struct hwt_node *parent;
    struct hwt_node *successor; /* what began next last time, which is the first guess next time */
    struct hwt_node *namesake;  /* the nearest region of this name around it, or NULL */
    uintptr_t begin_position;   /* on the stack, of the latest begin */
    _Atomic uint64_t version;   /* twice the number of calls, and odd while the sums are changing */
    uint64_t
        words[]; /* the snapshot from the latest begin; then a sum for each word that matters */
} hwt_node;

typedef struct hwt_region_thread {
    _Atomic(hwt_node *) current; /* first, since an atomic load on arm64 takes no offset */
    const _Atomic uint64_t *mark_word;
    uint64_t mark;
    hwt_source_reader *read;
    hwt_source *source;
    hwt_node *latest;              /* to begin */
    size_t first_word, word_count; /* of a snapshot: the first that matters, and all */
    ptrdiff_t first_from_end;      /* first_word - word_count */
    const uint64_t *end_of_now;    /* &now.opaque[word_count] */

    struct hwt_region_process *process;
    hwtally_counters *counters; /* NULL if none could be opened, for the reason below */
    hwtally_error no_counters;
    hwt_node *root;
    hwt_node *skipping;     /* the current node inside a region that is past a limit */
    size_t skipped_depth;   /* of such regions */
    size_t inherited_depth; /* regions that were open at a fork, whose ends are no mistake */
    hwt_node **nodes;       /* parents first; changed only under the process's lock */
    size_t node_count;
    hwt_map by_parent_and_name; /* to the address of a node */
    hwt_arena arena;
    uint64_t id;
    char name[64];
    char label[64]; /* for Callgrind */
    struct hwt_region_thread *next, **link;
    hwtally_snapshot now, spare;
} hwt_region_thread;

/* The state of own_file.c. */
typedef struct hwt_own_file {
    char wanted[HWT_PATH_SIZE];
    bool is_shared_name; /* false for a descriptor or /dev/null, which all may use */
    unsigned serial;     /* 0 for the wanted name itself */
    hwt_os_file claim;   /* the folder, with a lock that stands for the name */
    hwt_os_file stream;  /* the descriptor that the name leads to, if any */
    uint64_t written_at; /* of the file that this one is to replace */
} hwt_own_file;

typedef struct hwt_region_process {
    uint64_t mark;
    const hwt_region_setup *setup;
    const struct hwt_region_process *forked_from; /* or NULL */
    pthread_mutex_t opening;                      /* held while a thread opens perf events */
    pthread_mutex_t lock;                         /* for everything below */
    hwt_merger regions; /* every region in order, with the counts of the threads that have gone */
    hwt_measurement blank; /* the events, with their native names and the cost of an empty region */
    bool is_calibrated;
    hwt_region_thread *threads;
    char output_path[HWT_PATH_SIZE]; /* or empty */
    hwt_own_file own_file;
    hwt_results exit_report; /* kept, since a later mark amends it */
} hwt_region_process;

/* The sums of the words from first_word on. */
static inline _Atomic uint64_t *hwt_node_sums(const hwt_region_thread *thread, hwt_node *node)
{
    return (_Atomic uint64_t *)&node->words[thread->word_count];
}

static inline hwt_node *hwt_current_node(const hwt_region_thread *thread)
{
    return atomic_load_explicit(&thread->current, memory_order_relaxed);
}

/* The same, but past any regions that are being skipped. */
static inline hwt_node *hwt_innermost_node(const hwt_region_thread *thread)
{
    hwt_node *node = hwt_current_node(thread);
    return node == thread->skipping ? node->successor : node;
}

/* In a forked child the thread's pages and counters are its parent's. */
static inline bool hwt_is_usable(const hwt_region_thread *thread)
{
    if (__builtin_expect(!thread, 0))
        return false;
    uint64_t mark = thread->mark; /* before the atomic load, so that it pairs with mark_word */
    return __builtin_expect(atomic_load_explicit(thread->mark_word, memory_order_relaxed) == mark,
                            1);
}

/* Adds a warning to the process's report. It takes the process's lock. */
void hwt_region_warn(hwt_region_process *process, const char *format, ...) HWT_PRINTF(2, 3);

void hwt_free_thread(hwt_region_thread *thread);
void hwt_free_process(hwt_region_process *process); /* with its threads */

#endif
