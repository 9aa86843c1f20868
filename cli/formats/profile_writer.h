/* Writing a results file whose measurements may be profiles. */
#ifndef CLI_FORMATS_PROFILE_WRITER_H
#define CLI_FORMATS_PROFILE_WRITER_H

#include "results/write.h"

/* hwt_results_write, with the members that profiles add. */
void write_results_with_profiles(const hwt_results *results, FILE *out);

#endif
