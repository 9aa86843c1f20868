/* Putting a user stack together from the trace's records, and finding the code that it is in. */
#ifndef CLI_SAMPLE_DARWIN_STACKS_H
#define CLI_SAMPLE_DARWIN_STACKS_H

#include "measure/darwin/kdebug.h"
#include "sample/sink.h"
#include "symbols/darwin/mappings.h"

typedef enum look_up_result { IS_CODE, IS_NOT_CODE, CANNOT_ASK } look_up_result;

/* A zeroed one is empty. */
typedef struct user_stack {
    uint64_t *frames; /* depth of them, and then a hint at the leaf's caller; or NULL */
    size_t depth, arrived;
    /* Set by find_stack. */
    uint64_t link_register; /* the hint, if it may be a caller; or 0 */
    look_up_result leaf;
} user_stack;

/* False, and the stack is empty, if the kernel could not take it. */
bool stack_begin(user_stack *stack, const kdebug_record *header, hwt_arena *arena);

/* True once the stack is whole. It must then get no more. */
bool stack_add_frames(user_stack *stack, const kdebug_record *r);
void stack_clear(user_stack *stack);

/* Start from {.symbols, .has_link_register, .miss_ticks}. */
typedef struct code_finder {
    symboliser *symbols;
    bool has_link_register;
    uint64_t miss_ticks; /* for how long an address that held no code is taken to hold none */
    const kdebug_record *now, *end; /* the record in hand, and the end of those read with it */
    struct miss {
        address_range range;
        uint64_t pid, until_ticks;
        bool was_a_caller;
    } misses[64];
    size_t miss_count; /* ever; the oldest are overwritten */
} code_finder;

/* These add the mappings that hold the addresses to the process's space, which may be NULL. */
void find_stack(code_finder *f, space *s, user_stack *stack);
bool find_instruction(code_finder *f, space *s, uint64_t address);

/* For an exec. */
void forget_misses(code_finder *f, uint64_t pid);

#endif
