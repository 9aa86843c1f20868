/* Each system's sampler: a meter that gathers stacks where the others count. */
#ifndef CLI_SAMPLE_SAMPLER_H
#define CLI_SAMPLE_SAMPLER_H

#include "measure/meter.h"
#include "sample/samples.h"

/* A prime, so that sampling does not keep step with a program's own timers. */
enum { DEFAULT_FREQUENCY = 997 };

typedef struct sampling {
    hwt_event_list *event;      /* exactly one */
    uint64_t frequency, period; /* with neither, the sampler chooses, and sets one */
    bool unwinds_dwarf;
    subject subject;
    const hwtally_options *options;
} sampling;

typedef struct sampler {
    meter base; /* it has no values */
    sample_store store;
    const char *gap, *gap_remedy; /* why samples are missing, beyond those counted as lost */
} sampler;

/* If the event cannot be sampled, it is left with the reason, which is also the error. Close the
 * meter even after a failure. */
int sampler_open(sampler **result, sampling *what, hwtally_error *err);

/* Fills in names, by location, as far as it can, and adds to warnings what stood in the way. */
void sampler_name(sampler *s, naming *names, profile_builder *b, hwt_strings *warnings);

#endif
