/* The options of perf's commands that ours lack, each with the reason and what to do instead. */
#ifndef CLI_COMMANDS_PERF_OPTIONS_H
#define CLI_COMMANDS_PERF_OPTIONS_H

#include "options/command.h"

extern const perf_option perf_stat_options[], perf_record_options[], perf_report_options[];

#endif
