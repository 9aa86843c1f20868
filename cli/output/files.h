/* The files that a command writes. Under sudo they are written as, and belong to, the invoker. */
#ifndef CLI_OUTPUT_FILES_H
#define CLI_OUTPUT_FILES_H

#include "results/output.h"
#include "results/results.h"

/* Checks, before anything runs, that each path could be written and is given once. NULLs are
 * skipped. */
int files_check(const char *const *paths, size_t count, hwtally_error *err);

int file_open(hwt_output *output, const char *path, hwt_output_mode mode, hwtally_error *err);
int file_close(hwt_output *output, hwtally_error *err);

/* Replaces the file once the writer has written all of it. A NULL path does nothing. */
typedef void file_writer(const void *data, FILE *out);
int file_save(const char *path, file_writer *write, const void *data, hwtally_error *err);

int file_save_results(const char *path, const hwt_results *results, hwtally_error *err);

/* Whether JSON or an export is going to standard output, which then has room for nothing else. */
bool is_standard_output(const char *path);

#endif
