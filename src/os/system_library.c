#include "os/system_library.h"

#include "base/text.h"

#include <dlfcn.h>
#include <string.h>

#if defined(__x86_64__)
#define DEBIAN_FOLDER "/usr/lib/x86_64-linux-gnu"
#elif defined(__aarch64__)
#define DEBIAN_FOLDER "/usr/lib/aarch64-linux-gnu"
#else
#define DEBIAN_FOLDER "/lib"
#endif

void *hwt_os_load_system_library(const char *file_name)
{
    static const char *const folders[] = {"/usr/local/lib", DEBIAN_FOLDER, "/usr/lib64",
                                          "/usr/lib"};
    void *library = NULL;
    for (size_t i = 0; i < HWT_LENGTH(folders) && !library; i++) {
        char path[128];
        hwt_format(path, sizeof path, "%s/%s", folders[i], file_name);
        library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    }
    return library;
}

bool hwt_os_bind(void *library, const char *name, void *function_pointer)
{
    void *address = library ? dlsym(library, name) : NULL;
    memcpy(function_pointer, &address, sizeof address);
    return address != NULL;
}
