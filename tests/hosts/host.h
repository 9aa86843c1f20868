/* What the host programs share. Each case runs in a child, in an empty folder. */
#ifndef TESTS_HOSTS_HOST_H
#define TESTS_HOSTS_HOST_H

#include "regions/case.h"

/* Faults that a sanitizer, or a test's own stack and code, may add to those of its pages. */
#define STRAY_FAULTS (IS_SANITIZED ? 200 : 10)

void make_faults(size_t count);
void mark_faults(const char *name, size_t count);

/* Skips the case unless perf_event counts page faults here. */
void need_perf_event(void);

/* A region's page-faults, from a fresh report. */
hwtally_value faults_in(const char *path);

#define assert_faults(value, wanted_status, faults)                  \
    do {                                                             \
        hwtally_value got = (value);                                 \
        assert_int_equal(got.status, wanted_status);                 \
        assert_in_range(got.count, faults, (faults) + STRAY_FAULTS); \
    } while (0)

/* Makes faults between two reads of a handle whose last of at most two events is page-faults. */
int count_faults(hwtally_counters *counters, size_t count, hwtally_value *value);

/* The open descriptors above 2, lowest first. It returns how many there are. */
size_t list_descriptors(int *fds, size_t capacity);
void close_descriptors(void);

/* How often part is in the files that match a pattern. */
size_t count_in_files(const char *pattern, const char *part);

/* Loads a plug-in that has a copy of the library, and marks a region there. Returns its handle. */
void *mark_in_plugin(const char *path, const char *name);

#endif
