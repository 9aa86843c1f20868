/* The functions and lines that account for a change between two simulated profiles. */
#ifndef CLI_PROFILE_CAUSES_H
#define CLI_PROFILE_CAUSES_H

#include "profile/lines.h"

/* What stands for all of a module's code that has no symbol, whose addresses any build moves. */
#define UNNAMED_CODE "(no symbols)"

typedef struct cause_line {
    const char *function; /* only of a caller */
    const char *file;     /* without its folder, unless it is in the side's tree */
    const char *source;   /* its text; or NULL */
    double old, new;
    uint32_t line; /* in the new source; in the old one if is_gone */
    bool is_gone;
} cause_line;

/* Its values are of the function itself, with what was inlined into it from libraries. */
typedef struct cause {
    const char *function, *module, *file; /* file may be NULL, and is as a line's */
    double old, new;
    cause_line *lines; /* the largest change first */
    size_t line_count;
    /* Set if one call accounts for the change. Its values are estimates. */
    cause_line caller;
    /* Only the first may have this. Its values are then estimates, which include what it calls,
     * and so some of the causes after it. */
    bool has_calls;
} cause;

typedef struct explanation {
    cause *causes; /* the largest change first */
    size_t count;
    const hwt_measurement *profiles; /* the old and the new, for a flame graph; or NULL */
    bool has_lines_by_number;        /* as in line_changes; it is not saved */
} explanation;

/* One event of a profile, or of one of its sections. Its values are divided by the work. */
typedef struct explained_side {
    const hwt_measurement *profile;
    const char *section; /* or NULL */
    uint64_t work;
    const char *tree; /* that the profile's relative paths are in; or NULL */
} explained_side;

/* As read_source_line. */
typedef const char *source_reader(const char *path, uint32_t line, uint32_t hash, hwt_arena *arena);

/* Everything is in the arena. NULL if memory ran out, or nothing changed. */
explanation *find_causes(explained_side old, explained_side new, source_reader *read_source,
                         bool keeps_profiles, hwt_arena *arena);

#endif
