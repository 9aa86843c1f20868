/* Handing a report to the hwtally command, through the folders of protocol.h. */
#ifndef HWT_REGIONS_COLLECTOR_H
#define HWT_REGIONS_COLLECTOR_H

#include "results/output.h"
#include "results/results.h"

/* The first sets path, and the second saves there. err may not be NULL. */
int hwt_choose_collector_file(const char *folder, char path[HWT_PATH_SIZE], hwtally_error *err);
int hwt_save_collector_file(const char *folder, const char *path, const hwt_results *results,
                            hwtally_error *err);

#endif
