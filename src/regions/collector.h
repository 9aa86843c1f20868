/* Handing the regions to `hwtally stat --regions`, through the folders of protocol.h. */
#ifndef HWT_REGIONS_COLLECTOR_H
#define HWT_REGIONS_COLLECTOR_H

#include "regions/state.h"

/* The first sets the process's output_path, and the second saves there. err may not be NULL. */
int hwt_choose_collector_file(hwt_region_process *process, hwtally_error *err);
int hwt_save_collector_file(const hwt_region_process *process, const hwt_results *results,
                            hwtally_error *err);

#endif
