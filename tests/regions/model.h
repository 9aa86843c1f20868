/* For cases on the model of XNU. */
#ifndef TESTS_REGIONS_MODEL_H
#define TESTS_REGIONS_MODEL_H

#include "case.h"

#include <xnu_model.h>

static inline int boot_as_user(void **state)
{
    (void)state;
    xnu_boot("m1,user");
    return 0;
}

static inline void work(uint64_t instructions)
{
    xnu_do("instructions", instructions);
    xnu_do("cycles", 2 * instructions);
}

static inline void marked_work(const char *name, uint64_t instructions)
{
    hwtally_begin(name);
    work(instructions);
    hwtally_end(name);
}

#endif
