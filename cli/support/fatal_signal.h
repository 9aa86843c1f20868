/* Undoing machine-wide changes when a signal ends the command. */
#ifndef CLI_SUPPORT_FATAL_SIGNAL_H
#define CLI_SUPPORT_FATAL_SIGNAL_H

/* restore must be async-signal-safe. It is called with root's rights, if the command has them. */
void on_fatal_signal(void (*restore)(void));

/* Returns to root, calls restore, and lets the signal end the process. */
void fatal_signal_handler(int number);

#endif
