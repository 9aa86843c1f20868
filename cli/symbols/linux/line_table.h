/*
 * One unit's DWARF line table. libdw stores and sorts every row before it answers, which takes most
 * of the time of naming, and mixes the rows of code that the linker discarded with those of real
 * code. This passes over the rows once, and keeps only those that were asked for.
 */
#ifndef CLI_SYMBOLS_LINUX_LINE_TABLE_H
#define CLI_SYMBOLS_LINUX_LINE_TABLE_H

#include "base/arena.h"
#include "symbols/linux/addresses.h"

typedef struct byte_range {
    const unsigned char *data;
    size_t size;
} byte_range;

typedef struct line_sections {
    byte_range lines, line_strings, strings; /* .debug_line, .debug_line_str and .debug_str */
    byte_range shared_strings;               /* .debug_str of dwz's common file */
} line_sections;

typedef struct line_table line_table;

/* `folder` is where the unit was compiled, or NULL. The table lasts as long as the arena and the
 * sections. NULL if it is damaged. */
line_table *line_table_read(const line_sections *sections, uint64_t offset, const char *folder,
                            hwt_arena *arena);

/* The path of a numbered file, or NULL. The table may be NULL. */
const char *line_table_file(line_table *table, uint64_t number);

typedef struct source_line {
    const char *file;
    uint32_t number; /* 0 if unknown */
} source_line;

/* Sets lines[i] for each address that the table covers. */
void line_table_find(line_table *table, address_list addresses, source_line *lines);

/* A linker leaves the debug information of code that it discards, and gives it such an address. */
static inline bool is_discarded(uint64_t start)
{
    return start <= 1 || start >= UINT64_MAX - 1 || start - (UINT32_MAX - 1) <= 1;
}

#endif
