/* Why a simulated run's total is only a lower bound, and what to do about it. */
#ifndef CLI_MEASURE_SIMULATED_GAPS_H
#define CLI_MEASURE_SIMULATED_GAPS_H

#include "measure/simulated/log.h"
#include "measure/simulated/process_totals.h"
#include "measure/simulated/records.h"
#include "process/launcher.h"

/* These leave gap alone if the total is whole. damage has a code if some output was unreadable. */
void find_simulator_gap(const simulator_records *records, const valgrind_log *log,
                        const run_end *end, const hwtally_error *damage, hwtally_error *gap);
void find_callgrind_gap(const process_totals *dumps, const valgrind_log *log, const run_end *end,
                        const hwtally_error *damage, hwtally_error *gap);

#endif
