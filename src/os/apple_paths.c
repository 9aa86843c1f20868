#include "os/apple_paths.h"

#include "base/text.h"

#ifdef __aarch64__
#define HOMEBREW "/opt/homebrew"
#else
#define HOMEBREW "/usr/local"
#endif

void hwt_os_apple_path(hwt_apple_place place, char path[HWT_APPLE_PATH_SIZE])
{
    static const char *const paths[] = {
        [HWT_PLACE_KPERF] = "/System/Library/PrivateFrameworks/kperf.framework/kperf",
        [HWT_PLACE_KPERFDATA] = "/System/Library/PrivateFrameworks/kperfdata.framework/kperfdata",
        [HWT_PLACE_DATABASES] = "/usr/share/kpep",
        [HWT_PLACE_OWNER_LOCK] = "/var/run/hwtally.lock",
        [HWT_PLACE_ATOS] = "/usr/bin/atos",
        [HWT_PLACE_XCODE_FILTER] = "/usr/bin/c++filt",
        [HWT_PLACE_BINUTILS_FILTER] = (HOMEBREW "/opt/binutils/bin/c++filt"),
        [HWT_PLACE_CXX_RUNTIME] = "/usr/lib/libc++abi.dylib",
    };
    hwt_copy(path, HWT_APPLE_PATH_SIZE, paths[place]);
}
