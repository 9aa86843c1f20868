/* Where macOS keeps things. Tests link their own answers in place of apple_paths.c. */
#ifndef HWT_OS_APPLE_PATHS_H
#define HWT_OS_APPLE_PATHS_H

#include <stddef.h>

typedef enum hwt_apple_place {
    HWT_PLACE_KPERF,
    HWT_PLACE_KPERFDATA,
    HWT_PLACE_DATABASES, /* a directory */
    HWT_PLACE_OWNER_LOCK,
    HWT_PLACE_ATOS,
    HWT_PLACE_XCODE_FILTER, /* c++filt */
    HWT_PLACE_BINUTILS_FILTER,
    HWT_PLACE_CXX_RUNTIME
} hwt_apple_place;

enum { HWT_APPLE_PATH_SIZE = 1024 };

void hwt_os_apple_path(hwt_apple_place place, char path[HWT_APPLE_PATH_SIZE]);

#endif
