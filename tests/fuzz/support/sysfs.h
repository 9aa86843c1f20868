/* Fuzzed names never reach the real /sys or perf_event_open. Targets see these files, or none. */
#ifndef TESTS_FUZZ_SYSFS_H
#define TESTS_FUZZ_SYSFS_H

/* Each line is "PATH CONTENTS"; a relative path starts at the folder of PMUs. The lines are cut up
 * in place, and must last until the next call. */
void sysfs_set(char *lines);

#endif
