/* Every event name that this Linux machine knows. */
#ifndef HWT_LINUX_CATALOG_H
#define HWT_LINUX_CATALOG_H

#include "linux/pmu.h"

int hwt_linux_open_catalog(hwtally_catalog **result, const hwtally_options *options,
                           hwtally_error *err);

/* Fills in the error for an unknown name, with suggestions from this machine's names. */
int hwt_linux_fail_unknown(const char *name, const hwt_core_pmus *cores, hwtally_error *err);

#endif
