/* Walking a copy of a thread's stack by its modules' unwind tables. */
#ifndef CLI_SAMPLE_LINUX_UNWIND_H
#define CLI_SAMPLE_LINUX_UNWIND_H

#include "sample/sink.h"
#include "symbols/linux/image.h"

/* The registers to ask the kernel for, as bits; 0 where there is no support. */
#if defined(__x86_64__)
#define UNWIND_REGISTERS UINT64_C(0xff01ff) /* ax to ip, and r8 to r15 */
#elif defined(__aarch64__)
#define UNWIND_REGISTERS UINT64_C(0x1ffffffff) /* x0 to x30, sp and pc */
#else
#define UNWIND_REGISTERS UINT64_C(0)
#endif

/* As the kernel saved them, from the stack pointer up. */
typedef struct stack_copy {
    const uint64_t *registers;
    const unsigned char *bytes;
    size_t size;
} stack_copy;

enum { UNWIND_SESSIONS = 32 };

/* Start from {.dw}. It keeps the tables of the processes that it saw last. */
typedef struct unwinder {
    const libdw *dw;
    struct unwind_session {
        Dwfl *dwfl;
        uint64_t version, last_use; /* of its space */
    } sessions[UNWIND_SESSIONS];
    uint64_t uses;
    const stack_copy *copy; /* during a walk */
} unwinder;

/* Writes up to MAX_RAW_DEPTH addresses, and at least the first. Returns how many. */
size_t unwind(unwinder *u, const symboliser *symbols, const space *s, const stack_copy *copy,
              uint64_t *addresses);
void unwinder_free(unwinder *u);

#endif
