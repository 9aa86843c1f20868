/* Measuring a whole Mac, CPU by CPU. */
#ifndef CLI_MEASURE_DARWIN_MACHINE_METER_H
#define CLI_MEASURE_DARWIN_MACHINE_METER_H

#include "measure/meter.h"

int machine_meter_open(meter **result, schedule *s, const subject *what, hwtally_error *err);

#endif
