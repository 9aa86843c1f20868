#include "measure/simulated/gaps.h"

#include "measure/meter.h"

#include <signal.h>

#define KILLED_REMEDY "let each process exit, or stop it with a signal other than SIGKILL"

#define set_gap(gap, ...) hwt_set_error(gap, HWTALLY_ERR_SYSTEM, 0, __VA_ARGS__)

static void set_thread_gap(hwtally_error *gap)
{
    set_gap(gap, "run the program with fewer threads",
            "a process had over %d threads at once, which is the simulator's limit",
            SIMULATED_MAX_THREADS);
}

void find_simulator_gap(const simulator_records *records, const valgrind_log *log,
                        const run_end *end, const hwtally_error *damage, hwtally_error *gap)
{
    bool has_started = records->by_type[HWT_RECORD_PROGRAM];
    if (records->is_of_other_release)
        set_gap(gap, "install hwtally again, whole",
                "the simulator is from another release of hwtally than this command");
    else if (*records->illegal_place)
        set_gap(gap,
                "build the program without -march=native, AVX-512 or SVE; or build hwtally again "
                "with a newer Valgrind",
                "Valgrind %s cannot run the instruction at %s", records->valgrind_version,
                records->illegal_place);
    else if (log->has_too_many_threads)
        set_thread_gap(gap);
    else if (*log->first_error)
        set_gap(gap, "try `--simulator callgrind`, and " HWT_REPORT_BUG, "the simulator failed: %s",
                log->first_error);
    else if (log->has_refused_program)
        set_gap(gap, "run a copy of it that has no set-uid bit or capabilities",
                "the command tried to run a program that gains privileges, which Valgrind refuses");
    else if (end->left_processes)
        set_gap(gap, LEFT_PROCESSES_REMEDY, LEFT_PROCESSES_REASON);
    else if (damage->code)
        *gap = *damage;
    else if (!has_started && end->signal && end->signal != SIGTERM && end->signal != SIGINT)
        set_gap(gap, "install hwtally again, or use `--simulator callgrind`",
                "the simulator was killed by signal %d before it had started the command",
                end->signal);
    else if (!has_started)
        set_gap(gap,
                "check that the command is a 64-bit program or a script for one, is not set-uid, "
                "and has no low `ulimit -v`; if so, install hwtally again",
                "the simulator did not start the command");
    else if (!every_program_started(records))
        set_gap(gap, "run only 64-bit programs, or use `--simulator callgrind`",
                "the simulator could not start a program that the command executed");
    else if (!every_process_ended(records))
        set_gap(gap, KILLED_REMEDY, "a process was killed before it could report its counts");
}

void find_callgrind_gap(const process_totals *dumps, const valgrind_log *log, const run_end *end,
                        const hwtally_error *damage, hwtally_error *gap)
{
    static const char *const texts[][2] = {
        [GAP_UNSEEN_CALL] = {"a fork or an exec bypassed the C library, so some counts were lost",
                             "simulate the program that does the work by itself"},
        [GAP_NO_END] = {"a process was killed before it could report its counts, or a fork failed",
                        KILLED_REMEDY},
        [GAP_THREADS] = {"with --regions, the total misses threads around a fork or an exec",
                         "leave out --regions for the total"}};
    dump_gap kind = process_totals_find_gap(dumps, log->programs);
    if (end->left_processes)
        set_gap(gap, LEFT_PROCESSES_REMEDY, LEFT_PROCESSES_REASON);
    else if (log->has_too_many_threads)
        set_thread_gap(gap);
    else if (*log->first_error)
        set_gap(gap,
                "use hwtally's own simulator. Callgrind needs `--env GODEBUG=asyncpreemptoff=1` "
                "for Go, and may need a build without -march=native or -g",
                "Valgrind could not run all of the command: %s", log->first_error);
    else if (damage->code)
        *gap = *damage;
    else if (!dumps->dump_count && !end->signal)
        set_gap(gap, "see what `valgrind --tool=callgrind` says about it",
                "Valgrind did not run the command");
    else if (kind)
        set_gap(gap, texts[kind][1], "%s", texts[kind][0]);
}
