/* Any results, as text for people. */
#ifndef CLI_VIEWS_RESULTS_H
#define CLI_VIEWS_RESULTS_H

#include "text/notes.h"

/* Prints everything but the notes, which it adds to. */
void print_results(const hwt_terminal *term, const hwt_results *results, hwt_notes *notes);

/* The same, and then the notes. */
void print_results_to(FILE *out, const hwt_results *results);

#endif
