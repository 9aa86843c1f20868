/* Stands for Darwin's <mach/mach_time.h>. */
#ifndef XNU_SDK_MACH_MACH_TIME_H
#define XNU_SDK_MACH_MACH_TIME_H

#include <stdint.h>

#define KERN_SUCCESS 0

typedef int kern_return_t;

struct mach_timebase_info {
    uint32_t numer;
    uint32_t denom;
};

typedef struct mach_timebase_info *mach_timebase_info_t;
typedef struct mach_timebase_info mach_timebase_info_data_t;

kern_return_t mach_timebase_info(mach_timebase_info_t info);
uint64_t mach_absolute_time(void);

#endif
