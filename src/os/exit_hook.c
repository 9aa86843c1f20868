#include "os/exit_hook.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

typedef void exit_hook(void);

static _Atomic(exit_hook *) pending;
static pthread_t exiting_thread;
static _Atomic bool has_exiting_thread;

void hwt_set_exit_hook(void (*hook)(void))
{
    atomic_store(&pending, hook);
}

void hwt_run_exit_hook(void)
{
    exit_hook *hook = atomic_exchange(&pending, NULL);
    if (hook)
        hook();
    if (!has_exiting_thread)
        exiting_thread = pthread_self();
    has_exiting_thread = true;
}

/* GCC drops the priority of a function that was first declared without one. */
HWT_LATE_DESTRUCTOR static void run_exit_hook_late(void)
{
    hwt_run_exit_hook();
}

bool hwt_is_past_exit_hook(void)
{
    return has_exiting_thread && pthread_equal(exiting_thread, pthread_self());
}
