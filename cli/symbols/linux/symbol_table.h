/* What an ELF symbol table tells of functions: their names, their files, and which share a name. */
#ifndef CLI_SYMBOLS_LINUX_SYMBOL_TABLE_H
#define CLI_SYMBOLS_LINUX_SYMBOL_TABLE_H

#include "base/arena.h"
#include "symbols/linux/addresses.h"
#include "symbols/linux/libdw.h"

typedef struct function_symbol {
    uint64_t address, size;
    const char *name;
    /* The file that was compiled, without its folder, or NULL. If several of one name have a
     * function of this name, the second is "util.c#2". */
    const char *file;
    uint64_t preference; /* among symbols of one address, the highest names it */
    uint64_t reach;      /* the furthest end of this symbol and those before it */
    bool has_namesake;
    bool is_label; /* it has no size of its own, and is taken to run up to the next symbol */
} function_symbol;

/* The functions that were sampled, and all others of their names. */
typedef struct symbol_table {
    function_symbol *items; /* by address */
    size_t count;
    Elf *file; /* that has the table, which may be a debug file; or NULL */
} symbol_table;

/* The result lasts as long as the module and the arena. */
symbol_table symbol_table_read(const libdw *dw, Dwfl_Module *elf, address_list sampled,
                               hwt_arena *arena);

/* The innermost symbol that holds the address, or NULL. */
const function_symbol *symbol_at(const symbol_table *table, uint64_t address);

#endif
