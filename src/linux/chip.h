/* This Linux machine's chip. The kernel keeps its counters' rules to itself, so they are tried. */
#ifndef HWT_LINUX_CHIP_H
#define HWT_LINUX_CHIP_H

#include "events/chip.h"

void hwt_linux_describe_chip(hwt_chip *chip);

#endif
