/* What holds for any sink, whichever system filled it. */
#ifndef TESTS_FUZZ_PROFILES_H
#define TESTS_FUZZ_PROFILES_H

#include "sample/sink.h"

typedef struct sample_totals {
    uint64_t samples, value;
} sample_totals;

/* Makes the profile, checks that it is well formed, and adds it up. The namer may be NULL. */
sample_totals check_profile(sample_sink *sink, module_namer *namer);

#endif
