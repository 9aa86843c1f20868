/* The report that the environment asks for. */
#ifndef HWT_REGIONS_AT_EXIT_H
#define HWT_REGIONS_AT_EXIT_H

#include "regions/state.h"

/* Sets output_path. With no file that it can write, the process prints its report instead. */
void hwt_choose_output(hwt_region_process *process);

/* Ends the calling thread's open regions, and saves or prints the report. */
void hwt_report_at_exit(hwt_region_process *process);

/* Adds to that report that marks came after it. Call it with marks suspended. */
void hwt_report_late_marks(hwt_region_process *process);

#endif
