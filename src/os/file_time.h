/* Telling when a file was written. */
#ifndef HWT_OS_FILE_TIME_H
#define HWT_OS_FILE_TIME_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* In nanoseconds since 1970; 0 unless the path leads to a regular file with something in it. */
uint64_t hwt_os_written_at(const char *path);

/* In nanoseconds since 1970; 0 if it is not known. */
uint64_t hwt_os_process_start(pid_t pid);

/* Whether such a time is certainly before this process started. */
bool hwt_os_predates_process(uint64_t written_at);

#endif
