/* A profile added up by function, by line or by caller. */
#ifndef CLI_PROFILE_FUNCTIONS_H
#define CLI_PROFILE_FUNCTIONS_H

#include "profile/intern.h"
#include "results/profile.h"

typedef struct profile_row {
    const hwt_frame *frame; /* the first that was seen */
    const char *label;      /* the function, or its module and offset */
    uint64_t self, total;   /* values; a recursive function counts once in a stack */
    size_t last_stack;
} profile_row;

typedef struct profile_table {
    profile_row *rows;
    size_t count;
    size_t *row_of_frame; /* until the rows are sorted */
    uint64_t samples, value;
    double effective_samples; /* fewer, when some samples stand for more than others */
    bool has_every_event;     /* so there is no sampling error */
    interner keys;
    hwt_arena arena;
} profile_table;

/* A lack of memory shows in the arena, and leaves no rows. */
profile_table table_by_function(const hwt_profile *profile);
profile_table table_by_line(const hwt_profile *profile);
void table_free(profile_table *t);

/* By self, and then by total. */
void table_sort(profile_table *t);

/* The row of a frame from any profile, or NULL. Not after sorting. */
const profile_row *table_find(const profile_table *t, const hwt_frame *frame);

/* Half the width of the 95% interval of a share. */
double share_error(const profile_table *t, uint64_t value);

/* The name without its folder. */
const char *base_name(const char *path);

/* "main", or "libc.so.6+0x1234". */
const char *frame_label(hwt_arena *arena, const hwt_frame *frame);

#endif
