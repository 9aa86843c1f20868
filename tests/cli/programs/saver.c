/*
 * A program that saves through the library, and exits with 70 if that has changed its state.
 *
 *   saver save FILE     hwtally_regions_save
 *   saver pending FILE  the same, with a SIGPIPE of its own blocked and waiting
 *   saver print         hwtally_regions_print, to standard output
 *   saver exit          marks a region, and leaves the report to the environment
 *   saver bench OPTION...
 */
#include <hwtally/bench.h>
#include <hwtally/regions.h>

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

enum { EXIT_CHANGED = 70, EXIT_NOT_SAVED = 125, MOST_GROUPS = 64, SIGNAL_END = 32 };

typedef struct state {
    uid_t user;
    gid_t group, groups[MOST_GROUPS];
    int group_count, is_dumpable, death_signal;
    int is_default[SIGNAL_END], is_blocked[SIGNAL_END], is_pending[SIGNAL_END];
} state;

static state present_state(void)
{
    state now = {.user = geteuid(), .group = getegid()};
    now.group_count = getgroups(MOST_GROUPS, now.groups);
#ifdef __linux__
    now.is_dumpable = prctl(PR_GET_DUMPABLE, 0L, 0L, 0L, 0L);
    prctl(PR_GET_PDEATHSIG, &now.death_signal, 0L, 0L, 0L);
#endif
    sigset_t blocked, pending;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    sigpending(&pending);
    for (int number = 1; number < SIGNAL_END; number++) {
        struct sigaction action;
        now.is_default[number] =
            sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_DFL;
        now.is_blocked[number] = sigismember(&blocked, number);
        now.is_pending[number] = sigismember(&pending, number);
    }
    return now;
}

static void count_up(hwtally_bench *bench)
{
    unsigned count = 0;
    HWTALLY_BENCH_LOOP (bench) {
        count++;
        HWTALLY_KEEP(count);
    }
}

static int run(int argc, char **argv)
{
    if (strcmp(argv[0], "bench") == 0) {
        hwtally_bench_register(&(hwtally_benchmark){
            .size = sizeof(hwtally_benchmark), .name = "count", .function = count_up});
        return hwtally_bench_main(argc, argv);
    }
    hwtally_error err;
    int is_left_to_exit = strcmp(argv[0], "exit") == 0;
    int code = is_left_to_exit ? HWTALLY_OK : hwtally_regions_enable("wall-time", NULL, &err);
    hwtally_begin("part");
    hwtally_end("part");
    if (!code && !is_left_to_exit)
        code = argc > 1 ? hwtally_regions_save(argv[1], &err) : hwtally_regions_print(stdout, &err);
    if (code)
        fprintf(stderr, "hwtally: %s\n  fix: %s\n", err.cause, err.remedy);
    return code ? EXIT_NOT_SAVED : 0;
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return EXIT_CHANGED;
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, (long)SIGKILL, 0L, 0L, 0L);
#endif
    if (strcmp(argv[1], "pending") == 0) {
        sigset_t one;
        sigemptyset(&one);
        sigaddset(&one, SIGPIPE);
        sigprocmask(SIG_BLOCK, &one, NULL);
        raise(SIGPIPE);
    }
    state before = present_state();
    int status = run(argc - 1, argv + 1);
    state after = present_state();
    return memcmp(&before, &after, sizeof before) == 0 ? status : EXIT_CHANGED;
}
