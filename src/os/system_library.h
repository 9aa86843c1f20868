/* Loading an optional library from the system's folders, never from the environment's. */
#ifndef HWT_OS_SYSTEM_LIBRARY_H
#define HWT_OS_SYSTEM_LIBRARY_H

#include <stdbool.h>

/* Returns a handle for dlsym, or NULL if the library is not installed. */
void *hwt_os_load_system_library(const char *file_name);

/* Sets a function pointer, given by its address, or makes it NULL. The library may be NULL. */
bool hwt_os_bind(void *library, const char *name, void *function_pointer);

#endif
