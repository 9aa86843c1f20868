/*
 * kperfdata's structures, byte for byte, since some programs reach into them. The build defines
 * KPEP_LAYOUT_OLD for those of macOS 12, or KPEP_LAYOUT_UNKNOWN for ones that never existed.
 */
#ifndef XNU_KPEP_LAYOUT_H
#define XNU_KPEP_LAYOUT_H

#include <plist/plist.h>

#include "kperfdata.h"

enum { KPEP_I386, KPEP_X86_64, KPEP_ARM, KPEP_ARM64 };

struct kpep_event {
#ifdef KPEP_LAYOUT_UNKNOWN
    uint64_t unknown[3];
#endif
    const char *name;
    const char *description;
    const char *errata;
    const char *alias;
    const char *fallback;
    uint32_t mask;
#ifdef KPEP_LAYOUT_OLD
    uint8_t number;
    uint8_t umask;
    uint8_t reserved;
#else
    uint16_t number;
    uint8_t umask;
    uint8_t reserved;
#endif
    uint8_t fixed;
};

struct kpep_db {
#ifdef KPEP_LAYOUT_UNKNOWN
    uint64_t unknown[3];
#endif
    const char *name;
    char *id;
    const char *marketing_name;
    plist_t plist; /* owns the strings */
    plist_t event_dictionary;
    kpep_event *events;
    kpep_event **fixed_events;
    plist_t alias_dictionary;
    char **aliases; /* these three are unused in the real structure */
    void *unused[2];
    size_t event_count;
    size_t alias_count;
    size_t fixed_count;
    size_t config_count;
    size_t power_count;
    uint32_t architecture;
    uint32_t fixed_mask;
    uint32_t config_mask;
    uint32_t power_mask;
#ifndef KPEP_LAYOUT_OLD
    uint32_t create_flags;
    uint8_t internal;
    uint8_t internal_is_known;
#endif
};

struct kpep_config {
    kpep_db *db;
    kpep_event **events;
    size_t *counter_of_event;
    size_t *event_on_counter; /* SIZE_MAX if the counter is free */
    uint32_t *flags;          /* these two by counter */
    uint64_t *periods;
    size_t event_count;
    size_t counter_count;
    uint32_t classes;
    uint32_t counters_in_use;
    uint32_t forced;
};

#if defined KPEP_LAYOUT_OLD
_Static_assert(sizeof(kpep_event) == 48 && offsetof(kpep_event, fixed) == 47, "old event");
_Static_assert(sizeof(kpep_db) == 144, "old database");
#elif !defined KPEP_LAYOUT_UNKNOWN
_Static_assert(sizeof(kpep_event) == 56 && offsetof(kpep_event, fixed) == 48, "new event");
_Static_assert(sizeof(kpep_db) == 152 && offsetof(kpep_db, event_count) == 88, "new database");
#endif
_Static_assert(sizeof(kpep_config) == 80, "config");

/* Fills in a database from its `plist`. On failure the database is fit only to be freed. */
__attribute__((visibility("hidden"))) int kpep_parse(kpep_db *db);

#endif
