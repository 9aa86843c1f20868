/* A progress bar on standard error, if that is a terminal. */
#ifndef CLI_SUPPORT_PROGRESS_H
#define CLI_SUPPORT_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct progress {
    bool is_shown;
    uint64_t start_ns, drawn_ns;
    int column;
} progress;

progress progress_begin(void);

/* Call it between runs, so that drawing is never measured. */
void progress_draw(progress *bar, uint64_t done, uint64_t total);
void progress_end(progress *bar);

#endif
