#include "blocks.h"

#include "branches.h"
#include "records.h"

#include <pub_tool_deduppoolalloc.h>
#include <pub_tool_hashtable.h>
#include <pub_tool_libcassert.h>
#include <pub_tool_machine.h>
#include <pub_tool_stacktrace.h>
#include <pub_tool_threadstate.h>
#include <pub_tool_xarray.h>

Bool attributing;

/* Hands out the indexes of an array, and those that are given back again. */
typedef struct index_pool {
    XArray *free;
    UInt end;
} index_pool;

static VgHashTable *blocks;
static XArray *owners; /* by stretch: its block */
static index_pool stretch_indexes, other_indexes;
static DedupPoolAlloc *stacks;

static XArray *new_list(Word item_size)
{
    return VG_(newXA)(VG_(malloc), "blocks", VG_(free), item_size);
}

static UInt take_index(index_pool *pool)
{
    Word free_count = VG_(sizeXA)(pool->free);
    if (free_count == 0)
        return ++pool->end;
    UInt index = *(UInt *)VG_(indexXA)(pool->free, free_count - 1);
    VG_(dropTailXA)(pool->free, 1);
    return index;
}

/* Returns the array, with zeroed room for every index of the pool. */
static void *with_room(void *items, UInt *count, SizeT size, const index_pool *pool)
{
    if (*count > pool->end)
        return items;
    UInt known = *count;
    *count = pool->end + pool->end / 4 + 1024;
    items = VG_(realloc)("counts", items, *count * size);
    VG_(memset)((HChar *)items + known * size, 0, (*count - known) * size);
    return items;
}

block *block_create(Addr address, UInt most_sites)
{
    if (!blocks) {
        blocks = VG_(HT_construct)("blocks");
        owners = new_list(sizeof(block *));
        stretch_indexes.free = new_list(sizeof(UInt));
        other_indexes.free = new_list(sizeof(UInt));
        stacks = VG_(newDedupPA)(1 << 20, sizeof(Addr), VG_(malloc), "stacks", VG_(free));
    }
    block *b = VG_(calloc)("block", 1, sizeof *b + most_sites * sizeof(site));
    b->address = address;
    VG_(HT_add_node)(blocks, b);
    return b;
}

UInt stretch_create(block *owner)
{
    UInt index = take_index(&stretch_indexes);
    tl_assert(index < 1U << STRETCH_INDEX_BITS);
    while (VG_(sizeXA)(owners) <= index)
        VG_(addToXA)(owners, &owner);
    *(block **)VG_(indexXA)(owners, index) = owner;
    return index;
}

void blocks_prepare_thread(ThreadId tid)
{
    thread *t = running_thread;
    if (!attributing)
        return;
    t->stretches = with_room(t->stretches, &t->stretch_count, sizeof(stretch), &stretch_indexes);
    VG_(set_shadow_regs_area)(tid, 1, SHADOW_STRETCHES, sizeof(Addr), (const UChar *)&t->stretches);
}

void count_at(site *s, hwt_cost cost)
{
    thread *t = running_thread;
    totals.of[cost]++;
    if (!attributing)
        return;
    if (UNLIKELY(!s->other_costs))
        s->other_costs = take_index(&other_indexes);
    if (UNLIKELY(s->other_costs >= t->other_count))
        t->other_costs =
            with_room(t->other_costs, &t->other_count, sizeof(hwt_costs), &other_indexes);
    t->other_costs[s->other_costs].of[cost]++;
}

static ULong unsent_runs(const thread *t, const site *s)
{
    if (s->stretch >= t->stretch_count)
        return 0;
    return (ULong)(t->stretches[s->stretch].last_countdown - t->stretches[s->stretch].countdown);
}

static void add_runs(uint64_t *costs, const site *s, ULong runs)
{
    costs[HWT_COST_INSTRUCTIONS] += runs * s->instructions;
    costs[HWT_COST_LOADS] += runs * s->loads;
}

/* Takes what the thread has counted at the site. */
static hwt_costs take_costs(thread *t, const site *s, ULong runs)
{
    hwt_costs costs = {0};
    if (s->other_costs && s->other_costs < t->other_count) {
        costs = t->other_costs[s->other_costs];
        t->other_costs[s->other_costs] = (hwt_costs){0};
    }
    add_runs(costs.of, s, runs);
    costs.of[HWT_COST_CONDITIONAL_BRANCHES] += runs * s->conditional_branches;
    costs.of[HWT_COST_INDIRECT_BRANCHES] += runs * s->indirect_branches;
    if (s->conditional_branches && runs) {
        costs.of[HWT_COST_CONDITIONAL_MISSES] = t->stretches[s->stretch].branch_misses;
        t->stretches[s->stretch].branch_misses = 0;
    }
    return costs;
}

static Bool has_only_instructions(const block *b)
{
    for (const site *s = b->sites; s < b->sites + b->site_count; s++)
        if (s->loads | s->conditional_branches | s->indirect_branches | s->other_costs)
            return False;
    return True;
}

/* The last run of fault's stretch stopped before that site, unless fault is NULL. */
static void send_block(thread *t, const block *b, const site *fault)
{
    if (!attributing || unsent_runs(t, b->sites) == 0)
        return;
    const Addr *callers = t->stretches[b->sites->stretch].callers;
    hwt_code_record head = {.thread = t->id,
                            .caller_count = callers ? (UShort)callers[0] : 0,
                            .cost_count = has_only_instructions(b) ? 1 : HWT_COST_COUNT};
    VG_(memcpy)(head.thread_name, t->name, sizeof t->name);
    SizeT head_size = sizeof head + head.caller_count * sizeof(Addr),
          site_size = (1 + (SizeT)head.cost_count) * sizeof(ULong),
          room = (HWT_MAX_RECORD_SIZE - sizeof(hwt_record_header) - head_size) / site_size;
    const site *end = b->sites + b->site_count;
    for (const site *s = b->sites; s < end;) {
        SizeT count = VG_MIN((SizeT)(end - s), room);
        hwt_code_record *body = record_add(HWT_RECORD_CODE, head_size + count * site_size);
        *body = head;
        ULong *words = (ULong *)(body + 1);
        for (UInt i = 1; callers && i <= head.caller_count; i++)
            *words++ = callers[i];
        for (; count > 0; count--, s++) {
            Bool was_cut = fault && s >= fault && s->stretch == fault->stretch;
            ULong runs = unsent_runs(t, s) - was_cut;
            hwt_costs costs = take_costs(t, s, runs);
            if (!b->adds_to_totals)
                add_runs(totals.of, s, runs);
            *words++ = s->address;
            for (UInt i = 0; i < head.cost_count; i++)
                *words++ = costs.of[i];
        }
    }
    for (const site *s = b->sites; s < end; s++) {
        stretch *counted = &t->stretches[s->stretch];
        counted->sent_runs += unsent_runs(t, s);
        counted->last_countdown = counted->countdown;
    }
}

void blocks_send(thread *t)
{
    if (!attributing || !blocks)
        return;
    VG_(HT_ResetIter)(blocks);
    for (const block *b; (b = VG_(HT_Next)(blocks));)
        send_block(t, b, NULL);
}

void block_discard(Addr address)
{
    block *b = VG_(HT_remove)(blocks, address);
    for (thread *t = live_threads; b && t; t = t->next)
        send_block(t, b, NULL);
    for (UInt i = 0; b && i < b->site_count; i++) {
        const site *s = &b->sites[i];
        if (s->other_costs)
            VG_(addToXA)(other_indexes.free, &s->other_costs);
        if (i > 0 && s->stretch == s[-1].stretch)
            continue;
        VG_(addToXA)(stretch_indexes.free, &s->stretch);
        for (thread *t = live_threads; t; t = t->next)
            if (s->stretch < t->stretch_count)
                t->stretches[s->stretch] = (stretch){0};
    }
    VG_(free)(b);
}

/*
 * A window is about as long as all of the block's earlier ones, within limits that follow the
 * length of the whole run. So the number of stacks grows only with the logarithm of that length.
 * Its size is varied, so that windows do not keep step with a loop of the program's.
 */
static ULong next_window(const block *b, ULong runs_so_far)
{
    static UInt seed = 1;
    ULong so_far = totals.of[HWT_COST_INSTRUCTIONS];
    ULong shortest = VG_MAX(so_far >> 16, 512), longest = VG_MAX(so_far >> 12, 2048);
    ULong instructions = VG_MIN(VG_MAX(runs_so_far * b->site_count, shortest), longest);
    ULong runs = instructions / b->site_count + 1;
    return runs / 2 + (runs * (VG_(random)(&seed) >> 16) >> 16) + 1;
}

void block_take_stack(block *b)
{
    stretch *c = &running_thread->stretches[b->sites->stretch];
    branches_predict();
    /* The run that is beginning belongs to the new window. */
    c->countdown = 0;
    send_block(running_thread, b, NULL);
    Addr stack[1 + HWT_MAX_RECORD_CALLERS];
    UInt depth = VG_(get_StackTrace)(VG_(get_running_tid)(), stack, 1 + HWT_MAX_RECORD_CALLERS,
                                     NULL, NULL, 0);
    /* Valgrind gives the last byte of each call. */
    for (UInt i = 1; i < depth; i++)
        stack[i]++;
    stack[0] = depth - 1;
    c->callers = VG_(allocEltDedupPA)(stacks, depth * sizeof(Addr), stack);
    c->last_countdown = (Long)next_window(b, c->sent_runs);
    c->countdown = c->last_countdown - 1;
}

/* Branches are counted as they happen, so the totals have none too many. */
void block_note_fault(ThreadId tid)
{
    ULong first_stretch;
    VG_(get_shadow_regs_area)
    (tid, (UChar *)&first_stretch, 1, SHADOW_RUNNING_BLOCK, sizeof first_stretch);
    const block *b = *(block **)VG_(indexXA)(owners, (Word)first_stretch);
    Addr address = VG_(get_IP)(tid);
    branches_predict();
    const site *end = b->sites + b->site_count, *fault = b->sites;
    while (fault < end && fault->address != address)
        fault++;
    if (fault == end)
        return;
    uint64_t unrun[HWT_COST_COUNT] = {0};
    for (const site *s = fault; s < end && s->stretch == fault->stretch; s++)
        add_runs(unrun, s, 1);
    for (Int i = 0; b->adds_to_totals && i < HWT_COST_COUNT; i++)
        totals.of[i] -= unrun[i];
    send_block(running_thread, b, fault);
}
