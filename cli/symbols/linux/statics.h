/* What an ELF symbol table tells of static functions: their files, and which share a name. */
#ifndef CLI_SYMBOLS_LINUX_STATICS_H
#define CLI_SYMBOLS_LINUX_STATICS_H

#include "base/arena.h"
#include "symbols/linux/libdw.h"

typedef struct function_symbol {
    uint64_t address;
    /* The file that was compiled, without its folder, or NULL. If several of one name have a
     * function of this name, the second is "util.c#2". */
    const char *file;
    bool has_namesake;
} function_symbol;

/* The functions that were sampled, and all others of their names. */
typedef struct static_functions {
    function_symbol *items; /* by address */
    size_t count;
} static_functions;

/* The sampled addresses are in order. The result lasts as long as the module and the arena. */
static_functions statics_read(const libdw *dw, Dwfl_Module *elf, const uint64_t *sampled,
                              size_t sampled_count, hwt_arena *arena);

/* The function that starts at the address, or NULL. */
const function_symbol *statics_find(const static_functions *all, uint64_t address);

#endif
