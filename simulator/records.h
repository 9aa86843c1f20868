/* Sending records to the command. */
#ifndef SIMULATOR_RECORDS_H
#define SIMULATOR_RECORDS_H

#include "tool.h"

void records_open(Int fd);

/* Returns zeroed room for the record's body, which is valid until the next call of this file. */
void *record_add(hwt_record_type type, SizeT body_size);

void records_flush(void);

/* Sends an HWT_RECORD_PROGRAM or an HWT_RECORD_CHILD, which must be a process's first record. */
void record_start(hwt_record_type type);

#endif
