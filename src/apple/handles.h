/* The frameworks and the catalogue that a kpc plan keeps open. */
#ifndef HWT_APPLE_HANDLES_H
#define HWT_APPLE_HANDLES_H

#include <hwtally/apple.h>

typedef struct hwt_apple_handles {
    hwtally_kperf *kperf;
    hwtally_catalog *catalog;
    hwtally_kperfdata *kperfdata; /* NULL until hwtally_counters_kperfdata loads it */
    const char *kperfdata_path;
} hwt_apple_handles;

#endif
