/* Finding the known names nearest to a misspelt one. */
#ifndef HWT_BASE_SUGGEST_H
#define HWT_BASE_SUGGEST_H

#include <stdbool.h>
#include <stddef.h>

enum { HWT_SUGGESTION_COUNT = 3, HWT_SUGGESTION_SIZE = 72 };

/* Start from {.wanted = name}. */
typedef struct hwt_suggestions {
    const char *wanted;
    size_t count;
    struct {
        char name[HWT_SUGGESTION_SIZE];
        size_t distance;
    } nearest[HWT_SUGGESTION_COUNT];
} hwt_suggestions;

/* Keeps a copy of candidate if it is among the nearest to the wanted name so far. */
void hwt_suggest(hwt_suggestions *suggestions, const char *candidate);

/* Writes "did you mean a, b or c?". Returns false if nothing was near. */
bool hwt_suggestions_text(const hwt_suggestions *suggestions, char *out, size_t size);

#endif
