/* What hwtally does with signals: end the measurement in good order, or at least tidy up. */
#ifndef CLI_PROCESS_SIGNALS_H
#define CLI_PROCESS_SIGNALS_H

#include <hwtally/error.h>

#include <stdbool.h>
#include <sys/types.h>

/* With is_measuring, INT, TERM, HUP and QUIT ask for a stop; otherwise they end the process. */
int signals_take_over(bool is_measuring, hwtally_error *err);

/* Has INT ask for a stop even if it was ignored, as it is in a script's background jobs. */
void signals_catch_interrupt(void);

/* The signal that asked for a stop, or 0. */
int signals_stop_request(void);

/* It is readable once a signal has come, so that poll cannot miss one. */
int signals_fd(void);

/* Sends the child, if it is above 0, those signals that came to hwtally alone. */
void signals_pass_on(pid_t child);

/* "SIGSEGV", or else the number. Valid until the next call. */
const char *signal_name(int number);

#endif
