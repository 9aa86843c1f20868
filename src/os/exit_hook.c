#include "os/exit_hook.h"

#include <stdatomic.h>
#include <stddef.h>

typedef void exit_hook(void);

static _Atomic(exit_hook *) pending;

void hwt_set_exit_hook(void (*hook)(void))
{
    atomic_store(&pending, hook);
}

__attribute__((destructor)) void hwt_run_exit_hook(void)
{
    exit_hook *hook = atomic_exchange(&pending, NULL);
    if (hook)
        hook();
}
