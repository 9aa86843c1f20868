#include "process/signals.h"

#include "base/error.h"
#include "support/fatal_signal.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static volatile sig_atomic_t stop_request, stop_count, wants_suspension;
static int wake_pipe[2] = {-1, -1};

/* A terminal signals its whole foreground group, the child included. */
static bool came_from_terminal(int number, const siginfo_t *info)
{
    if (number != SIGINT && number != SIGQUIT)
        return false;
#ifdef SI_KERNEL
    return info->si_code == SI_KERNEL;
#else
    /* macOS has no SI_KERNEL, so assume the terminal if hwtally is in the foreground. */
    (void)info;
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (tcgetpgrp(fd) == getpgrp())
            return true;
    return false;
#endif
}

static void note_signal(int number, siginfo_t *info, void *context)
{
    (void)context;
    int saved_errno = errno;
    if (number != SIGUSR1 && number != SIGUSR2) {
        stop_request = number;
        stop_count++;
    }
    unsigned char to_pass_on = came_from_terminal(number, info) ? 0 : (unsigned char)number;
    if (write(wake_pipe[1], &to_pass_on, 1) < 0)
        errno = saved_errno;
}

static struct sigaction stop_action(void)
{
    struct sigaction action = {.sa_sigaction = note_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigfillset(&action.sa_mask);
    return action;
}

/* A signal that was ignored when we started, as under nohup, stays ignored. */
static void handle(const int *numbers, size_t count, struct sigaction action)
{
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < count; i++) {
        struct sigaction old;
        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(numbers[i], &action, NULL);
    }
}

int signals_take_over(bool is_measuring, hwtally_error *err)
{
    static const int stopping[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};
    static const int fatal[] = {SIGSEGV, SIGBUS,  SIGILL,    SIGFPE,  SIGABRT, SIGTRAP,
                                SIGSYS,  SIGALRM, SIGVTALRM, SIGPROF, SIGXCPU, SIGPIPE};
    const struct sigaction die = {.sa_handler = fatal_signal_handler,
                                  .sa_flags = (int)SA_RESETHAND};
    /* These would otherwise end hwtally silently, with a file half written. */
    signal(SIGXFSZ, SIG_IGN);
    if (is_measuring)
        signal(SIGPIPE, SIG_IGN);
    handle(fatal, HWT_LENGTH(fatal), die);
    if (!is_measuring) {
        handle(stopping, HWT_LENGTH(stopping), die);
        return HWTALLY_OK;
    }
    if (pipe(wake_pipe) < 0)
        return hwt_fail_errno(err, HWTALLY_ERR_LIMIT, errno, "raise the limit with `ulimit -n`",
                              "cannot make a pipe");
    for (size_t i = 0; i < HWT_LENGTH(wake_pipe); i++) {
        fcntl(wake_pipe[i], F_SETFL, O_NONBLOCK);
        fcntl(wake_pipe[i], F_SETFD, FD_CLOEXEC);
    }
    handle(stopping, HWT_LENGTH(stopping), stop_action());
    return HWTALLY_OK;
}

void signals_catch_interrupt(void)
{
    struct sigaction action = stop_action();
    sigaction(SIGINT, &action, NULL);
}

static void note_suspension(int number)
{
    (void)number;
    int saved_errno = errno;
    wants_suspension = true;
    if (write(wake_pipe[1], "", 1) < 0)
        errno = saved_errno;
}

void signals_delay_suspension(bool is_delayed)
{
    struct sigaction old,
        action = {.sa_handler = is_delayed ? note_suspension : SIG_DFL, .sa_flags = SA_RESTART};
    if (sigaction(SIGTSTP, NULL, &old) == 0 && old.sa_handler != SIG_IGN)
        sigaction(SIGTSTP, &action, NULL);
}

bool signals_want_suspension(void)
{
    return wants_suspension;
}

void signals_suspend(void)
{
    wants_suspension = false;
    signals_delay_suspension(false);
    raise(SIGTSTP);
}

int signals_stop_request(void)
{
    return stop_request;
}

int signals_stop_count(void)
{
    return stop_count;
}

int signals_fd(void)
{
    return wake_pipe[0];
}

void signals_pass_on(pid_t child)
{
    unsigned char number;
    while (read(wake_pipe[0], &number, 1) == 1)
        if (number && child > 0)
            kill(child, number);
}

const char *signal_name(int number)
{
#define NAMED(signal)   \
    {                   \
        signal, #signal \
    }
    static const struct {
        int number;
        const char *name;
    } names[] = {NAMED(SIGHUP),  NAMED(SIGINT),  NAMED(SIGQUIT), NAMED(SIGILL),  NAMED(SIGTRAP),
                 NAMED(SIGABRT), NAMED(SIGBUS),  NAMED(SIGFPE),  NAMED(SIGKILL), NAMED(SIGUSR1),
                 NAMED(SIGSEGV), NAMED(SIGUSR2), NAMED(SIGPIPE), NAMED(SIGALRM), NAMED(SIGTERM),
                 NAMED(SIGXCPU), NAMED(SIGXFSZ), NAMED(SIGSYS)};
    static char unnamed[24];
    for (size_t i = 0; i < HWT_LENGTH(names); i++)
        if (names[i].number == number)
            return names[i].name;
    hwt_format(unnamed, sizeof unnamed, "signal %d", number);
    return unnamed;
}
