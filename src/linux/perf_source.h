/* The perf_event back end for this thread or process. */
#ifndef HWT_LINUX_PERF_SOURCE_H
#define HWT_LINUX_PERF_SOURCE_H

#include "events/source.h"

hwt_source_opener hwt_perf_source_open;

#endif
