/* A module's ELF file. It is opened when first mapped, since it may be gone by the end. */
#ifndef CLI_SYMBOLS_LINUX_IMAGE_H
#define CLI_SYMBOLS_LINUX_IMAGE_H

#include "symbols/linux/libdw.h"
#include "symbols/symboliser.h"

/* Readies the file for naming. If it is not the one that ran, a warning says why. */
bool image_open(const module *m, hwt_arena *arena, hwt_strings *warnings);
void image_close(const module *m);

/* The address that the file's tables give to an offset. False if that is not in its code. */
bool image_address_of(const module *m, uint64_t offset, uint64_t *address);

typedef struct address_span {
    uint64_t start, end;
} address_span;

/* The function that the unwind table puts the address in; empty if there is none. */
address_span image_function_at(const module *m, uint64_t address);

/* A new descriptor of the file, or -1. */
int image_descriptor(const module *m);

/* Tells libdw of the module, with its addresses moved by bias. NULL if it has no file. */
Dwfl_Module *image_report(const libdw *dw, Dwfl *session, const module *m, uint64_t bias);

#endif
