/* An event's descriptor, which is checked against the event's id wherever that costs no read. */
#ifndef HWT_LINUX_DESCRIPTOR_H
#define HWT_LINUX_DESCRIPTOR_H

#include "linux/plan.h"
#include "os/linux.h"

#include <errno.h>

typedef struct hwt_perf_fd {
    int number; /* or -1 */
    uint64_t id;
} hwt_perf_fd;

/* Takes over what an open returned, which may be a negative errno. With a share, the descriptor
 * moves to a high number. Returns 0, or an errno and leaves nothing open. */
int hwt_perf_fd_adopt(hwt_perf_fd *fd, int opened, hwt_os_share share);

/* False if there is no descriptor, or the program has closed it or put another in its place. */
bool hwt_perf_fd_is_intact(const hwt_perf_fd *fd);

/* Closes the descriptor only if it is intact. */
void hwt_perf_fd_close(hwt_perf_fd *fd);

/* The words that read() gives for a group: three, and then a count and an id for each member. */
#define HWT_PERF_READ_WORDS(count) (HWT_WORD_COUNTS + 2 * (count))

/* The same after a read() that returned length. Bytes from a file of the program's are put back. */
bool hwt_perf_fd_was_intact(const hwt_perf_fd *fd, ssize_t length);

/*
 * Reads one kernel group of count members into words, without the ids. scratch has room for
 * HWT_PERF_READ_WORDS(count), and may be words itself. Returns 0 or an errno: EBUSY if a pinned
 * group was forced off the counters, and EBADF if a descriptor is no longer intact.
 *
 * It is inline because a return just after a system call is often mispredicted.
 */
static inline int hwt_perf_read_group(const hwt_perf_fd *leader, size_t count, uint64_t *scratch,
                                      uint64_t *words)
{
    size_t size = HWT_PERF_READ_WORDS(count) * sizeof *words;
    ssize_t length = hwt_os_perf_read(leader->number, scratch, size);
    if (__builtin_expect(length != (ssize_t)size || scratch[HWT_WORD_COUNTS + 1] != leader->id,
                         0)) {
        /* An intact leader gives a short reading once a member has been closed. */
        if (!hwt_perf_fd_was_intact(leader, length) || length > 0)
            return EBADF;
        int error = (int)-length;
        return error ? error : EBUSY;
    }
    for (size_t i = 0; i < HWT_WORD_COUNTS; i++)
        words[i] = scratch[i];
    for (size_t i = 0; i < count; i++)
        words[HWT_WORD_COUNTS + i] = scratch[HWT_WORD_COUNTS + 2 * i];
    return 0;
}

#endif
