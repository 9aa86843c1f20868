#ifndef XNU_INFO_H
#define XNU_INFO_H

#include <stdint.h>

struct cpu_id {
    uint32_t type;
    uint32_t subtype;
    uint32_t family;
};

/* The real CPU, which is not the one that a translated process is shown. */
struct cpu_id info_native_cpu(void);

#endif
