/* The events that the kernel names itself, under perf's spellings. */
#ifndef HWT_LINUX_GENERIC_H
#define HWT_LINUX_GENERIC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct hwt_generic_event {
    char name[40];
    uint32_t type; /* PERF_TYPE_HARDWARE, _HW_CACHE or _SOFTWARE */
    uint64_t config;
} hwt_generic_event;

/* Sets *event to the one at index. Returns false if index is past the last. */
bool hwt_generic_at(size_t index, hwt_generic_event *event);
bool hwt_generic_find(const char *name, hwt_generic_event *event);

#endif
