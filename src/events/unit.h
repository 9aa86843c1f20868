/* What an event's values count. */
#ifndef HWT_EVENTS_UNIT_H
#define HWT_EVENTS_UNIT_H

typedef enum hwt_unit { HWT_UNIT_COUNT, HWT_UNIT_NS, HWT_UNIT_BYTES, HWT_UNIT_NJ } hwt_unit;

/* The units' names in the public API and the results file, in the order of hwt_unit. */
#define HWT_UNIT_NAMES "count", "ns", "bytes", "nJ"

static inline const char *hwt_unit_name(hwt_unit unit)
{
    static const char *const names[] = {HWT_UNIT_NAMES};
    return names[unit];
}

#endif
