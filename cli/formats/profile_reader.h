/* Reading a profile back from a results file. */
#ifndef CLI_FORMATS_PROFILE_READER_H
#define CLI_FORMATS_PROFILE_READER_H

#include "formats/json_reader.h"

/* The measurement's events have been read. */
void read_profile(json_reader *r, const json_t *object, hwt_measurement *m);

#endif
