/* Finding the cgroup of -G. */
#ifndef CLI_MEASURE_LINUX_CGROUP_H
#define CLI_MEASURE_LINUX_CGROUP_H

#include <hwtally/error.h>

/*
 * Opens the cgroup's folder. name is its path from the top of the hierarchy that perf_event uses,
 * or the folder's own path.
 */
int cgroup_open(const char *name, int *fd, hwtally_error *err);

#endif
