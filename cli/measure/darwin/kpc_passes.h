/* The configurable counters over a series of passes. They need root, and are held throughout. */
#ifndef CLI_MEASURE_DARWIN_KPC_PASSES_H
#define CLI_MEASURE_DARWIN_KPC_PASSES_H

#include "apple/kpc_plan.h"
#include "measure/schedule.h"

/* A zeroed one has no events. */
typedef struct kpc_passes {
    hwt_kpc_plan *plans; /* by pass */
    size_t count;
    hwt_kpc_plan *running; /* or NULL */
    hwt_lease_share share;
} kpc_passes;

/* With takes_fixed, it also takes the cycles and instructions that the kernel would give without
 * root. */
int kpc_passes_plan(kpc_passes *k, schedule *s, bool takes_fixed, hwtally_error *err);

bool kpc_passes_have_events(const kpc_passes *k);

/* Programs each pass once, so that busy counters and refused events are known before any run. */
int kpc_passes_try(kpc_passes *k, hwtally_error *err);

/* Leaves every event that was taken, for this reason, and gives the counters back. */
void kpc_passes_give_up(kpc_passes *k, const hwtally_error *why);

/* Programs the counters for a pass. Afterwards running is NULL if the pass has no use for them. */
int kpc_passes_select(kpc_passes *k, size_t pass, hwtally_error *err);

uint32_t kpc_passes_counter_count(const kpc_passes *k);

/* Lowers the status of the running pass's events. */
void kpc_passes_degrade(const kpc_passes *k, hwtally_value *values, uint32_t status,
                        const char *reason, const char *remedy);

/* Gives the counters back, and says so on standard error if that fails. */
void kpc_passes_close(kpc_passes *k);

#endif
