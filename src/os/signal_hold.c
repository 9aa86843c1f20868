#include "os/signal_hold.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <time.h>
#include <unistd.h>

static const int write_signals[] = {SIGPIPE, SIGXFSZ};

void hwt_os_hold_signals(hwt_os_signal_hold *hold, int fd, bool holds_all)
{
    /* A fault cannot wait, and held back it would bypass the program's handler. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS};
    sigset_t held;
    sigemptyset(&held);
    if (holds_all)
        sigfillset(&held);
    for (size_t i = 0; i < HWT_LENGTH(faults); i++)
        sigdelset(&held, faults[i]);
    for (size_t i = 0; i < HWT_LENGTH(write_signals); i++)
        sigaddset(&held, write_signals[i]);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &hold->cancel_state);
    pthread_sigmask(SIG_BLOCK, &held, &hold->old_mask);
    sigpending(&hold->old_pending);
#ifdef F_SETNOSIGPIPE
    /* macOS would hand the signal to any other thread. */
    hold->quiet_fd = fcntl(fd, F_GETNOSIGPIPE) == 0 ? fcntl(fd, F_DUPFD_CLOEXEC, 3) : -1;
    if (hold->quiet_fd >= 0)
        fcntl(hold->quiet_fd, F_SETNOSIGPIPE, 1);
#else
    (void)fd;
#endif
}

static void discard_pending_signal(int number)
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
#ifdef __APPLE__
    sigwait(&one, &number);
#else
    sigtimedwait(&one, NULL, &(struct timespec){0});
#endif
}

void hwt_os_release_signals(const hwt_os_signal_hold *hold)
{
    int saved_errno = errno;
#ifdef F_SETNOSIGPIPE
    if (hold->quiet_fd >= 0) {
        fcntl(hold->quiet_fd, F_SETNOSIGPIPE, 0);
        close(hold->quiet_fd);
    }
#endif
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < HWT_LENGTH(write_signals); i++)
        if (sigismember(&pending, write_signals[i]) &&
            !sigismember(&hold->old_pending, write_signals[i]))
            discard_pending_signal(write_signals[i]);
    pthread_sigmask(SIG_SETMASK, &hold->old_mask, NULL);
    pthread_setcancelstate(hold->cancel_state, NULL);
    errno = saved_errno;
}

int hwt_os_flush_held(FILE *stream)
{
    /* If an earlier write failed and this flush has nothing to do, errno is all that is left. */
    int error = fflush(stream) == 0 && !ferror(stream) ? 0 : errno ? errno : EIO;
#ifdef __APPLE__
    if (error)
        fpurge(stream);
#endif
    return error;
}

bool hwt_os_holds_fatal_signal(const hwt_os_signal_hold *hold, void (*fatal_handler)(int))
{
    static const int fatal[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < HWT_LENGTH(fatal); i++) {
        struct sigaction action;
        if (sigismember(&pending, fatal[i]) && !sigismember(&hold->old_mask, fatal[i]) &&
            sigaction(fatal[i], NULL, &action) == 0 &&
            (action.sa_handler == SIG_DFL || action.sa_handler == fatal_handler))
            return true;
    }
    return false;
}
