#include "branches.h"

#include <pub_tool_machine.h>

enum { HISTORIES = 128, ADDRESSES = 128, TARGETS = 512 };

static UChar counters[HISTORIES][ADDRESSES];
static HWord history;
static Addr targets[TARGETS];

/*
 * A step has at most one branch for each byte of its span, and then those of its last block. Only
 * the part that is used takes memory.
 */
static UInt branch_log[(SPAN_SIZE + MOST_BRANCHES_IN_BLOCK) << 17];
UInt *branch_log_end = branch_log;

static inline Addr instruction_number(const site *s)
{
    return s->address / VG_MIN_INSTR_SZB;
}

UInt branch_entry(const site *s)
{
    return s->stretch << (32 - STRETCH_INDEX_BITS) | (UInt)(instruction_number(s) % ADDRESSES) << 1;
}

void branches_predict(void)
{
    static const UChar next_counter[4][2] = {{0, 1}, {0, 2}, {1, 3}, {2, 3}};
    const UInt *end = branch_log_end;
    stretch *stretches = attributing ? running_thread->stretches : NULL;
    HWord outcomes = history;
    ULong misses = 0;
    for (const UInt *entry = branch_log; entry < end; entry++) {
        UInt is_taken = *entry & 1;
        UChar *counter = &counters[outcomes % HISTORIES][(*entry >> 1) % ADDRESSES];
        UInt is_wrong = *counter / 2 ^ is_taken;
        *counter = next_counter[*counter][is_taken];
        outcomes = 2 * outcomes + is_taken;
        misses += is_wrong;
        if (stretches)
            stretches[*entry >> (32 - STRETCH_INDEX_BITS)].branch_misses += is_wrong;
    }
    history = outcomes;
    totals.of[HWT_COST_CONDITIONAL_BRANCHES] += (ULong)(end - branch_log);
    totals.of[HWT_COST_CONDITIONAL_MISSES] += misses;
    branch_log_end = branch_log;
}

void branch_indirectly(Addr target, site *s)
{
    Addr *prediction = &targets[instruction_number(s) % TARGETS];
    Bool is_wrong = *prediction != target;
    *prediction = target;
    totals.of[HWT_COST_INDIRECT_BRANCHES]++;
    if (is_wrong)
        count_at(s, HWT_COST_INDIRECT_MISSES);
}
