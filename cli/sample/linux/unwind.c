#include "sample/linux/unwind.h"

#include "profile/names.h"

#include <dwarf.h>
#include <string.h>

/* By DWARF's number for a register, its place among those that the kernel saved. */
#ifdef __aarch64__
enum { INSTRUCTION_PLACE = 32, HAS_LINK_REGISTER = true };
#define ADDRESS_BITS ((UINT64_C(1) << 48) - 1) /* return addresses are signed above these */
static size_t place_of(size_t number)
{
    return number;
}
#else
enum { INSTRUCTION_PLACE = 8, HAS_LINK_REGISTER = false };
#define ADDRESS_BITS UINT64_MAX
static size_t place_of(size_t number)
{
    static const uint8_t places[] = {0, 3, 2, 1, 4, 5, 6, 7, 9, 10, 11, 12, 13, 14, 15, 16, 8};
    return places[number];
}
#endif

enum { MOST_OPERANDS = 8 };

typedef struct registers {
    uint64_t values[REGISTER_COUNT];
    uint64_t known; /* as bits */
} registers;

typedef struct walk {
    const stack_copy *copy;
    uint64_t bottom; /* the address of the copy's first byte */
    registers now;
} walk;

static bool get_register(const registers *r, uint64_t number, uint64_t *value)
{
    bool is_known = number < REGISTER_COUNT && (r->known >> number & 1);
    *value = is_known ? r->values[number] : 0;
    return is_known;
}

static void set_register(registers *r, size_t number, uint64_t value)
{
    r->values[number] = value;
    r->known |= UINT64_C(1) << number;
}

static bool read_word(const walk *w, uint64_t address, uint64_t *word)
{
    uint64_t at = address - w->bottom;
    if (at > w->copy->size || w->copy->size - at < sizeof *word)
        return false;
    memcpy(word, w->copy->bytes + at, sizeof *word);
    return true;
}

/* False unless the operation is one that only pushes a value, and that value is known. */
static bool operand_of(const walk *w, const Dwarf_Op *op, uint64_t frame_address, uint64_t *value)
{
    bool is_known = true;
    if (op->atom == DW_OP_call_frame_cfa) {
        *value = frame_address;
    } else if (op->atom == DW_OP_bregx || op->atom == DW_OP_regx) {
        is_known = get_register(&w->now, op->number, value);
        *value += op->atom == DW_OP_bregx ? op->number2 : 0;
    } else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31) {
        is_known = get_register(&w->now, op->atom - (unsigned)DW_OP_breg0, value);
        *value += op->number;
    } else if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31) {
        *value = op->atom - (unsigned)DW_OP_lit0;
    } else {
        is_known = op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts;
        *value = op->number;
    }
    return is_known;
}

static bool combine(uint8_t atom, uint64_t *left, uint64_t right)
{
    switch (atom) {
    case DW_OP_plus:
        *left += right;
        return true;
    case DW_OP_minus:
        *left -= right;
        return true;
    case DW_OP_mul:
        *left *= right;
        return true;
    case DW_OP_and:
        *left &= right;
        return true;
    case DW_OP_shl:
        *left <<= right & 63;
        return true;
    case DW_OP_ge:
        *left = (int64_t)*left >= (int64_t)right;
        return true;
    default:
        return false;
    }
}

/* Knows the operations that compilers, linkers' stubs and glibc's signal frames use. */
static bool evaluate(const walk *w, const dwarf_expression *e, uint64_t frame_address,
                     uint64_t *result)
{
    uint64_t stack[MOST_OPERANDS];
    size_t depth = 0;
    bool is_sound = true;
    for (size_t i = 0; i < e->count && is_sound; i++) {
        const Dwarf_Op *op = &e->operations[i];
        if (depth && op->atom == DW_OP_plus_uconst)
            stack[depth - 1] += op->number;
        else if (depth && op->atom == DW_OP_deref)
            is_sound = read_word(w, stack[depth - 1], &stack[depth - 1]);
        else if (depth > 1 && combine(op->atom, &stack[depth - 2], stack[depth - 1]))
            depth--;
        else if (op->atom != DW_OP_stack_value)
            is_sound = depth < MOST_OPERANDS && operand_of(w, op, frame_address, &stack[depth++]);
    }
    if (is_sound && depth)
        *result = stack[depth - 1];
    return is_sound && depth;
}

static void restore(const walk *w, const dwarf_expression *e, uint64_t frame_address,
                    registers *caller)
{
    uint64_t value = 0;
    bool is_found = evaluate(w, e, frame_address, &value);
    uint8_t last = is_found ? e->operations[e->count - 1].atom : 0;
    bool is_in_memory = is_found && last != DW_OP_stack_value && last != DW_OP_regx;
    /* An epilogue has popped what lies below the stack pointer, and the table need not say so. */
    if (is_in_memory && value < w->bottom && e->target != RETURN_ADDRESS)
        return;
    if (is_found && (!is_in_memory || read_word(w, value, &value)))
        set_register(caller, e->target, value);
    else
        caller->known &= ~(UINT64_C(1) << e->target);
}

static bool step_by_rule(const walk *w, const frame_rule *rule, registers *caller)
{
    uint64_t frame_address;
    if (!evaluate(w, &rule->frame_address, 0, &frame_address))
        return false;
    set_register(caller, STACK_POINTER, frame_address);
    for (size_t i = 0; i < rule->saved_count; i++)
        restore(w, &rule->saved[i], frame_address, caller);
    return caller->known >> RETURN_ADDRESS & 1;
}

static bool step_by_frame_pointer(const walk *w, registers *caller)
{
    uint64_t frame, outer, address;
    if (!get_register(&w->now, FRAME_POINTER, &frame) || frame < w->now.values[STACK_POINTER] ||
        !read_word(w, frame, &outer) || !read_word(w, frame + sizeof frame, &address))
        return false;
    set_register(caller, FRAME_POINTER, outer);
    set_register(caller, RETURN_ADDRESS, address);
    set_register(caller, STACK_POINTER, frame + 2 * sizeof frame);
    return true;
}

/*
 * `python -X perf` runs each function through a stub of its own making, which the interpreter calls
 * and which calls the interpreter. On x86-64, before 3.14, that stub keeps no frame pointer, and
 * has one word below its return address.
 */
static bool step_over_python_stub(const walk *w, const symboliser *symbols, const space *process,
                                  const uint64_t *addresses, size_t depth, registers *caller)
{
    uint64_t top = w->now.values[STACK_POINTER], address;
    if (HAS_LINK_REGISTER || depth < 2 || w->now.values[FRAME_POINTER] == top ||
        !read_word(w, top + sizeof top, &address))
        return false;
    const mapping *inner = space_look_up(process, addresses[depth - 2]),
                  *stub = space_look_up(process, addresses[depth - 1]),
                  *outer = space_look_up(process, address);
    if (!inner || !stub || !outer || inner->module != outer->module ||
        strcmp(symbols->modules[stub->module].path, JIT_MODULE) != 0 ||
        !strstr(base_name(symbols->modules[inner->module].path), "python"))
        return false;
    set_register(caller, RETURN_ADDRESS, address);
    set_register(caller, STACK_POINTER, top + 2 * sizeof top);
    return true;
}

/* Past the end of the copy the kernel's chain goes on, if it passes through the present frame. */
static size_t append_chain(const walk *w, uint64_t *addresses, size_t depth)
{
    const stack_copy *copy = w->copy;
    uint64_t wanted, frame = copy->registers ? copy->registers[place_of(FRAME_POINTER)] : 0;
    size_t link = 1;
    if (!get_register(&w->now, FRAME_POINTER, &wanted))
        return depth;
    for (; link < copy->chain_length && frame != wanted; link++)
        if (!read_word(w, frame, &frame))
            return depth;
    while (link < copy->chain_length && depth < MAX_RAW_DEPTH)
        addresses[depth++] = copy->chain[link++];
    return depth;
}

static walk start_walk(const stack_copy *copy, uint64_t *instruction)
{
    walk w = {.copy = copy};
    for (size_t i = 0; copy->registers && i < REGISTER_COUNT; i++)
        set_register(&w.now, i, copy->registers[place_of(i)]);
    if (!copy->registers)
        set_register(&w.now, STACK_POINTER, copy->stack_pointer);
    w.bottom = w.now.values[STACK_POINTER];
    *instruction = copy->registers ? copy->registers[INSTRUCTION_PLACE] : copy->instruction;
    return w;
}

void unwind(frame_rules *rules, symboliser *symbols, const stack_copy *copy, raw_sample *sample,
            uint64_t *addresses)
{
    walk w = start_walk(copy, addresses);
    size_t depth = 1;
    for (uint64_t at = *addresses; depth < MAX_RAW_DEPTH; at = addresses[depth++] - 1) {
        const frame_rule *rule = frame_rule_at(rules, symbols, sample->space, at);
        if (rule ? rule->is_outermost : !space_look_up(sample->space, at))
            break;
        if (!rule && depth == 1 && HAS_LINK_REGISTER)
            get_register(&w.now, RETURN_ADDRESS, &sample->link_register);
        registers caller = w.now;
        bool has_caller =
            rule ? step_by_rule(&w, rule, &caller)
                 : step_over_python_stub(&w, symbols, sample->space, addresses, depth, &caller) ||
                       step_by_frame_pointer(&w, &caller);
        if (!has_caller) {
            depth = append_chain(&w, addresses, depth);
            break;
        }
        /* A frame that a signal interrupted holds no return address, so it is made to look like
         * one. Its stack may be anywhere. */
        bool was_interrupted = rule && rule->is_signal_frame;
        addresses[depth] = (caller.values[RETURN_ADDRESS] & ADDRESS_BITS) + was_interrupted;
        uint64_t inner = w.now.values[STACK_POINTER], outer = caller.values[STACK_POINTER];
        if (!was_interrupted && (outer < inner || (outer == inner && addresses[depth] - 1 == at)))
            break;
        w.now = caller;
    }
    sample->depth = depth;
}
