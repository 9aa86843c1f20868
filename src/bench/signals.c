/*
 * macOS keeps its counters programmed after a process has died. The rest of the library leaves
 * signals to the program's main, but here the harness is that main.
 */
#include "bench/bench.h"

#include <signal.h>

static void restore_and_die(int number)
{
    hwtally_restore();
    signal(number, SIG_DFL);
    raise(number);
}

/* A signal that the program handles or ignores is not touched. */
void hwt_bench_restore_on_signals(bool is_on)
{
    static const int fatal[] = {SIGHUP, SIGINT,  SIGQUIT, SIGILL,  SIGTRAP, SIGABRT, SIGBUS,
                                SIGFPE, SIGSEGV, SIGPIPE, SIGALRM, SIGTERM, SIGXCPU};
    for (size_t i = 0; i < HWT_LENGTH(fatal); i++) {
        struct sigaction old, wanted = {.sa_handler = is_on ? restore_and_die : SIG_DFL};
        sigfillset(&wanted.sa_mask);
        if (sigaction(fatal[i], NULL, &old) == 0 &&
            old.sa_handler == (is_on ? SIG_DFL : restore_and_die))
            sigaction(fatal[i], &wanted, NULL);
    }
}
