/* The kernel's functions, from /proc/kallsyms. */
#ifndef CLI_SYMBOLS_LINUX_KERNEL_H
#define CLI_SYMBOLS_LINUX_KERNEL_H

#include "symbols/symboliser.h"

/* The places' offsets are addresses. No frame keeps one, since the kernel's layout is a secret. */
module_namer name_kernel_places;

#endif
