/* What Linux knows about the real processes and threads. */
#ifndef XNU_PROCFS_H
#define XNU_PROCFS_H

#include "../kernel/machine.h"

enum host_state { HOST_UNKNOWN, HOST_GONE, HOST_ALIVE, HOST_ZOMBIE };

struct host_process {
    enum host_state state; /* the rest is valid for HOST_ALIVE and HOST_ZOMBIE */
    int parent;
    uint64_t start_time;
    bool ignores_children, is_stopped;
    char name[16];
};

struct host_process procfs_process(int pid);

/* A thread's time on a CPU, or 0 if it has gone. */
uint64_t procfs_cpu_ns(int pid, int thread);

/* How often the calling thread has given up its CPU to wait. */
long procfs_blocks(void);

/* The inode of the program at `path`, or 0 with errno set if exec would fail on it. */
uint64_t procfs_program(const char *path);

#endif
