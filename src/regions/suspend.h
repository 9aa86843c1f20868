/* The two variables that every mark looks at first, and suspending marks in the library's own work.
 */
#ifndef HWT_REGIONS_SUSPEND_H
#define HWT_REGIONS_SUSPEND_H

#include "os/posix.h"

#include <stdbool.h>

typedef struct hwt_region_thread hwt_region_thread;

/* It is 0 until the environment has been read, too. Being hidden spares each mark a load. */
extern __attribute__((visibility("hidden"))) _Atomic int hwt_regions_are_off;

/* NULL before the thread's first mark, and while its marks are suspended. */
extern HWT_THREAD_LOCAL hwt_region_thread *hwt_own_regions;

/* Marks that the thread makes between these two, say in an allocator, are ignored. They nest. */
hwt_region_thread *hwt_suspend_regions(void);
void hwt_resume_regions(hwt_region_thread *thread);
bool hwt_regions_are_suspended(void);

/* As hwt_os_on_side_stack, with marks suspended. */
int hwt_work_unmarked(int (*work)(void *context), void *context);

#endif
