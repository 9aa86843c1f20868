#include "support/fatal_signal.h"

#include <signal.h>
#include <unistd.h>

static void (*restore_machine)(void);

void on_fatal_signal(void (*restore)(void))
{
    restore_machine = restore;
}

void fatal_signal_handler(int number)
{
    /* The signal may have come while a file was being written as the invoker. */
    if (restore_machine && (getuid() != 0 || seteuid(0) == 0))
        restore_machine();
    /* XNU ignores SA_RESETHAND for SIGILL and SIGTRAP. */
    signal(number, SIG_DFL);
    raise(number);
}
