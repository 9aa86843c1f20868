/* Loading an optional library from the system's folders, never from one that the environment names.
 */
#ifndef HWT_OS_SYSTEM_LIBRARY_H
#define HWT_OS_SYSTEM_LIBRARY_H

/* Returns a handle for dlsym, or NULL if the library is not installed. */
void *hwt_os_load_system_library(const char *file_name);

#endif
