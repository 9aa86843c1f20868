/* Asking XNU which threads a process has. */
#ifndef CLI_MEASURE_DARWIN_THREAD_IDS_H
#define CLI_MEASURE_DARWIN_THREAD_IDS_H

#include <stdint.h>
#include <sys/types.h>

/* Returns an array to be freed, or NULL if memory ran out. *count is 0 if the kernel does not say.
 */
uint64_t *list_thread_ids(pid_t pid, size_t *count);

#endif
