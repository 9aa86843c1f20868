/* Making samples of the kernel's records, which come from each CPU in an order of their own. */
#ifndef CLI_SAMPLE_LINUX_RECORDS_H
#define CLI_SAMPLE_LINUX_RECORDS_H

#include "sample/linux/unwind.h"

#include <linux/perf_event.h>

/* Start from {.sink, .period}, and .unwinder if stacks are copied. */
typedef struct record_reader {
    sample_sink *sink;
    uint64_t period; /* 0 if each sample gives its own */
    unwinder unwinder;
    bool has_build_ids; /* the kernel can be asked for them: Linux 5.12 and later */
    bool is_garbled;

    struct queued_record *queue;
    size_t queued, capacity;
    uint64_t sequence, latest_time, complete_time;
    hwt_map names_by_thread;
    interner names;
} record_reader;

/* Asks for the records and fields that this reader expects. */
void records_ask_for(const record_reader *r, struct perf_event_attr *attr);

/* A hwt_record_visitor. */
void records_queue(const struct perf_event_header *record, void *reader);

/* Call it after each round of all the rings. Later records may wait for the next, unless final. */
void records_read_queued(record_reader *r, bool is_final);

void records_name_thread(record_reader *r, uint64_t thread, const char *name);
void records_free(record_reader *r);

#endif
