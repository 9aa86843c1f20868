/* The calls behind a perf event's ring buffer. A failure is returned as a negative errno. */
#ifndef CLI_MEASURE_LINUX_RING_MAPPING_H
#define CLI_MEASURE_LINUX_RING_MAPPING_H

#include <stddef.h>

size_t hwt_os_page_size(void);

/* Maps the event's first page and its ring, size bytes in all, for reading and acknowledging. */
int hwt_os_ring_map(int fd, size_t size, void **mapping);
void hwt_os_ring_unmap(void *mapping, size_t size);

/* Sends the records of the event fd to the ring of ring_fd. */
int hwt_os_ring_share(int fd, int ring_fd);

#endif
