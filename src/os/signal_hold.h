/* Keeping signals from ending the program in the middle of a write. */
#ifndef HWT_OS_SIGNAL_HOLD_H
#define HWT_OS_SIGNAL_HOLD_H

#include <signal.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct hwt_os_signal_hold {
    sigset_t old_mask, old_pending;
    int cancel_state;
    int quiet_fd; /* macOS: a copy of fd, which may be closed meanwhile; or -1 */
} hwt_os_signal_hold;

/*
 * Between these two, this thread is not cancelled, and its writes to fd fail with EPIPE or EFBIG
 * where they would raise a signal. With holds_all, signals that others send wait too.
 */
void hwt_os_hold_signals(hwt_os_signal_hold *hold, int fd, bool holds_all);
void hwt_os_release_signals(const hwt_os_signal_hold *hold);

/* Flushes a stream during a hold, and leaves nothing for exit to try again. Returns 0 or an errno.
 */
int hwt_os_flush_held(FILE *stream);

/* Whether a signal is waiting that will end the process at the release: one with no handler, or
 * with fatal_handler, which may be NULL. */
bool hwt_os_holds_fatal_signal(const hwt_os_signal_hold *hold, void (*fatal_handler)(int));

#endif
