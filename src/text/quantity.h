/* Numbers for people to read, the same in every locale. */
#ifndef HWT_TEXT_QUANTITY_H
#define HWT_TEXT_QUANTITY_H

#include "results/results.h"

typedef struct hwt_quantity {
    char number[HWT_NUMBER_SIZE];
    const char *unit; /* "" for a count */
} hwt_quantity;

/* A count keeps every digit: 1,234,567. Others are scaled to a unit that suits `like`: 1.23 ms. */
hwt_quantity hwt_quantity_like(double value, hwt_unit unit, double like);
hwt_quantity hwt_quantity_of(double value, hwt_unit unit);
hwt_quantity hwt_whole_quantity(uint64_t value);

/* About four digits and the unit in one text, for narrow columns: 1.235M, 1.23 ms. */
hwt_quantity hwt_brief_quantity(double value, hwt_unit unit);

/* These give "n/a" for what is unavailable. */
hwt_quantity hwt_tally_quantity(const hwt_tally *tally);
hwt_quantity hwt_metric_quantity(const hwtally_metric *metric);

/* A fraction as a percentage, with its sign in the text: 12.3%. */
hwt_quantity hwt_percentage(double fraction, int decimals);

#endif
