/* Stands in for src/os/apple_paths.c: macOS's files are in the model machine's directory. */
#include "os/apple_paths.h"

#include <stdio.h>
#include <xnu_model.h>

void hwt_os_apple_path(hwt_apple_place place, char path[HWT_APPLE_PATH_SIZE])
{
    static const char *const names[] = {[HWT_PLACE_KPERF] = "kperf",
                                        [HWT_PLACE_KPERFDATA] = "kperfdata",
                                        [HWT_PLACE_DATABASES] = "kpep",
                                        [HWT_PLACE_OWNER_LOCK] = "run/hwtally.lock",
                                        [HWT_PLACE_ATOS] = "atos",
                                        [HWT_PLACE_XCODE_FILTER] = "xcode-c++filt",
                                        [HWT_PLACE_BINUTILS_FILTER] = "binutils-c++filt"};
    if (place == HWT_PLACE_CXX_RUNTIME)
        snprintf(path, HWT_APPLE_PATH_SIZE, "libstdc++.so.6");
    else
        snprintf(path, HWT_APPLE_PATH_SIZE, "%s/%s", xnu_model_root(), names[place]);
}
