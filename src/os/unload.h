/* Giving back what the library holds when a plug-in that contains it is unloaded. */
#ifndef HWT_OS_UNLOAD_H
#define HWT_OS_UNLOAD_H

#include <stdbool.h>

/*
 * Has dlclose call release, after the plug-in's destructors. Functions run once each, the newest
 * first. They never run at exit, when other threads may still be using the library. Only glibc
 * unloads such a plug-in, so elsewhere this does nothing.
 */
void hwt_os_on_unload(void (*release)(void));

/* Like atexit, but does nothing once dlclose may be past calling the handler, which exit() would
 * then call in unmapped code. Returns whether the handler was registered. */
bool hwt_os_at_exit(void (*handler)(void));

#endif
