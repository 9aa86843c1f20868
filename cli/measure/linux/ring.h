/* Reading the records that the kernel writes into an event's ring buffer. */
#ifndef CLI_MEASURE_LINUX_RING_H
#define CLI_MEASURE_LINUX_RING_H

#include "os/linux.h"

#include <hwtally/error.h>

/* A zeroed ring_buffer is not mapped. */
typedef struct ring_buffer {
    struct perf_event_mmap_page *control;
    const unsigned char *data;
    size_t size; /* of the data: a power of two */
} ring_buffer;

/* Maps fd's ring, smaller than wanted_size if the limit on locked memory requires it. */
int ring_map(ring_buffer *ring, int fd, size_t wanted_size, hwtally_error *err);
void ring_unmap(ring_buffer *ring);

/* The record is whole, aligned, and valid during the call. */
typedef void record_visitor(const struct perf_event_header *record, void *context);

/* Visits every record so far, and frees their space. Returns false if the ring was corrupt. */
bool ring_drain(ring_buffer *ring, record_visitor *visit, void *context);

#endif
