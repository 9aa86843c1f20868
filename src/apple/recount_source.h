/* The back end that needs no root, for this thread or process. */
#ifndef HWT_APPLE_RECOUNT_SOURCE_H
#define HWT_APPLE_RECOUNT_SOURCE_H

#include "events/source.h"

hwt_source_opener hwt_recount_source_open;

#endif
