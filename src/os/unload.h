/* Giving back what the library holds when a plug-in that contains it is unloaded. */
#ifndef HWT_OS_UNLOAD_H
#define HWT_OS_UNLOAD_H

/*
 * Has dlclose call release, after the plug-in's destructors. Functions run once each, the newest
 * first. They never run at exit, when other threads may still be using the library. Only glibc
 * unloads such a plug-in, so elsewhere this does nothing.
 */
void hwt_os_on_unload(void (*release)(void));

#endif
