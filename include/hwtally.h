/* hwtally: the CPU's performance counters on macOS and Linux. This is the one header to include. */
#ifndef HWTALLY_H
#define HWTALLY_H

#include <hwtally/apple.h>
#include <hwtally/bench.h>
#include <hwtally/counters.h>
#include <hwtally/error.h>
#include <hwtally/events.h>
#include <hwtally/metrics.h>
#include <hwtally/regions.h>
#include <hwtally/version.h>

#endif
