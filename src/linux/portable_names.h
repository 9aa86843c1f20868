/* The native events behind each portable name on Linux. */
#ifndef HWT_LINUX_PORTABLE_NAMES_H
#define HWT_LINUX_PORTABLE_NAMES_H

#include "events/portable.h"

/* Each core PMU uses the first of these names that it has. */
typedef struct hwt_linux_names {
    const char *sysfs[3];  /* Arm's, Intel's and Apple's published names */
    const char *vendor[5]; /* libpfm4's */
    const char *generic;   /* the kernel's */
} hwt_linux_names;

const hwt_linux_names *hwt_linux_names_of(hwt_portable_id id);

#endif
