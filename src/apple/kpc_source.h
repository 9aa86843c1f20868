/* The kpc back end for the calling thread. */
#ifndef HWT_APPLE_KPC_SOURCE_H
#define HWT_APPLE_KPC_SOURCE_H

#include "events/source.h"

hwt_source_opener hwt_kpc_source_open;

#endif
