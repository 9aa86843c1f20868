/* Reading the records that the kernel writes into an event's ring buffer. */
#ifndef CLI_MEASURE_LINUX_RING_H
#define CLI_MEASURE_LINUX_RING_H

#include "os/linux.h"

#include <hwtally/error.h>

/* A zeroed one is not mapped. */
typedef struct hwt_ring {
    struct perf_event_mmap_page *control;
    const unsigned char *data;
    size_t size; /* of the data: a power of two */
} hwt_ring;

/* Settles for less than wanted_size where locked memory is short. */
int hwt_ring_map(hwt_ring *ring, int fd, size_t wanted_size, hwtally_error *err);
void hwt_ring_unmap(hwt_ring *ring);

/* The record is whole, aligned, and valid during the call. */
typedef void hwt_record_visitor(const struct perf_event_header *record, void *context);

/* Visits every record so far, and gives their room back. Returns false if the ring was garbled. */
bool hwt_ring_drain(hwt_ring *ring, hwt_record_visitor *visit, void *context);

#endif
