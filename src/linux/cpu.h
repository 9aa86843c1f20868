/* Which CPU this Linux machine has. */
#ifndef HWT_LINUX_CPU_H
#define HWT_LINUX_CPU_H

#include <hwtally/events.h>

/* Fills a zeroed *cpu. */
void hwt_linux_identify_cpu(hwtally_cpu *cpu);

#endif
