/* The instructions of the functions that hold some offsets in a file, from objdump. */
#ifndef CLI_SYMBOLS_DISASSEMBLY_H
#define CLI_SYMBOLS_DISASSEMBLY_H

#include "base/arena.h"

#include <stdint.h>

/* Where one function's code is. It is empty if that is not known. */
typedef struct code_span {
    uint64_t offset, size;    /* in the file */
    uint64_t address;         /* that the file's tables give to its start */
    const char *architecture; /* of its part of a universal file; otherwise NULL */
} code_span;

/* Each system has its own. Sets spans[i], which is zeroed, for offsets[i], which are in order. */
void find_code_spans(const char *path, const uint64_t *offsets, size_t count, code_span *spans);

typedef struct instruction_text {
    uint64_t offset, address;
    const char *text;
} instruction_text;

typedef struct listing {
    instruction_text *items; /* in order */
    size_t count;            /* 0 if objdump failed */
} listing;

listing disassemble(const char *path, code_span span, hwt_arena *arena);

#endif
