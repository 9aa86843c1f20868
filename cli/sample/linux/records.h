/* Making samples of the kernel's records, which come from each CPU in an order of their own. */
#ifndef CLI_SAMPLE_LINUX_RECORDS_H
#define CLI_SAMPLE_LINUX_RECORDS_H

#include "sample/linux/thread_ends.h"
#include "sample/linux/unwind.h"
#include "sample/linux/waits.h"

#include <linux/perf_event.h>

/* What one kind of sample holds, and what has been seen of it. Its index is the sink's event. */
typedef struct sample_source {
    uint64_t period;        /* 0 if each sample gives its own */
    uint32_t copy_size;     /* of the user's stack, in bytes; 0 to follow frame pointers */
    bool has_kernel_stack;  /* otherwise the kernel's part is left out */
    uint64_t inexact_count; /* of samples whose address may be of a later instruction */
    thread_ends ends;
} sample_source;

/*
 * Start from {.sink, .sources, .source_count}. For copied stacks set .rules; for wall time, .waits.
 * A source after the sink's events gives the stacks of threads that leave the CPU.
 */
typedef struct record_reader {
    sample_sink *sink;
    sample_source *sources;
    size_t source_count;
    hwt_map source_by_id; /* of the kernel's events; needed only with several sources */
    frame_rules rules;
    wait_log waits;
    bool has_build_ids; /* the kernel can be asked for them: Linux 5.12 and later */

    uint64_t lost, throttled; /* of all the sources together */
    bool is_garbled;

    struct queued_record *queue;
    size_t queued, capacity;
    uint64_t sequence, latest_time, complete_time;
    hwt_map names_by_thread;
    interner names;
} record_reader;

/* Asks for the records and fields that this reader expects of a source. */
void records_ask_for(const record_reader *r, size_t source, struct perf_event_attr *attr);

/* These are record_visitors. The second is for the stacks of waits, whose loss costs no time. */
void records_queue(const struct perf_event_header *record, void *reader);
void records_queue_samples(const struct perf_event_header *record, void *reader);

/* Queues a copy of a blocked thread's stack, which was read from begun_ns until now. */
void records_queue_look(record_reader *r, thread_info thread, uint64_t begun_ns,
                        const stack_copy *copy);

/* Call it after each round of all the rings. Later records may wait for the next, unless final. */
void records_read_queued(record_reader *r, bool is_final);

/* Returns the reader's copy of the name. */
const char *records_name_thread(record_reader *r, uint64_t thread, const char *name);
void records_free(record_reader *r);

#endif
