/* Reading the simulator's records of one run, in pieces of any size. Nothing here does I/O. */
#ifndef CLI_MEASURE_SIMULATED_RECORDS_H
#define CLI_MEASURE_SIMULATED_RECORDS_H

#include "measure/simulated/marks.h"

/* It is given each record whose parts fit its size, and whose texts are terminated. */
typedef struct record_listener {
    void (*on_record)(struct record_listener *listener, const hwt_record_header *record);
} record_listener;

/* Start from {.listener}, which may be NULL. */
typedef struct simulator_records {
    record_listener *listener;

    hwt_costs total;
    region_costs regions;
    uint64_t by_type[HWT_RECORD_TYPES];
    uint32_t variation; /* HWT_USES_THREADS and the like */
    char valgrind_version[24];
    char illegal_place[320]; /* of the first instruction that could not be run; or empty */
    bool is_of_other_release;
    bool is_damaged; /* nothing is read after either of these */

    size_t used; /* bytes of a record that is not whole yet */
    uint64_t buffer[HWT_MAX_RECORD_SIZE / sizeof(uint64_t)];
} simulator_records;

void simulator_records_read(simulator_records *r, const char *bytes, size_t size);

/* Call this at the end of the input. It sets is_damaged if a record is incomplete. */
void simulator_records_finish(simulator_records *r);

/* Whether each process that began has ended, and each exec has failed or led to a program. */
bool every_process_ended(const simulator_records *r);
bool every_program_started(const simulator_records *r);

#endif
