/* Copying one file of a working tree, with the invoker's rights. */
#ifndef CLI_MEASURE_COMPARE_GIT_FILE_COPY_H
#define CLI_MEASURE_COMPARE_GIT_FILE_COPY_H

#include <stdbool.h>
#include <sys/stat.h>

/* As lstat gives it; 0 if there is no such file. */
mode_t mode_of_file(const char *path);

/*
 * Copies from/name to to/name, and makes the folders above it. A file keeps its mode and time, a
 * link stays a link, and a folder is left empty. What is missing, special, copied already or
 * beyond a link is skipped. With is_backdated, the time is moved ten years back.
 *
 * Returns 0 or an errno.
 */
int copy_file(const char *from, const char *to, const char *name, bool is_backdated);

#endif
