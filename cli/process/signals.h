/* Signal handling: stop the measurement in an orderly way, or at least clean up before dying. */
#ifndef CLI_PROCESS_SIGNALS_H
#define CLI_PROCESS_SIGNALS_H

#include <hwtally/error.h>

#include <stdbool.h>
#include <sys/types.h>

/*
 * Installs the handlers. With is_measuring, INT, TERM, HUP and QUIT request a stop; otherwise they
 * end the process.
 */
int signals_take_over(bool is_measuring, hwtally_error *err);

/* Makes INT request a stop even if it was ignored, as it is in a script's background jobs. */
void signals_catch_interrupt(void);

/*
 * While delayed, Ctrl-Z only makes signals_fd readable, for commands that the terminal's signal
 * does not reach. signals_suspend then does what it asked, and returns once hwtally is continued.
 */
void signals_delay_suspension(bool is_delayed);
bool signals_want_suspension(void);
void signals_suspend(void);

/* Returns the signal that requested a stop, or 0. */
int signals_stop_request(void);

/* How many have requested one, so that a step that follows a stop can be stopped in turn. */
int signals_stop_count(void);

/* A descriptor that is readable once a signal has arrived, so that poll cannot miss one. */
int signals_fd(void);

/* Empties signals_fd and, if child is above 0, forwards the signals that reached only hwtally. */
void signals_pass_on(pid_t child);

/* "SIGSEGV", or else the number. Valid until the next call. */
const char *signal_name(int number);

#endif
