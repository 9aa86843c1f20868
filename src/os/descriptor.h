/*
 * Descriptors that the library keeps inside another program. That program may close them, reuse
 * their numbers, or need every number that it can get.
 */
#ifndef HWT_OS_DESCRIPTOR_H
#define HWT_OS_DESCRIPTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* How much the library may take of the numbers that the program has yet to use, as a divisor. */
typedef enum hwt_os_share { HWT_SHARE_HALF = 2, HWT_SHARE_EIGHTH = 8 } hwt_os_share;

/*
 * Moves a descriptor that was just opened to a high number, which the program's own are slow to
 * reach. It closes fd, and returns a close-on-exec descriptor, or -EMFILE if the share is used up.
 */
int hwt_os_move_high(int fd, hwt_os_share share);

/* A descriptor and the file that it led to. A zeroed one is closed. */
typedef struct hwt_os_file {
    bool is_open;
    int fd;
    dev_t device;
    ino_t inode;
} hwt_os_file;

/* Notes the file behind a descriptor. The result is closed if fd is. */
hwt_os_file hwt_os_file_of(int fd);

/* The same for a descriptor that was just opened, or -1, after moving it to a high number. */
hwt_os_file hwt_os_file_keep(int fd);

/* Whether the descriptor still leads to that file. */
bool hwt_os_file_is_intact(const hwt_os_file *file);

/* Closes the descriptor only if it is intact. */
void hwt_os_file_close(hwt_os_file *file);

/* Writes everything, with SIGPIPE and SIGXFSZ held. Returns 0 or an errno. */
int hwt_os_write_all(int fd, const char *bytes, size_t size);

#endif
