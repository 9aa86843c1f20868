/* Reading a profile back from a results file. */
#ifndef CLI_PROFILE_READ_H
#define CLI_PROFILE_READ_H

#include "input/json_reader.h"

/* The measurement's events have been read. */
void read_profile(json_reader *r, const json_t *object, hwt_measurement *m);

#endif
