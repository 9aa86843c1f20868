/* The few x86 events that hwtally needs, and that the kernel does not name and libpfm4 may not. */
#ifndef HWT_LINUX_X86_NAMES_H
#define HWT_LINUX_X86_NAMES_H

#include "linux/pmu.h"

typedef struct hwt_x86_name {
    const char *design; /* of the core: Intel's caps/pmu_name, or "zen4" */
    const char *name;   /* a portable name, or perf's */
    const char *terms;
    const char *description; /* NULL for a portable name */
} hwt_x86_name;

/*
 * Returns the entry following after, which is NULL at first, that this core PMU can count; or NULL.
 * If name is not NULL, only entries of that name match.
 */
const hwt_x86_name *hwt_x86_next_name(const hwt_pmu *pmu, const char *name,
                                      const hwt_x86_name *after);

#endif
