#ifndef CLI_MEASURE_LINUX_EXIT_PROBE_H
#define CLI_MEASURE_LINUX_EXIT_PROBE_H

#include <stdbool.h>

/*
 * Whether the kernel reports a thread's counts as it exits. Many, 6.1 among them, accept the
 * request and send nothing, and vendors backport the fix, so this forks a child to find out.
 */
bool kernel_reports_exits(void);

#endif
