#include "threads.h"

#include <pub_tool_xarray.h>

#include <pub_tool_clientstate.h>
#include <pub_tool_libcfile.h>
#include <pub_tool_libcproc.h>
#include <pub_tool_threadstate.h>

thread *live_threads, *running_thread;
hwt_costs totals;
ULong packed_totals;

static thread **by_tid;
static hwt_costs at_last_switch;

const hwt_costs *process_costs(void)
{
    totals.of[HWT_COST_INSTRUCTIONS] += (UInt)packed_totals;
    totals.of[HWT_COST_LOADS] += packed_totals >> PACKED_LOADS_SHIFT;
    packed_totals = 0;
    return &totals;
}

hwt_costs costs_since(const hwt_costs *now, const hwt_costs *before)
{
    hwt_costs difference;
    for (Int i = 0; i < HWT_COST_COUNT; i++)
        difference.of[i] = now->of[i] - before->of[i];
    return difference;
}

hwt_costs running_thread_costs(void)
{
    hwt_costs costs = costs_since(process_costs(), &at_last_switch);
    hwt_costs_add(&costs, &running_thread->costs);
    return costs;
}

thread *thread_of(ThreadId tid)
{
    return by_tid[tid];
}

void thread_create(ThreadId parent, ThreadId child)
{
    if (!by_tid)
        by_tid = VG_(calloc)("threads", VG_N_THREADS, sizeof(thread *));
    thread *added = by_tid[child] = VG_(calloc)("thread", 1, sizeof *added);
    const HChar *name =
        by_tid[parent] ? by_tid[parent]->name : VG_(basename)(VG_(args_the_exename));
    VG_(strncpy)(added->name, name, sizeof added->name - 1);
    added->next = live_threads;
    live_threads = added;
}

void thread_run(ThreadId tid)
{
    process_costs();
    if (running_thread == by_tid[tid])
        return;
    if (running_thread)
        running_thread->costs = running_thread_costs();
    at_last_switch = totals;
    running_thread = by_tid[tid];
    if (!running_thread->id)
        running_thread->id = (UInt)VG_(gettid)();
}

void thread_free(thread *gone)
{
    thread **link = &live_threads;
    while (*link != gone)
        link = &(*link)->next;
    *link = gone->next;
    if (running_thread == gone)
        running_thread = NULL;
    VG_(free)(gone->stretches);
    VG_(free)(gone->other_costs);
    VG_(free)(gone);
}
