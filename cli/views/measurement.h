/* A measurement as tables for people. */
#ifndef CLI_VIEWS_MEASUREMENT_H
#define CLI_VIEWS_MEASUREMENT_H

#include "text/notes.h"

/* Prints the heading and the tables, and adds to the notes, which the caller prints. */
void print_measurement(const hwt_terminal *term, const hwt_measurement *measurement,
                       hwt_notes *notes);

/* Its columns line up with those of the other intervals of the run. */
void print_interval(const hwt_terminal *term, const hwt_measurement *interval, hwt_notes *notes);

/* "CPU3", or a thread's name and id. */
void part_label(char *out, size_t size, const hwt_measurement *part, bool is_cpu);

#endif
