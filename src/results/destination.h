/* Where an output's path leads: through links, to a file or to a descriptor. */
#ifndef HWT_RESULTS_DESTINATION_H
#define HWT_RESULTS_DESTINATION_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

enum { HWT_PATH_SIZE = 4096 };

/* The length of a path up to and including its last slash. */
size_t hwt_folder_length(const char *path);
int hwt_stat_folder_of(const char *path, struct stat *folder);

/* Puts the current folder before a relative path, if that fits. "-" and "" stay as they are. */
void hwt_make_absolute(char path[HWT_PATH_SIZE]);

/* For a path such as /dev/fd/3, whose file must not be swapped for another. Others give -1. */
int hwt_descriptor_named(const char *path);
bool hwt_names_descriptor(const char *path);

/* Unlike realpath, it follows a link to a file that does not exist yet. Returns 0 or an errno. */
int hwt_follow_links(const char *path, char target[HWT_PATH_SIZE]);

/* The descriptor that a path such as "-" or /dev/fd/3 leads to, or -1. */
int hwt_output_descriptor(const char *path);

#endif
