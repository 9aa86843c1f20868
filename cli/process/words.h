/* A shell's words, with no shell: splitting a command line, and quoting for one. */
#ifndef CLI_PROCESS_WORDS_H
#define CLI_PROCESS_WORDS_H

#include "results/results.h"

/* Quotes and backslashes work. Anything else that a shell would act on is an error. */
int split_words(const char *line, hwt_arena *arena, hwt_strings *words, hwtally_error *err);

/* Returns the words as one line, quoted for a shell; NULL if memory ran out. */
const char *quote_words(hwt_arena *arena, const hwt_strings *words);

/* Returns a copy of text with each {name} replaced by value; NULL if memory ran out. */
const char *fill_in(hwt_arena *arena, const char *text, const char *name, const char *value);

/*
 * Like fill_in, but quotes value so that sh takes it as text, whether or not {name} is in quotes.
 */
const char *fill_in_script(hwt_arena *arena, const char *script, const char *name,
                           const char *value);

#endif
