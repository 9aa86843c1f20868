/* The folders where a command's processes leave their reports; see docs/architecture.md. */
#ifndef CLI_MEASURE_REPORT_FOLDER_H
#define CLI_MEASURE_REPORT_FOLDER_H

#include "base/map.h"

#include <sys/types.h>

/* A zeroed one may be emptied and closed. */
typedef struct report_folder {
    char folder[64];    /* or empty */
    char shared[96];    /* the second folder, inside one that cannot be listed; or empty */
    uint64_t loss_word; /* as last read from there */
    pid_t cleaner;      /* or 0; it removes the folder if hwtally dies */
    int cleaner_pipe;   /* the end whose closing wakes it */
    hwt_map seen;       /* the names of the files of every run so far */
    bool is_out_of_memory;
} report_folder;

/* Returns false, with errno set, if they cannot be made. Close them even then. */
bool report_folder_open(report_folder *c);
void report_folder_close(report_folder *c);

typedef enum report_loss { LOSS_UNREACHABLE, LOSS_UNKNOWN, LOSS_UNREADABLE } report_loss;

/* Both are called with the invoker's rights, and any loss before the first report. */
typedef struct report_visitor {
    void (*on_loss)(struct report_visitor *visitor, report_loss loss);
    void (*on_report)(struct report_visitor *visitor, const char *path, pid_t pid);
} report_visitor;

/* Removes the latest run's files, after showing them to the visitor unless that is NULL. */
void report_folder_empty(report_folder *c, report_visitor *visitor);

#endif
