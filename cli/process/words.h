/* A shell's words, with no shell: splitting a command line, and quoting for one. */
#ifndef CLI_PROCESS_WORDS_H
#define CLI_PROCESS_WORDS_H

#include "results/results.h"

/* Quotes and backslashes work. Anything else that a shell would act on is an error. */
int split_words(const char *line, hwt_arena *arena, hwt_strings *words, hwtally_error *err);

/* Returns the words as one line, quoted for a shell; NULL if memory ran out. */
const char *quote_words(hwt_arena *arena, const hwt_strings *words);

/* Whether text has {name} in it. */
bool has_placeholder(const char *text, const char *name);

/*
 * Returns a copy of text with each {name} replaced by its value; NULL if memory ran out. parameters
 * holds names and values, alternating. A {name} within a value is left as it is.
 */
const char *fill_in(hwt_arena *arena, const char *text, const hwt_strings *parameters);

/* Like fill_in, but quotes values so that sh takes them as text, in quotes or out of them. */
const char *fill_in_script(hwt_arena *arena, const char *script, const hwt_strings *parameters);

#endif
