/* What /proc tells of a running process, and the kernel sends no records of. */
#ifndef CLI_SAMPLE_LINUX_RUNNING_H
#define CLI_SAMPLE_LINUX_RUNNING_H

#include "sample/linux/records.h"

#include <sys/types.h>

/* Notes its mappings of code. */
void running_read_mappings(symboliser *symbols, space *s);

/* Notes a thread's name and, if waits are kept and it is blocked, that its wait begins now. */
void running_read_thread(record_reader *r, pid_t pid, pid_t id);

/*
 * Queues the stack of each thread that may be blocked with none. Returns false if the kernel does
 * not let us read them.
 */
bool running_look_at_waits(record_reader *r);

command_reader running_read_command;

#endif
