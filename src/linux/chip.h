/* This Linux machine's chip. The kernel hides its counters' rules, so passes are found by trial. */
#ifndef HWT_LINUX_CHIP_H
#define HWT_LINUX_CHIP_H

#include "events/chip.h"

void hwt_linux_describe_chip(hwt_chip *chip);

#endif
