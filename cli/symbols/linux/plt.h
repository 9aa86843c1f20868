/* The stubs through which a module calls into others. They have no symbols. */
#ifndef CLI_SYMBOLS_LINUX_PLT_H
#define CLI_SYMBOLS_LINUX_PLT_H

#include "symbols/linux/libdw.h"

#include <stdint.h>

/* The function that the stub at this address jumps to, or NULL if no stub is there. */
const char *plt_target(const libdw *dw, Dwfl_Module *module, uint64_t address);

#endif
