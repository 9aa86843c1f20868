/* What a program's library and `hwtally stat --regions` agree on; see docs/architecture.md. */
#ifndef HWT_REGIONS_PROTOCOL_H
#define HWT_REGIONS_PROTOCOL_H

#define HWT_EVENTS_VARIABLE "HWTALLY_EVENTS"
#define HWT_JSON_VARIABLE "HWTALLY_JSON"

/* A folder. Each process makes a file PID-XXXXXX in it at once, and fills it at its exit. */
#define HWT_COLLECTOR_VARIABLE "HWTALLY_COLLECTOR"

/* For --benchmarks: such a folder for the harness's results, and the events that it is to count. */
#define HWT_BENCHMARKS_VARIABLE "HWTALLY_BENCHMARKS"
#define HWT_BENCHMARK_EVENTS_VARIABLE "HWTALLY_BENCHMARK_EVENTS"

/*
 * With HWT_LIST_BENCHMARKS, the harness reports each benchmark's name and id, and runs none. With
 * an id, it runs that benchmark briefly if it has it, and no other.
 */
#define HWT_BENCHMARK_ID_VARIABLE "HWTALLY_BENCHMARK_ID"
#define HWT_LIST_BENCHMARKS "list"

/*
 * A second folder, for a process that cannot use the first. There NAME stands for a process that
 * has begun, NAME.json is its report, and NAME.error is a symbolic link to the errno that kept it
 * from saving one. A process that reaches neither folder changes the uint64_t in HWT_LOSS_FILE,
 * which it or an ancestor has mapped.
 */
#define HWT_SHARED_COLLECTOR_VARIABLE "HWTALLY_COLLECTOR_SHARED"
#define HWT_REPORT_SUFFIX ".json"
#define HWT_ERROR_SUFFIX ".error"
#define HWT_LOSS_FILE ".lost"

/*
 * Under Callgrind, and under the simulator in release 1.0's library, each mark asks for a dump of a
 * stretch of one thread's work. Its label is "hwtally REGION PID THREAD".
 * REGION is hexadecimal. The stretch is that region's own, outside any region inside it, and the
 * program's report gives the region's id as one more.
 */
#define HWT_SIMULATED_LABEL "hwtally "

enum {
    HWT_SIMULATED_DIGITS = 5,
    HWT_SIMULATED_NO_REGION = 0xfffff,
    HWT_SIMULATED_EMPTY_REGION = 0xffffe
};

/*
 * A simulated region that was left open has the key "left_open". Release 1.0 has no such key: its
 * library gives, and its command expects, this as the reason of the first event. Never reword it.
 */
#define HWT_LEFT_OPEN_IN_RELEASE_1_0 "a call of the region was left open"

/* What regions count if nobody says. On a Mac it depends on whether this process has root. */
const char *hwt_default_region_events(void);

#endif
