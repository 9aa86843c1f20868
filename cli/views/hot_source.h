/* The source text of the hot functions of profiles, for a page to hold. */
#ifndef CLI_VIEWS_HOT_SOURCE_H
#define CLI_VIEWS_HOT_SOURCE_H

#include "results/results.h"
#include "support/source.h"

enum { LONGEST_KEPT_LINE = 300 };

typedef struct hot_file {
    const char *path;
    const char *problem; /* why it has no text, to follow its path; or NULL */
    source_text text;
    bool *is_kept; /* by line of the text */
} hot_file;

typedef struct hot_files {
    hot_file *items;
    size_t count;
} hot_files;

/* Keeps the lines that have counts and those near them, the hottest first, up to about 1 MiB. */
hot_files read_hot_source(const hwt_results *results, hwt_arena *arena);

#endif
