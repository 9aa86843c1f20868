/* Debug files from the servers in DEBUGINFOD_URLS, through elfutils' client and its cache. */
#ifndef CLI_SYMBOLS_LINUX_DEBUGINFOD_H
#define CLI_SYMBOLS_LINUX_DEBUGINFOD_H

#include "results/results.h"

typedef struct download {
    const char *module; /* the path of the file that it is for */
    hwt_arena *arena;
    hwt_strings *warnings;
} download;

/*
 * Opens the debug file with this build id, and sets *path to a string to free; or gives -1. Nothing
 * is asked unless the user has set the variable, or under sudo. A request is announced on standard
 * error, and a signal ends it and all later ones.
 */
int debuginfod_open(const download *d, const unsigned char *id, size_t id_size, char **path);

#endif
