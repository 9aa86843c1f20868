/* Output names that differ between processes, so that the ranks of a job can share one pattern. */
#ifndef HWT_RESULTS_FILE_NAME_H
#define HWT_RESULTS_FILE_NAME_H

#include "results/output.h"

#include <stdbool.h>

/* The folders that the command makes for itself are this and six more characters. */
#define HWT_OWN_FOLDER_PREFIX "/tmp/hwtally-"

/* %p is the pid, %h the host, %r the rank, and %% a percent sign. Any other % stays as it is. */
int hwt_expand_file_name(char name[HWT_PATH_SIZE], const char *pattern, hwtally_error *err);

/* From Open MPI, MPICH or Slurm. Returns false outside such a job. */
bool hwt_find_rank(uint64_t *rank);

#endif
