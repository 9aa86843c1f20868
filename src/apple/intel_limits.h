/* Events that Apple's Intel databases list, but that kpc would miscount if programmed from them. */
#ifndef HWT_APPLE_INTEL_LIMITS_H
#define HWT_APPLE_INTEL_LIMITS_H

#include "events/catalog.h"

int hwt_intel_check_event(const hwtally_catalog *catalog, const hwtally_event *entry,
                          hwtally_error *err);

#endif
