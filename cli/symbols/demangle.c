#include "symbols/demangle.h"

#include "os/system_library.h"

#include <string.h>

char *demangle(const char *name)
{
    static char *(*cxa_demangle)(const char *, char *, size_t *, int *);
    static bool has_tried;
    if (strncmp(name, "_Z", 2) != 0)
        return NULL;
    if (!has_tried)
        hwt_os_bind(load_cxx_runtime(), "__cxa_demangle", &cxa_demangle);
    has_tried = true;
    int status;
    return cxa_demangle ? cxa_demangle(name, NULL, NULL, &status) : NULL;
}
