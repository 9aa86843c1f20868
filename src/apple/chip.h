/* An Apple chip, as its event database describes it. This works on any system. */
#ifndef HWT_APPLE_CHIP_H
#define HWT_APPLE_CHIP_H

#include "events/chip.h"

/* The chip owns catalog from here on; hwt_chip_close closes it. */
void hwt_apple_chip_from(hwt_chip *chip, hwtally_catalog *catalog);

#endif
