/* The CPUs of -C and the threads of -t. */
#ifndef CLI_MEASURE_ID_LIST_H
#define CLI_MEASURE_ID_LIST_H

#include "base/arena.h"

#include <hwtally/error.h>

enum { MAX_LISTED_IDS = 32768 };

/* A zeroed one was not given. */
typedef struct id_list {
    const char *text; /* as typed */
    int *items;       /* rising, and each once */
    size_t count;
} id_list;

/* Reads a list such as "0-3,8". text may be NULL. option is named in the error. */
int id_list_parse(id_list *list, const char *text, const char *option, hwt_arena *arena,
                  hwtally_error *err);

bool id_list_has(const id_list *list, int id);

#endif
