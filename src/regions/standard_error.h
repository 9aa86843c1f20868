/*
 * Printing on the standard error that the program started with, or not at all. The program may have
 * closed it, put a file of its own there, or made the stream wide, so the stream is never used.
 */
#ifndef HWT_REGIONS_STANDARD_ERROR_H
#define HWT_REGIONS_STANDARD_ERROR_H

#include "base/text.h"

#include <hwtally/error.h>

/* Prepares for a report at exit. */
void hwt_keep_stderr(void);

/* A descriptor that still leads to the original standard error, or -1. */
int hwt_original_stderr(void);

void hwt_complain(const char *format, ...) HWT_PRINTF(1, 2);
void hwt_complain_of(const hwtally_error *err);

#endif
