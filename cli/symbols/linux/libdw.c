#include "symbols/linux/libdw.h"

#include "os/system_library.h"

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
