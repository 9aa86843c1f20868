#include "regions/suspend.h"

#include "os/side_stack.h"

#include <stddef.h>

_Atomic int hwt_regions_are_off;
HWT_THREAD_LOCAL hwt_region_thread *hwt_own_regions;

static HWT_THREAD_LOCAL unsigned suspensions;

hwt_region_thread *hwt_suspend_regions(void)
{
    hwt_region_thread *thread = hwt_own_regions;
    hwt_own_regions = NULL;
    suspensions++;
    return thread;
}

void hwt_resume_regions(hwt_region_thread *thread)
{
    hwt_own_regions = thread;
    suspensions--;
}

bool hwt_regions_are_suspended(void)
{
    return suspensions > 0;
}

int hwt_work_unmarked(int (*work)(void *context), void *context)
{
    hwt_region_thread *thread = hwt_suspend_regions();
    int result = hwt_os_on_side_stack(work, context);
    hwt_resume_regions(thread);
    return result;
}
