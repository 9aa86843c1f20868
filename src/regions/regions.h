/*
 * The inside of regions. Each thread has a handle and a tree of its own, which it updates with no
 * lock. A node sums the raw words of its snapshots, and they become values only for a report.
 */
#ifndef HWT_REGIONS_REGIONS_H
#define HWT_REGIONS_REGIONS_H

#include "counters/handle.h"
#include "os/descriptor.h"
#include "os/posix.h"
#include "regions/environment.h"
#include "results/merge.h"
#include "results/output.h"

#include <hwtally/regions.h>

#include <pthread.h>

/* Names are kept once for the life of the process, so equal names are equal pointers. */
struct hwtally_region {
    const struct hwtally_region *next;
    const char *text;
    const char *problem; /* why it cannot be a region's name, or NULL */
    uint64_t hash, packed;
};

/* A name of 1 to 8 bytes as one word, which is quicker to compare; otherwise 0. */
static inline uint64_t hwt_pack_name(const char *text)
{
    uint64_t packed = 0;
#pragma GCC unroll 8
    for (unsigned i = 0; i < sizeof packed; i++) {
        if (!text[i])
            return packed;
        packed |= (uint64_t)(unsigned char)text[i] << 8 * i;
    }
    return text[sizeof packed] ? 0 : packed;
}

typedef struct hwt_node {
    const hwtally_region *name;
    struct hwt_node *parent;
    struct hwt_node *successor; /* what began next last time, which is the first guess next time */
    /* Other threads read these for a report. The version is twice the number of calls, and odd
     * while the sums are changing. */
    _Atomic uint64_t version, items;
    _Atomic uint64_t failure; /* a snapshot's failure word, once any read has failed */
    _Atomic bool was_left_open;
    _Atomic bool lost_descriptors; /* the program closed them during a call */
    _Atomic bool was_interleaved;  /* a call began on one stack and ended on another */

    struct hwt_node *namesake; /* the nearest region of this name around it, or NULL */
    uintptr_t begin_position;  /* on the stack, of the latest begin */

    size_t region;   /* in the process's merger */
    size_t position; /* in the thread's nodes */
    uint32_t depth;
    uint64_t first_ns;
    uint64_t words[]; /* the snapshot from the latest begin, and then as many sums */
} hwt_node;

typedef struct hwt_region_thread {
    const _Atomic uint64_t *mark_word;
    uint64_t mark;
    hwt_source_reader *read;
    hwt_source *source;
    _Atomic(hwt_node *) current;
    hwt_node *latest;              /* to begin */
    size_t first_word, word_count; /* of a snapshot: the first that matters, and all */

    struct hwt_region_process *process;
    hwtally_counters *counters; /* NULL if none could be opened, for the reason below */
    hwtally_error no_counters;
    hwt_node *root;
    hwt_node *skipping;     /* the current node inside a region that is past a limit */
    size_t skipped_depth;   /* of such regions */
    size_t inherited_depth; /* regions that were open at a fork, whose ends are no mistake */
    hwt_node **nodes;       /* parents first; changed only under the process's lock */
    size_t node_count;
    hwt_map by_parent_and_name;
    hwt_arena arena;
    uint64_t id;
    char name[64];
    char label[64]; /* for the simulator */
    struct hwt_region_thread *next, **link;
    hwtally_snapshot now, spare;
} hwt_region_thread;

/* What to count and where to report it. It is set once, and a forked child keeps it. */
typedef struct hwt_region_setup {
    const char *events;
    hwtally_options options;
    const char *json_path; /* or NULL */
    const char *collector; /* a folder of `hwtally stat --regions`, or NULL */
    bool reports_at_exit, is_simulated;
    hwtally_error refusal;     /* why the environment's events cannot be used */
    hwt_event_list event_list; /* its arena holds the strings; why_not is from a first trial */
} hwt_region_setup;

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

extern _Atomic int hwt_regions_are_off; /* 0 until the environment has been read, too */
extern HWT_THREAD_LOCAL hwt_region_thread *hwt_own_regions;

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
    return __builtin_expect(
        thread && atomic_load_explicit(thread->mark_word, memory_order_relaxed) == thread->mark, 1);
}

/* marks.c. Adds the stretch from the node's begin to thread->now, and leaves the node. */
void hwt_finish_node(hwt_region_thread *thread, hwt_node *node, uint64_t items);

/* tree.c: what the marks do when their guess is wrong. region is NULL when there is only text. */
void hwt_begin_slowly(const char *text, const hwtally_region *region);
void hwt_end_slowly(hwt_region_thread *thread, const char *text, uint64_t items);
void hwt_end_unattached(const char *text, uint64_t items);
void hwt_check_same_stack(hwt_region_thread *thread, hwt_node *node);
hwt_node *hwt_new_node(hwt_region_thread *thread);
void hwt_close_open_regions(hwt_region_thread *thread, const char *when);

/* thread.c. Gives NULL while regions are off, and inside the library's own work. */
hwt_region_thread *hwt_attach_thread(void);
void hwt_free_thread(hwt_region_thread *thread);
/* splits may be NULL. */
void hwt_node_values(const hwt_region_thread *thread, const uint64_t *sums, hwtally_value *values,
                     hwtally_core_split *splits);

/* Marks made in between, say by an allocator, are ignored. */
hwt_region_thread *hwt_suspend_regions(void);
void hwt_resume_regions(hwt_region_thread *thread);
bool hwt_regions_are_suspended(void);

/* As hwt_os_on_side_stack, with marks suspended. */
int hwt_work_unmarked(int (*work)(void *context), void *context);

/* counters.c. Sets the thread's counters, or why there are none, and how they are read. */
void hwt_open_thread_counters(hwt_region_thread *thread);

/* process.c. Gives NULL while regions are off, or if they have a setup but memory ran out. */
hwt_region_process *hwt_region_process_get(void);
bool hwt_regions_have_setup(void);
bool hwt_stop_late_marks(void);
void hwt_region_warn(hwt_region_process *process, const char *format, ...) HWT_PRINTF(2, 3);

/* collect.c. The first needs the process's lock; the second takes it. */
void hwt_collect_thread(hwt_region_thread *thread, hwt_merger *into, bool is_final);
int hwt_collect_regions(hwt_region_process *process, bool is_final, hwt_results *results,
                        hwtally_error *err);

/* simulated.c. Takes the place of opening counters. */
void hwt_simulate_thread(hwt_region_thread *thread);

/* at_exit.c */
void hwt_choose_output(hwt_region_process *process);
void hwt_report_at_exit(hwt_region_process *process);
void hwt_report_late_marks(hwt_region_process *process);

/* report.c. Prints on out, or if that is NULL on the original standard error. */
int hwt_print_region_report(const hwt_results *results, FILE *out, hwtally_error *err);

/* own_file.c and collector.c: choosing output_path, and saving there. err may not be NULL. */
int hwt_choose_own_file(hwt_region_process *process, hwtally_error *err);
int hwt_save_own_file(hwt_region_process *process, const hwt_results *results, hwtally_error *err);
int hwt_choose_collector_file(hwt_region_process *process, hwtally_error *err);
int hwt_save_collector_file(const hwt_region_process *process, const hwt_results *results,
                            hwtally_error *err);

/* Lets the report at exit replace whatever is at output_path now. Needs the process's lock. */
void hwt_note_own_file(hwt_region_process *process);

/* standard_error.c. The first prepares for a report at exit. The second gives a descriptor that
 * still leads to the original standard error, or -1. */
void hwt_keep_stderr(void);
int hwt_original_stderr(void);
void hwt_complain(const char *format, ...) HWT_PRINTF(1, 2);
void hwt_complain_of(const hwtally_error *err);

#endif
