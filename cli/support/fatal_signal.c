#include "support/fatal_signal.h"

#include "support/invoker.h"

#include <signal.h>

static void (*restore_machine)(void);

void on_fatal_signal(void (*restore)(void))
{
    restore_machine = restore;
}

void fatal_signal_handler(int number)
{
    invoker_abandon();
    if (restore_machine)
        restore_machine();
    /* XNU ignores SA_RESETHAND for SIGILL and SIGTRAP. */
    signal(number, SIG_DFL);
    raise(number);
}
