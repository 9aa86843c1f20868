#include "instrument.h"

#include "branches.h"
#include "caches.h"
#include "mappings.h"
#include "variation.h"

#include <pub_tool_libcassert.h>
#include <pub_tool_machine.h>

UInt simulated_costs;
Bool has_reader;

typedef struct translation {
    IRSB *out;
    block *block;
    Addr address, next_address; /* of the current instruction */
    site *site;                 /* NULL after a side exit, until something is counted */
    Int shadow;                 /* the offset of the shadow registers */
    UInt stretch;               /* 0 between stretches */
    IRConst *stretch_costs;     /* what the stretch adds to packed_totals */
    Addr fetched_line;
    IRExpr *loaded_address; /* if the instruction's last access was a load; otherwise NULL */
    Int loaded_size;
} translation;

static IRExpr *word(HWord value)
{
    return IRExpr_Const(IRConst_U64(value));
}

static IRExpr *assign(translation *t, IRType type, IRExpr *value)
{
    IRTemp temporary = newIRTemp(t->out->tyenv, type);
    addStmtToIRSB(t->out, IRStmt_WrTmp(temporary, value));
    return IRExpr_RdTmp(temporary);
}

static IRExpr *compute(translation *t, IROp operation, IRExpr *left, IRExpr *right)
{
    Bool is_test = operation == Iop_CmpEQ64 || operation == Iop_CmpNE64;
    return assign(t, is_test ? Ity_I1 : Ity_I64, IRExpr_Binop(operation, left, right));
}

static IRExpr *load(translation *t, IRExpr *address)
{
    return assign(t, Ity_I64, IRExpr_Load(Iend_LE, Ity_I64, address));
}

static void store(translation *t, IRExpr *address, IRExpr *value)
{
    addStmtToIRSB(t->out, IRStmt_Store(Iend_LE, address, value));
}

/* With a guard of NULL, the function is always called. */
static void call(translation *t, IRExpr *guard, HWord function, IRExpr **arguments)
{
    IRDirty *dirty = unsafeIRDirty_0_N(0, "simulator", (void *)function, arguments);
    if (guard)
        dirty->guard = guard;
    addStmtToIRSB(t->out, IRStmt_Dirty(dirty));
}

/* The stack is taken before the block has changed any register. */
static void begin_stretch(translation *t)
{
    Bool is_first = t->block->site_count == 0;
    t->stretch = stretch_create(t->block);
    if (is_first)
        addStmtToIRSB(t->out, IRStmt_Put(t->shadow + SHADOW_RUNNING_BLOCK, word(t->stretch)));
    if (attributing) {
        IRExpr *stretches = assign(t, Ity_I64, IRExpr_Get(t->shadow + SHADOW_STRETCHES, Ity_I64));
        IRExpr *countdown = compute(t, Iop_Add64, stretches, word(t->stretch * sizeof(stretch)));
        IRExpr *after = compute(t, Iop_Sub64, load(t, countdown), word(1));
        store(t, countdown, after);
        if (is_first)
            call(t, compute(t, Iop_CmpEQ64, after, word((HWord)-1)), (HWord)block_take_stack,
                 mkIRExprVec_1(word((HWord)t->block)));
    }
    t->stretch_costs = IRConst_U64(0);
    IRExpr *sum = word((HWord)&packed_totals);
    if (t->block->adds_to_totals)
        store(t, sum, compute(t, Iop_Add64, load(t, sum), IRExpr_Const(t->stretch_costs)));
}

static site *current_site(translation *t)
{
    if (!t->stretch)
        begin_stretch(t);
    if (!t->site) {
        t->site = &t->block->sites[t->block->site_count++];
        *t->site = (site){.address = t->address, .stretch = t->stretch};
    }
    return t->site;
}

/* Within a block, only the first use of a line of code can change the cache. */
static void add_fetch(translation *t, UInt size)
{
    Addr first = t->address >> LINE_BITS, last = (t->address + size - 1) >> LINE_BITS;
    if (last == t->fetched_line)
        return;
    IRExpr *is_older = NULL;
    if (first == last || first == t->fetched_line)
        is_older =
            compute(t, Iop_CmpNE64, load(t, word((HWord)code_cache[last % L1_SETS])), word(last));
    call(t, is_older, (HWord)cache_fetch,
         mkIRExprVec_2(word(t->address), word(site_with(t->site, size))));
    t->fetched_line = last;
}

/* An instruction that Valgrind cannot decode has a size of 0. */
static void add_instruction(translation *t, Addr address, UInt size)
{
    t->address = address;
    t->next_address = address + size;
    t->site = NULL;
    t->loaded_address = NULL;
    current_site(t)->instructions = 1;
    t->stretch_costs->Ico.U64++;
    if (simulated_costs & HWT_CACHE_COSTS)
        add_fetch(t, size ? size : 1);
}

/*
 * The set is that of the first byte and the line that of the last, so an access that spans two
 * lines never matches. A set takes as many bytes as a line has.
 */
static IRExpr *is_not_latest_line(translation *t, IRExpr *address, Int size)
{
    _Static_assert(sizeof data_cache[0] == LINE_SIZE, "an address's bits give its set's offset");
    IRExpr *offset = compute(t, Iop_And64, address, word((HWord)(L1_SETS - 1) * LINE_SIZE));
    IRExpr *latest = load(t, compute(t, Iop_Add64, offset, word((HWord)data_cache)));
    IRExpr *end = size > 1 ? compute(t, Iop_Add64, address, word((HWord)size - 1)) : address;
    return compute(t, Iop_CmpNE64, latest,
                   compute(t, Iop_Shr64, end, IRExpr_Const(IRConst_U8(LINE_BITS))));
}

static void add_access(translation *t, cache_access *access, IRExpr *address, Int size,
                       IRExpr *guard)
{
    size = VG_MIN(size, LINE_SIZE);
    HWord site_and_size = site_with(current_site(t), (UInt)size);
    call(t, guard ? guard : is_not_latest_line(t, address, size), (HWord)access,
         mkIRExprVec_2(address, word(site_and_size)));
    t->loaded_address = NULL;
}

static void add_load(translation *t, IRExpr *address, Int size)
{
    add_access(t, cache_load, address, size, NULL);
    t->site->loads++;
    t->stretch_costs->Ico.U64 += 1ULL << PACKED_LOADS_SHIFT;
    t->loaded_address = address;
    t->loaded_size = size;
}

/* A store to what the instruction has just loaded cannot miss. */
static void add_store(translation *t, IRExpr *address, Int size)
{
    if (!t->loaded_address || size != t->loaded_size || !eqIRAtom(address, t->loaded_address))
        add_access(t, cache_store, address, size, NULL);
}

static Int size_of(const translation *t, const IRExpr *value)
{
    return sizeofIRType(typeOfIRExpr(t->out->tyenv, value));
}

static void add_accesses(translation *t, const IRStmt *s)
{
    if (s->tag == Ist_WrTmp && s->Ist.WrTmp.data->tag == Iex_Load) {
        add_load(t, s->Ist.WrTmp.data->Iex.Load.addr, size_of(t, s->Ist.WrTmp.data));
    } else if (s->tag == Ist_Store) {
        add_store(t, s->Ist.Store.addr, size_of(t, s->Ist.Store.data));
    } else if (s->tag == Ist_LoadG) {
        const IRLoadG *guarded = s->Ist.LoadG.details;
        IRType result, loaded;
        typeOfIRLoadGOp(guarded->cvt, &result, &loaded);
        add_access(t, cache_guarded_load, guarded->addr, sizeofIRType(loaded), guarded->guard);
    } else if (s->tag == Ist_StoreG) {
        const IRStoreG *guarded = s->Ist.StoreG.details;
        add_access(t, cache_store, guarded->addr, size_of(t, guarded->data), guarded->guard);
    } else if (s->tag == Ist_CAS) {
        const IRCAS *swap = s->Ist.CAS.details;
        add_load(t, swap->addr, size_of(t, swap->dataLo) * (swap->dataHi ? 2 : 1));
    } else if (s->tag == Ist_LLSC && s->Ist.LLSC.storedata) {
        add_store(t, s->Ist.LLSC.addr, size_of(t, s->Ist.LLSC.storedata));
    } else if (s->tag == Ist_LLSC) {
        add_load(t, s->Ist.LLSC.addr, size_of(t, IRExpr_RdTmp(s->Ist.LLSC.result)));
    } else if (s->tag == Ist_Dirty && s->Ist.Dirty.details->mFx != Ifx_None) {
        const IRDirty *dirty = s->Ist.Dirty.details;
        (dirty->mFx == Ifx_Write ? add_store : add_load)(t, dirty->mAddr, dirty->mSize);
    }
}

/* Other kinds of side exit are Valgrind's own checks. */
static void add_side_exit(translation *t, const IRStmt *s)
{
    IRJumpKind kind = s->Ist.Exit.jk;
    if ((simulated_costs & HWT_BRANCH_COSTS) &&
        (kind == Ijk_Boring || kind == Ijk_Call || kind == Ijk_Ret)) {
        current_site(t)->conditional_branches = 1;
        Bool is_inverted = s->Ist.Exit.dst->Ico.U64 == t->next_address;
        IRExpr *has_left = assign(t, Ity_I64, IRExpr_Unop(Iop_1Uto64, s->Ist.Exit.guard));
        IRExpr *entry = compute(t, is_inverted ? Iop_Sub64 : Iop_Add64,
                                word(branch_entry(t->site) + (HWord)is_inverted), has_left);
        IRExpr *end = load(t, word((HWord)&branch_log_end));
        store(t, end, assign(t, Ity_I32, IRExpr_Unop(Iop_64to32, entry)));
        store(t, word((HWord)&branch_log_end), compute(t, Iop_Add64, end, word(sizeof(UInt))));
    }
    t->site = NULL;
    t->stretch = 0;
    t->loaded_address = NULL;
}

static void add_end(translation *t)
{
    IRJumpKind kind = t->out->jumpkind;
    if ((simulated_costs & HWT_BRANCH_COSTS) && t->out->next->tag != Iex_Const &&
        (kind == Ijk_Boring || kind == Ijk_Call)) {
        current_site(t)->indirect_branches = 1;
        call(t, NULL, (HWord)branch_indirectly, mkIRExprVec_2(t->out->next, word((HWord)t->site)));
    }
    if (kind == Ijk_NoDecode && t->next_address == t->address)
        call(t, NULL, (HWord)mappings_report_illegal, mkIRExprVec_1(word(t->address)));
}

static Bool leaves_span(const IRConst *target, Addr start)
{
    return target->Ico.U64 / SPAN_SIZE > start / SPAN_SIZE;
}

/*
 * Valgrind takes no step for a jump to beyond the block's last instruction, so a time slice could
 * be of any length. An instruction at the top of memory makes every jump from the block a step.
 */
static void limit_time_slice(IRSB *out, Addr start)
{
    Bool leaves = out->next->tag == Iex_Const && leaves_span(out->next->Iex.Const.con, start);
    for (Int i = 0; i < out->stmts_used; i++)
        leaves |= out->stmts[i]->tag == Ist_Exit && leaves_span(out->stmts[i]->Ist.Exit.dst, start);
    if (leaves)
        addStmtToIRSB(out, IRStmt_IMark(~(Addr)0 - 1, 1, 0));
}

static UInt count_statements(const IRSB *in, IRStmtTag tag)
{
    UInt count = 0;
    for (Int i = 0; i < in->stmts_used; i++)
        count += in->stmts[i]->tag == tag;
    return count;
}

IRSB *instrument_block(IRSB *in, Addr address, const VexGuestLayout *layout)
{
    UInt most_sites = count_statements(in, Ist_IMark) + count_statements(in, Ist_Exit);
    translation t = {.out = deepCopyIRSBExceptStmts(in),
                     .block = block_create(address, most_sites),
                     .shadow = layout->total_sizeB};
    tl_assert(count_statements(in, Ist_Exit) <= MOST_BRANCHES_IN_BLOCK);
    t.block->adds_to_totals = has_reader || !attributing;
    /* What comes before the first instruction is Valgrind's check for changed code. */
    Int i = 0;
    while (in->stmts[i]->tag != Ist_IMark)
        addStmtToIRSB(t.out, in->stmts[i++]);
    if (attributing)
        mappings_announce(in->stmts[i]->Ist.IMark.addr);
    for (; i < in->stmts_used; i++) {
        IRStmt *s = in->stmts[i];
        if (s->tag == Ist_IMark)
            add_instruction(&t, s->Ist.IMark.addr, s->Ist.IMark.len);
        else if (s->tag == Ist_Exit)
            add_side_exit(&t, s);
        else if (simulated_costs & HWT_CACHE_COSTS)
            add_accesses(&t, s);
        if (s->tag == Ist_Dirty)
            variation_note_helper(s->Ist.Dirty.details->cee->name, t.address);
        addStmtToIRSB(t.out, s);
    }
    add_end(&t);
    limit_time_slice(t.out, address);
    return t.out;
}
