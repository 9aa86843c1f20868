/* What DWARF tells of an address: its function, what was inlined into that, and the lines. */
#ifndef CLI_SYMBOLS_LINUX_DEBUG_INFO_H
#define CLI_SYMBOLS_LINUX_DEBUG_INFO_H

#include "symbols/linux/libdw.h"
#include "symbols/linux/line_table.h"

typedef struct source_frame {
    const char *function, *function_file; /* either may be NULL; the name may be mangled */
    source_line line;
} source_frame;

/* Gets one address's frames, at least one and the outermost first, which last until it returns.
 * Returns false to stop. */
typedef bool frames_handler(void *context, size_t index, const source_frame *frames, size_t count);

typedef struct debug_reader {
    const libdw *dw;
    Dwarf *dwarf;
    uint64_t bias; /* to take from an address */
    frames_handler *handle;
    void *context;
    bool lacks_split_unit; /* set if the .dwo file of some address was not found */
} debug_reader;

/* Calls the handler once for each address that a unit covers, in no set order. False if memory ran
 * out. */
bool debug_info_read(debug_reader *reader, address_list addresses);

#endif
