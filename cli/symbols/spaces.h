/* What each sampled process has mapped where. */
#ifndef CLI_SYMBOLS_SPACES_H
#define CLI_SYMBOLS_SPACES_H

#include "base/map.h"

typedef struct mapping {
    uint64_t start, end;
    uint64_t offset; /* of start, in the module's file */
    uint32_t module;
} mapping;

typedef struct space {
    uint64_t pid;
    mapping *mappings; /* later ones hide earlier ones */
    size_t count, capacity;
    size_t thread_count;
    unsigned command_tries; /* left for reading its command line, which was empty after an exec */
    uint64_t version;       /* no two states of any spaces share one */
} space;

/* A zeroed one is empty. The entries of processes that have gone are used again. */
typedef struct spaces {
    space *items;
    size_t count;
    uint64_t latest_version;
    bool is_out_of_memory;
} spaces;

/* NULL if it is not there. A pointer is good until the next process is added. */
space *spaces_find(const spaces *all, uint64_t pid);

/* A new process has one thread, and a copy of its parent's mappings if that is known. */
space *spaces_add(spaces *all, uint64_t pid, uint64_t parent_pid);
void spaces_remove(space *gone);
void spaces_free(spaces *all);

void space_map(spaces *all, space *s, mapping added);
void space_clear(spaces *all, space *s);
const mapping *space_look_up(const space *s, uint64_t address);

#endif
