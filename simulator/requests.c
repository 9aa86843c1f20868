#include "requests.h"

#include "blocks.h"
#include "core.h"
#include "instrument.h"
#include "records.h"
#include "threads.h"

#include <pub_tool_aspacemgr.h>
#include <pub_tool_vki.h>

/* The caches and the predictor each come whole, and start empty. */
static Bool enable(UWord mask)
{
    const UInt parts[] = {HWT_CACHE_COSTS, HWT_BRANCH_COSTS};
    Bool is_new = attributing && !has_reader;
    has_reader = True;
    for (Int i = 0; i < 2; i++)
        is_new |= (mask & parts[i]) && !(simulated_costs & parts[i]);
    simulated_costs |= (UInt)mask;
    if (is_new)
        core_discard_translations();
    return True;
}

static Bool read_costs(const hwt_costs *costs, UWord mask, Addr words)
{
    ULong chosen[HWT_COST_COUNT];
    SizeT count = 0;
    for (Int i = 0; i < HWT_COST_COUNT; i++)
        if (mask >> i & 1)
            chosen[count++] = costs->of[i];
    if (!VG_(am_is_valid_for_client)(words, count * sizeof(ULong), VKI_PROT_WRITE))
        return False;
    VG_(memcpy)((void *)words, chosen, count * sizeof(ULong));
    return True;
}

/* The library's label has a buffer of the record's size. */
static Bool mark(Addr label)
{
    static const HChar prefix[] = "hwtally ";
    hwt_mark_record *body;
    if (!VG_(am_is_valid_for_client)(label, sizeof body->label, VKI_PROT_READ) ||
        VG_(strncmp)((const HChar *)label, prefix, sizeof prefix - 1) != 0)
        return False;
    enable(0);
    hwt_costs now = running_thread_costs();
    body = record_add(HWT_RECORD_MARK, sizeof *body);
    body->costs = costs_since(&now, &running_thread->at_last_mark);
    VG_(strncpy)(body->label, (const HChar *)label, sizeof body->label - 1);
    running_thread->at_last_mark = now;
    return True;
}

static Bool begin_section(Addr name, SizeT length)
{
    enum { LONGEST_NAME = 2048 };
    length = VG_MIN(length, LONGEST_NAME);
    if (length > 0 && !VG_(am_is_valid_for_client)(name, length, VKI_PROT_READ))
        return False;
    for (thread *t = live_threads; t; t = t->next)
        blocks_send(t);
    VG_(memcpy)(record_add(HWT_RECORD_SECTION, length + 1), (const void *)name, length);
    return True;
}

Bool answer_request(ThreadId tid, UWord *request, UWord *result)
{
    (void)tid;
    if (request[0] == HWT_SIMULATOR_READ_THREAD) {
        hwt_costs costs = running_thread_costs();
        *result = read_costs(&costs, request[1], request[2]);
    } else if (request[0] == HWT_SIMULATOR_READ_PROCESS) {
        *result = read_costs(process_costs(), request[1], request[2]);
    } else if (request[0] == HWT_SIMULATOR_ENABLE) {
        *result = request[1] <= HWT_ALL_COSTS && enable(request[1]);
    } else if (request[0] == HWT_SIMULATOR_SECTION) {
        /* The answer steers the program, which must do the same work with a profile as without. */
        *result = !attributing || begin_section(request[1], request[2]);
    } else if (request[0] == HWT_SIMULATOR_MARK) {
        *result = mark(request[1]);
    } else {
        return False;
    }
    return True;
}
