/* What holds for any store of samples, whichever system filled it. */
#ifndef TESTS_FUZZ_PROFILES_H
#define TESTS_FUZZ_PROFILES_H

#include "sample/samples.h"

typedef struct sample_totals {
    uint64_t samples, value;
} sample_totals;

/* Makes the profile, checks that it is well formed, and adds it up. names is by location. */
sample_totals check_profile(const sample_store *store, naming *names, profile_builder *b);

#endif
