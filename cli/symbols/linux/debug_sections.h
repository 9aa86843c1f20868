/* The sections of an ELF file that hold debug information, which are often compressed. */
#ifndef CLI_SYMBOLS_LINUX_DEBUG_SECTIONS_H
#define CLI_SYMBOLS_LINUX_DEBUG_SECTIONS_H

#include "symbols/linux/libdw.h"
#include "symbols/linux/line_table.h"

/* "line" gives .debug_line. It is empty if there is none, or the file is NULL. */
byte_range debug_section(const libdw *dw, Elf *elf, const char *name);

/*
 * libdw inflates every section with zlib as it opens a file, which is most of what a small profile
 * costs if the C library's debug file is installed. Before that, this empties those that naming
 * does not read, and inflates the rest into the arena if the faster libdeflate is installed. It
 * expands zstd too, which libdw cannot before 0.189.
 */
void prepare_debug_sections(const libdw *dw, Elf *elf, hwt_arena *arena);

/* Whether a section is still compressed with zstd. */
bool has_zstd_section(const libdw *dw, Elf *elf);

#endif
