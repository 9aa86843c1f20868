/* The parts of Valgrind's core that every file of the simulator uses. There is no libc. */
#ifndef SIMULATOR_TOOL_H
#define SIMULATOR_TOOL_H

#include <pub_tool_basics.h>

#include <pub_tool_libcbase.h>
#include <pub_tool_mallocfree.h>
#include <pub_tool_tooliface.h>

#include "simulated/protocol.h"

#endif
