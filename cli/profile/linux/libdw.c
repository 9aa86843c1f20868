#include "profile/linux/libdw.h"

#include "os/system_library.h"

#include <string.h>

const libdw *libdw_load(void)
{
    static libdw functions;
    static bool has_tried, is_whole;
    if (!has_tried) {
        void *library = hwt_os_load_system_library("libdw.so.1");
        has_tried = is_whole = true;
#define RESOLVE(name) is_whole &= hwt_os_bind(library, #name, &functions.name);
        LIBDW_FUNCTIONS(RESOLVE)
#undef RESOLVE
    }
    return is_whole ? &functions : NULL;
}

char *demangle(const char *name)
{
    static char *(*cxa_demangle)(const char *, char *, size_t *, int *);
    static bool has_tried;
    if (strncmp(name, "_Z", 2) != 0)
        return NULL;
    if (!has_tried)
        hwt_os_bind(hwt_os_load_system_library("libstdc++.so.6"), "__cxa_demangle", &cxa_demangle);
    has_tried = true;
    int status;
    return cxa_demangle ? cxa_demangle(name, NULL, NULL, &status) : NULL;
}
