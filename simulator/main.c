/*
 * The simulator: a Valgrind tool that counts a program on a model of a CPU. This file follows the
 * life of a process. Only the hwtally command runs it, with these options:
 *
 *   --records-file=PIPE   where to send the records of simulated/protocol.h
 *   --costs=MASK          what to simulate
 *   --code=yes|no         whether to send counts by instruction, with their stacks
 */
#include "blocks.h"
#include "branches.h"
#include "core.h"
#include "instrument.h"
#include "mappings.h"
#include "records.h"
#include "requests.h"
#include "variation.h"

#include <pub_tool_libcassert.h>
#include <pub_tool_libcprint.h>
#include <pub_tool_libcproc.h>
#include <pub_tool_options.h>
#include <pub_tool_vki.h>
#include <pub_tool_vkiscnums.h>

static hwt_costs already_sent;
static Bool is_in_translated_code;

static void send_totals(hwt_record_type type)
{
    for (thread *t = live_threads; t; t = t->next)
        blocks_send(t);
    hwt_totals_record *body = record_add(type, sizeof *body);
    *body = (hwt_totals_record){costs_since(process_costs(), &already_sent), variation};
    already_sent = totals;
    records_flush();
}

static void send_at_once(hwt_record_type type)
{
    record_add(type, 0);
    records_flush();
}

static void before_fork(ThreadId tid)
{
    (void)tid;
    variation |= HWT_USES_PROCESSES;
    records_flush();
}

static void in_parent(ThreadId tid)
{
    (void)tid;
    send_at_once(HWT_RECORD_FORK);
}

/* What was counted before the fork is the parent's to send. */
static void in_child(ThreadId tid)
{
    thread_run(tid);
    for (thread *t = live_threads, *next; t; t = next) {
        next = t->next;
        if (t != running_thread)
            thread_free(t);
    }
    running_thread->id = (UInt)VG_(gettid)();
    running_thread->stretch_count = running_thread->other_count = 0;
    running_thread->at_last_mark = running_thread_costs();
    already_sent = totals;
    record_start(HWT_RECORD_CHILD);
    mappings_announce_again();
}

static Bool is_exec(UInt number)
{
    return number == __NR_execve || number == __NR_execveat;
}

static void before_call(ThreadId tid, UInt number, UWord *arguments, UInt argument_count)
{
    (void)tid, (void)arguments, (void)argument_count;
    if (is_exec(number))
        send_totals(HWT_RECORD_EXEC);
}

/* Only a program that handles faults can see its registers at one, and keeping them is slow. */
static void note_signal_handler(UWord number, const UWord *action)
{
    Bool is_fault = number == VKI_SIGSEGV || number == VKI_SIGBUS || number == VKI_SIGFPE;
    if (!is_fault || !action || *action <= (UWord)VKI_SIG_IGN ||
        VG_(clo_px_file_backed) == VexRegUpdAllregsAtMemAccess)
        return;
    VG_(clo_px_file_backed) = VexRegUpdAllregsAtMemAccess;
    core_discard_translations();
}

/* A JIT may write through a second view of a file, and a program may patch its own text. */
static Bool makes_changeable_file_code(UInt number, const UWord *arguments)
{
    if ((number != __NR_mmap && number != __NR_mprotect) || !(arguments[2] & VKI_PROT_EXEC))
        return False;
    if (number == __NR_mprotect)
        return *mapped_file(arguments[0]) != '\0';
    return !(arguments[3] & VKI_MAP_ANONYMOUS) &&
           ((arguments[3] & VKI_MAP_SHARED) || (arguments[2] & VKI_PROT_WRITE));
}

static void after_call(ThreadId tid, UInt number, UWord *arguments, UInt argument_count,
                       SysRes result)
{
    (void)argument_count;
    if (is_exec(number))
        send_at_once(HWT_RECORD_RESUME);
    if (sr_isError(result))
        return;
    variation_note_call(number, arguments);
    if (number == __NR_rt_sigaction)
        note_signal_handler(arguments[0], (const UWord *)arguments[1]);
    if (makes_changeable_file_code(number, arguments))
        core_check_file_code();
    thread *t = thread_of(tid);
    if (number == __NR_prctl && arguments[0] == VKI_PR_SET_NAME)
        VG_(strncpy)(t->name, (const HChar *)arguments[1], sizeof t->name - 1);
}

static void on_thread_create(ThreadId parent, ThreadId child)
{
    variation |= live_threads ? HWT_USES_THREADS : 0;
    thread_create(parent, child);
}

static void on_thread_exit(ThreadId tid)
{
    blocks_send(thread_of(tid));
    thread_free(thread_of(tid));
}

static void on_entering_code(ThreadId tid, ULong blocks_run)
{
    (void)blocks_run;
    thread_run(tid);
    blocks_prepare_thread(tid);
    is_in_translated_code = True;
}

static void on_leaving_code(ThreadId tid, ULong blocks_run)
{
    (void)tid, (void)blocks_run;
    is_in_translated_code = False;
    branches_predict();
}

/* Only a fault is delivered in the middle of a block. */
static void before_signal(ThreadId tid, Int number, Bool is_on_own_stack)
{
    (void)number, (void)is_on_own_stack;
    if (is_in_translated_code)
        block_note_fault(tid);
}

static IRSB *on_translation(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
                            const VexGuestExtents *extents, const VexArchInfo *host,
                            IRType guest_word, IRType host_word)
{
    (void)extents, (void)host, (void)guest_word, (void)host_word;
    return instrument_block(in, closure->nraddr, layout);
}

static void on_discard(Addr address, VexGuestExtents extents)
{
    (void)extents;
    block_discard(address);
}

static Bool take_option(const HChar *option)
{
    if (VG_STREQN(8, option, "--costs="))
        simulated_costs = (UInt)VG_(strtoll10)(option + 8, NULL);
    else if (VG_STREQN(7, option, "--code="))
        attributing = VG_STREQ(option + 7, "yes");
    else
        return VG_STREQN(10, option, "--records-");
    return True;
}

static void print_usage(void)
{
    VG_(printf)("    run this through `hwtally stat --simulate`\n");
}

static void start(void)
{
    Int fd = core_open_pipe("--records");
    if (fd < 0) {
        print_usage();
        VG_(exit)(1);
    }
    core_open_pipe("--log");
    records_open(fd);
    record_start(HWT_RECORD_PROGRAM);
}

static void finish(Int exit_status)
{
    (void)exit_status;
    send_totals(HWT_RECORD_EXIT);
}

static void register_tool(void)
{
    VG_(details_name)("hwtally");
    VG_(details_description)("a simulated PMU");
    VG_(details_copyright_author)("With Valgrind's core, this program is under Valgrind's GPL.");
    VG_(details_bug_reports_to)("the hwtally project");
    VG_(details_avg_translation_sizeB)(400);
    VG_(basic_tool_funcs)(start, on_translation, finish);
    VG_(needs_command_line_options)(take_option, print_usage, print_usage);
    VG_(needs_client_requests)(answer_request);
    VG_(needs_superblock_discards)(on_discard);
    VG_(needs_syscall_wrapper)(before_call, after_call);
    VG_(track_pre_thread_ll_create)(on_thread_create);
    VG_(track_pre_thread_ll_exit)(on_thread_exit);
    VG_(track_start_client_code)(on_entering_code);
    VG_(track_stop_client_code)(on_leaving_code);
    VG_(track_pre_deliver_signal)(before_signal);
    VG_(atfork)(before_fork, in_parent, in_child);

    /* Chasing would merge `a && b`, and count b even when it is skipped. */
    VG_(clo_vex_control).guest_chase = False;
    VG_(clo_vex_control).iropt_unroll_thresh = 0;
    /* A JIT's code always keeps its registers up to date; see note_signal_handler for the rest. */
    VG_(clo_vex_control).iropt_register_updates_default = VexRegUpdAllregsAtMemAccess;
    VG_(clo_px_file_backed) = VexRegUpdSpAtMemAccess;
}

VG_DETERMINE_INTERFACE_VERSION(register_tool)
