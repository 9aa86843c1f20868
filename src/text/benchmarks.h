/* Benchmarks as tables for people. */
#ifndef HWT_TEXT_BENCHMARKS_H
#define HWT_TEXT_BENCHMARKS_H

#include "text/notes.h"

/* Prints the benchmarks among the results, and adds to the notes, which the caller prints. */
void hwt_print_benchmarks(const hwt_terminal *term, const hwt_results *results, hwt_notes *notes);

#endif
