/*
 * The file that HWTALLY_JSON names. Children inherit the variable, and plug-ins may each hold a
 * copy of the library, so all but the first to want the name get out.PID.json, out.PID-2.json and
 * so on.
 */
#ifndef HWT_REGIONS_OWN_FILE_H
#define HWT_REGIONS_OWN_FILE_H

#include "regions/state.h"

/* The first sets the process's output_path, and the second saves there. err may not be NULL. */
int hwt_choose_own_file(hwt_region_process *process, hwtally_error *err);
int hwt_save_own_file(hwt_region_process *process, const hwt_results *results, hwtally_error *err);

/* Lets the report at exit replace whatever is at output_path now. Needs the process's lock. */
void hwt_note_own_file(hwt_region_process *process);

#endif
