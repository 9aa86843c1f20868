/* Walking a copy of a thread's stack: by unwind tables, and by frame pointers where those end. */
#ifndef CLI_SAMPLE_LINUX_UNWIND_H
#define CLI_SAMPLE_LINUX_UNWIND_H

#include "sample/linux/frame_rules.h"
#include "sample/sink.h"

/* The registers to ask the kernel for, as bits; 0 where there is no support. */
#if defined(__x86_64__)
#define UNWIND_REGISTERS UINT64_C(0xff01ff) /* ax to ip, and r8 to r15 */
#elif defined(__aarch64__)
#define UNWIND_REGISTERS UINT64_C(0x1ffffffff) /* x0 to x30, sp and pc */
#else
#define UNWIND_REGISTERS UINT64_C(0)
#endif

/* The kernel's records have room for a little less than 64 KiB. */
enum { LARGEST_STACK_COPY = 60 << 10 };

typedef struct stack_copy {
    const uint64_t *registers; /* UNWIND_REGISTERS; or NULL, and then only the next two are known */
    uint64_t stack_pointer, instruction;
    const unsigned char *bytes; /* from the stack pointer up */
    size_t size;
    const uint64_t *chain; /* the instruction and callers that the kernel found by frame pointers */
    size_t chain_length;
} stack_copy;

/*
 * Sets the sample's depth, which is at least 1, and maybe its link register. It writes up to
 * MAX_RAW_DEPTH addresses.
 */
void unwind(frame_rules *rules, symboliser *symbols, const stack_copy *copy, raw_sample *sample,
            uint64_t *addresses);

#endif
