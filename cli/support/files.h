/* The files that the user names. Under sudo they are opened with the invoker's rights. */
#ifndef CLI_SUPPORT_FILES_H
#define CLI_SUPPORT_FILES_H

#include "base/file.h"
#include "results/output.h"
#include "results/results.h"

/* hwt_read_file, then hwt_decode_text. Returns 0 or an errno; free text->data either way. */
int file_read_text(const char *path, size_t limit, hwt_bytes *text);

/* Whether what is written to one path would replace, or be mixed with, what goes to the other. */
bool outputs_collide(const char *a, const char *b);

/* Checks that each path could be written, and that no two lead to one file. NULLs are skipped. */
int files_check(const char *const *paths, size_t count, hwtally_error *err);

/* The same for one path, or NULL, that will be opened in this mode. */
int file_check(const char *path, hwt_output_mode mode, hwtally_error *err);

int file_open(hwt_output *output, const char *path, hwt_output_mode mode, hwtally_error *err);
int file_close(hwt_output *output, hwtally_error *err);

/* Replaces the file once the writer has written all of it. A NULL path does nothing. */
typedef void file_writer(const void *data, FILE *out);
int file_save(const char *path, file_writer *write, const void *data, hwtally_error *err);

/* For results printed there: fails if any were lost, unless it was closed from the start. */
int flush_standard_error(hwtally_error *err);

/* Whether JSON or an export is going to standard output, which then has room for nothing else. */
bool is_standard_output(const char *path);

#endif
