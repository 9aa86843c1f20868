/* Vendors' event names, through libpfm4. It is loaded at the first name that needs it. */
#ifndef HWT_LINUX_VENDOR_H
#define HWT_LINUX_VENDOR_H

#include "linux/native.h"

bool hwt_vendor_is_installed(void);

/* Sets native->codes for each core PMU that has the event, and returns those PMUs as bits. */
uint32_t hwt_vendor_resolve(const char *name, const hwt_core_pmus *cores, hwt_perf_native *native);

/* Visits each event of this CPU, once for each unit mask, until the visitor returns false. */
typedef bool hwt_vendor_visitor(const char *name, const char *description, uint64_t config,
                                void *context);
void hwt_vendor_list(hwt_vendor_visitor *visit, void *context);

#endif
