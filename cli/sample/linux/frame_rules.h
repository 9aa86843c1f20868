/* How to find a frame's caller, as the unwind tables say. libdw reads them, once for each address.
 */
#ifndef CLI_SAMPLE_LINUX_FRAME_RULES_H
#define CLI_SAMPLE_LINUX_FRAME_RULES_H

#include "symbols/linux/image.h"

/* DWARF's numbers. x86-64 gives the return address one of its own. */
#ifdef __aarch64__
enum { FRAME_POINTER = 29, RETURN_ADDRESS = 30, STACK_POINTER = 31, REGISTER_COUNT = 32 };
#else
enum { FRAME_POINTER = 6, STACK_POINTER = 7, RETURN_ADDRESS = 16, REGISTER_COUNT = 17 };
#endif

typedef struct dwarf_expression {
    const Dwarf_Op *operations;
    uint16_t count;
    uint16_t target; /* the register that it finds */
} dwarf_expression;

typedef struct frame_rule {
    dwarf_expression frame_address; /* DWARF's CFA */
    bool is_outermost, is_signal_frame;
    size_t saved_count;
    dwarf_expression saved[]; /* where the caller's registers are; the others are unchanged */
} frame_rule;

/* Start from {.dw}. A lack of memory shows in the arena. */
typedef struct frame_rules {
    const libdw *dw;
    bool reads_debug_frame;       /* where .eh_frame has no rule; this can take long */
    struct unwind_tables *tables; /* by module */
    const frame_rule **rules;     /* by location */
    size_t table_count, rule_count;
    hwt_arena arena;
} frame_rules;

/* NULL if the address is not code, or the tables do not cover it. */
const frame_rule *frame_rule_at(frame_rules *all, symboliser *symbols, const space *process,
                                uint64_t address);

void frame_rules_free(frame_rules *all);

#endif
