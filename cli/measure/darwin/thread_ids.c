#include "measure/darwin/thread_ids.h"

#include "os/darwin.h"

#include <stdlib.h>

enum { LIST_THREAD_IDS = 28, MOST_THREADS = 1 << 15 };

uint64_t *list_thread_ids(pid_t pid, size_t *count)
{
    size_t size = MOST_THREADS * sizeof(uint64_t);
    uint64_t *ids = malloc(size);
    bool is_listed = ids && hwt_os_process_info(pid, LIST_THREAD_IDS, 0, ids, &size) == 0;
    *count = is_listed ? size / sizeof *ids : 0;
    return ids;
}
