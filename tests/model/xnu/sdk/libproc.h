/* Stands for Darwin's <libproc.h>, and what it brings in from <sys/resource.h>. */
#ifndef XNU_SDK_LIBPROC_H
#define XNU_SDK_LIBPROC_H

#include <stdint.h>
#include <sys/resource.h>
#include <sys/types.h>

#define RUSAGE_INFO_V4 4
#define RUSAGE_INFO_V5 5
#define RUSAGE_INFO_V6 6

typedef void *rusage_info_t;

/* Despite its type, `buffer` is the structure itself. Returns 0 or -1. */
int proc_pid_rusage(int pid, int flavor, rusage_info_t *buffer);

/* These two return the number of bytes written, and 0 on failure. */
int proc_pidinfo(int pid, int flavor, uint64_t arg, void *buffer, int size);
int proc_name(int pid, void *buffer, uint32_t size);

/* Returns how many pids it wrote. Orphans are children of pid 1. */
int proc_listchildpids(pid_t parent, void *buffer, int size);

#endif
