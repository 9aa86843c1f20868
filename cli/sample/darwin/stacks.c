#include "sample/darwin/stacks.h"

#include "base/text.h"

#include <stdlib.h>

enum { STACK_IS_VALID = 1, FRAMES_IN_RECORD = 4 };

/* arm64e signs return addresses in the bits above these. */
#define ADDRESS_BITS ((UINT64_C(1) << 47) - 1)

void stack_clear(user_stack *stack)
{
    free(stack->frames);
    *stack = (user_stack){0};
}

/* Flags, the number of frames, and where and how many frames of Swift's async stack follow. */
bool stack_begin(user_stack *stack, const kdebug_record *header, hwt_arena *arena)
{
    stack_clear(stack);
    uint64_t count = header->arguments[1];
    if (!(header->arguments[0] & STACK_IS_VALID) || count < 2 || count > MAX_RAW_DEPTH)
        return false;
    stack->depth = count - 1;
    stack->frames = calloc(count + FRAMES_IN_RECORD, sizeof *stack->frames);
    arena->failed |= !stack->frames;
    return true;
}

bool stack_add_frames(user_stack *stack, const kdebug_record *r)
{
    if (!stack->frames)
        return false;
    for (size_t i = 0; i < FRAMES_IN_RECORD; i++)
        stack->frames[stack->arrived++] = r->arguments[i] & ADDRESS_BITS;
    return stack->arrived > stack->depth;
}

static bool has_exec_ahead(const code_finder *f, uint64_t pid)
{
    for (const kdebug_record *r = f->now; r < f->end; r++)
        if (r->id == KDEBUG_EXEC && r->arguments[0] == pid)
            return true;
    return false;
}

/* Where an address of a sample comes from, in the order of how surely it is code. */
typedef enum address_role { AS_HINT, AS_CALLER, AS_LEAF } address_role;

/* A hint is often any number at all, and must not hide a caller in code that was loaded later. */
static bool is_known_miss(const code_finder *f, uint64_t pid, uint64_t address, address_role role)
{
    for (size_t i = 0; role != AS_LEAF && i < HWT_LENGTH(f->misses); i++) {
        const struct miss *miss = &f->misses[i];
        if (miss->pid == pid && address >= miss->range.start && address < miss->range.end &&
            f->now->ticks < miss->until_ticks && (role == AS_HINT || miss->was_a_caller))
            return true;
    }
    return false;
}

/*
 * The kernel describes the present, so after an exec the mappings would be another program's. Each
 * question walks a region's pages under the subject's locks, so answers are kept.
 */
static look_up_result look_up(code_finder *f, space *s, uint64_t address, address_role role)
{
    if (space_look_up(s, address))
        return IS_CODE;
    if (s && (!address || is_known_miss(f, s->pid, address, role)))
        return IS_NOT_CODE;
    if (!s || has_exec_ahead(f, s->pid))
        return CANNOT_ASK;
    struct miss miss = {.pid = s->pid,
                        .until_ticks = f->now->ticks + f->miss_ticks,
                        .was_a_caller = role == AS_CALLER};
    bool has_answer = mappings_look_up(f->symbols, s, address, &miss.range);
    if (space_look_up(s, address))
        return IS_CODE;
    f->misses[f->miss_count++ % HWT_LENGTH(f->misses)] = miss;
    return has_answer ? IS_NOT_CODE : CANNOT_ASK;
}

void find_stack(code_finder *f, space *s, user_stack *stack)
{
    const uint64_t *frames = stack->frames;
    stack->leaf = look_up(f, s, frames[0], AS_LEAF);
    /* The sink ends a stack at the first caller that is not code, so asking further is waste. */
    for (size_t i = 1; i < stack->depth; i++)
        if (look_up(f, s, frames[i], AS_CALLER) != IS_CODE)
            break;
    uint64_t hint = frames[stack->depth];
    if (f->has_link_register && look_up(f, s, hint, AS_HINT) == IS_CODE)
        stack->link_register = hint;
}

bool find_instruction(code_finder *f, space *s, uint64_t address)
{
    return look_up(f, s, address, AS_CALLER) == IS_CODE;
}

void forget_misses(code_finder *f, uint64_t pid)
{
    for (size_t i = 0; i < HWT_LENGTH(f->misses); i++)
        if (f->misses[i].pid == pid)
            f->misses[i].until_ticks = 0;
}
