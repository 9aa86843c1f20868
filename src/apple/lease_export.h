/* The lease of `hwtally stat --regions`, passed to its command in an environment variable. */
#ifndef HWT_APPLE_LEASE_EXPORT_H
#define HWT_APPLE_LEASE_EXPORT_H

#include "apple/kpc.h"

#define HWT_LEASE_VARIABLE "HWTALLY_LEASE"

enum { HWT_LEASE_TEXT_SIZE = 64 + 3 * 17 * HWTALLY_KPC_MAX_COUNTERS };

/* The arrays are by configurable counter. */
typedef struct hwt_lease_export {
    uint32_t fixed_count, configurable_count;
    uint64_t words[HWTALLY_KPC_MAX_COUNTERS];
    uint64_t refused_words[HWTALLY_KPC_MAX_COUNTERS];
    uint64_t read_back[HWTALLY_KPC_MAX_COUNTERS];
} hwt_lease_export;

/* Writes NAME=VALUE, naming this process as the holder. */
void hwt_lease_export_format(const hwt_lease_export *exported, char text[HWT_LEASE_TEXT_SIZE]);

/* Returns false unless the environment describes a lease whose holder still has the owner lock. */
bool hwt_lease_export_find(hwt_lease_export *exported);

#endif
