/* Finding the very file that a process mapped. Any other would give wrong names. */
#ifndef CLI_SYMBOLS_LINUX_MAPPED_FILE_H
#define CLI_SYMBOLS_LINUX_MAPPED_FILE_H

#include "symbols/symboliser.h"

typedef struct mapped_file {
    int fd;           /* or -1 */
    int folder_fd;    /* of a file in a container, where its debug file may be too; or -1 */
    int error;        /* why it was not found: an errno, or ESTALE if another file has its path */
    build_id id;      /* if the kernel gave one, this identifies the file */
    uint64_t version; /* otherwise this does: a hash of its inode, size and time of change */
} mapped_file;

/* Copies the mapping's path, without the kernel's mark on a file that has been removed. */
void mapped_path(char *path, size_t size, const code_mapping *code);

mapped_file mapped_file_open(uint64_t pid, const code_mapping *code);
void mapped_file_close(mapped_file *file);

/* Closes the file if descriptors are scarce and its path still leads to it. */
void mapped_file_release(mapped_file *file, const char *path);

/* Opens a file that was released, and checks that nothing has been written over it. */
bool mapped_file_reopen(mapped_file *file, const char *path);

uint64_t hash_build_id(const build_id *id);

#endif
