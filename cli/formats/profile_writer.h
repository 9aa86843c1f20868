/* The "profile" member of a measurement in a results file. */
#ifndef CLI_FORMATS_PROFILE_WRITER_H
#define CLI_FORMATS_PROFILE_WRITER_H

#include "results/write.h"

/* Writes nothing unless the measurement is a profile. */
void write_profile(hwt_json *json, const hwt_measurement *m, hwt_arena *scratch);

#endif
