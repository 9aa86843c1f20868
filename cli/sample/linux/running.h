/* What /proc tells of a running process, and the kernel sends no records of. */
#ifndef CLI_SAMPLE_LINUX_RUNNING_H
#define CLI_SAMPLE_LINUX_RUNNING_H

#include "sample/linux/records.h"

#include <sys/types.h>

/* Notes its mappings of code. */
void running_read_mappings(symboliser *symbols, space *s);

void running_read_name(record_reader *r, pid_t pid, pid_t thread);

command_reader running_read_command;

#endif
