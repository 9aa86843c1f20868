/*
 * How far naming has come, and whether it should stop. Naming that ends within half a second shows
 * nothing and cannot be stopped, so that a doubled Ctrl-C at the end of a recording costs no names.
 */
#ifndef CLI_SYMBOLS_NAMING_PROGRESS_H
#define CLI_SYMBOLS_NAMING_PROGRESS_H

#include <stdbool.h>
#include <stddef.h>

/* Only a signal that comes after this asks naming to stop. */
void naming_begin(size_t place_count);

/* Notes that so many more places are done. False if naming should stop. */
bool naming_advance(size_t count);

/* The same, with the number that are done in all. */
bool naming_advance_to(size_t done);

bool naming_is_asked_to_stop(void);

/* For a step that has stopped on request, and lets the rest go on. */
void naming_forget_request(void);

/* Until the next advance. Call it before writing to standard error. */
void naming_hide_bar(void);

/* Removes the bar. Returns whether naming was stopped. */
bool naming_end(void);

#endif
