/*
 * Which CPU this is and which events it has. Nothing here needs root or touches a counter.
 *
 *     hwtally_catalog *catalog;
 *     if (hwtally_catalog_open(&catalog, NULL, &err) == HWTALLY_OK) {
 *         for (size_t i = 0; i < hwtally_catalog_count(catalog); i++)
 *             puts(hwtally_catalog_event(catalog, i)->name);
 *         hwtally_catalog_close(catalog);
 *     }
 *
 * A catalogue never changes once open, so threads may share one. What it returns is valid until
 * it is closed; later releases may add members at the end of those structs.
 */
#ifndef HWTALLY_EVENTS_H
#define HWTALLY_EVENTS_H

#include <hwtally/counters.h>

typedef struct hwtally_catalog hwtally_catalog;

/* Where an event's name comes from. */
enum {
    HWTALLY_ORIGIN_DATABASE = 1,  /* Apple's event database */
    HWTALLY_ORIGIN_KERNEL = 2,    /* Linux: a generic hardware, cache or software event */
    HWTALLY_ORIGIN_SYSFS = 3,     /* Linux: an event that a PMU publishes */
    HWTALLY_ORIGIN_VENDOR = 4,    /* Linux: the vendor's name, from libpfm4 */
    HWTALLY_ORIGIN_TRACEPOINT = 5 /* Linux: a tracepoint that this user can see */
};

typedef struct hwtally_event {
    const char *name;        /* as hwtally_open takes it */
    const char *alias;       /* another name, or NULL */
    const char *description; /* or NULL */
    const char *fallback;    /* for a fixed event, its configurable equivalent; or NULL */
    const char *errata;      /* or NULL */
    uint64_t number;         /* the selector; on Linux, perf_event_attr.config; see has_number */
    uint32_t umask;          /* Intel databases: the unit mask */
    uint32_t other;          /* Intel databases: bits 16-31 of the event-select register, or 0 */
    uint32_t counters;       /* bit n: it may use counter n; 0 where the kernel chooses */
    uint32_t origin;         /* HWTALLY_ORIGIN_* */
    uint32_t is_fixed;       /* 1 if it has a counter of its own */
    uint32_t has_number;     /* 0 for fixed events and tracepoints */
} hwtally_event;

typedef struct hwtally_database {
    const char *name;           /* "a14"; on Linux, the core PMUs, or "linux" if there are none */
    const char *marketing_name; /* "Apple A14/M1"; on Linux, the CPU's name */
    const char *architecture;   /* "arm64", "x86_64", ... */
    const char *path;           /* where it was read from */
    /* Bit n stands for counter n, fixed ones first. Linux does not publish these, and has 0. */
    uint32_t fixed_counters;
    uint32_t configurable_counters;
    uint32_t power_counters; /* configurable ones that the power manager holds until forced */
    /* The number of bits in each of the above. */
    uint32_t fixed_count;
    uint32_t configurable_count;
    uint32_t power_count;
} hwtally_database;

/*
 * Opens this machine's catalogue; or, on any system, the Apple database at options->database_path.
 * That is a binary or XML plist of at most 16 MiB and 32 levels. options may be NULL.
 */
HWTALLY_API int hwtally_catalog_open(hwtally_catalog **catalog, const hwtally_options *options,
                                     hwtally_error *err);

/* Accepts NULL. */
HWTALLY_API void hwtally_catalog_close(hwtally_catalog *catalog);

HWTALLY_API const hwtally_database *hwtally_catalog_database(const hwtally_catalog *catalog);

/* Events are sorted by name. An index past the end gives NULL. */
HWTALLY_API size_t hwtally_catalog_count(const hwtally_catalog *catalog);
HWTALLY_API const hwtally_event *hwtally_catalog_event(const hwtally_catalog *catalog,
                                                       size_t index);

/* Looks an event up by name or alias, in any letter case. The error suggests near names. */
HWTALLY_API int hwtally_catalog_find(const hwtally_catalog *catalog, const char *name,
                                     const hwtally_event **event, hwtally_error *err);

#define HWTALLY_MAX_CORE_TYPES 8

typedef struct hwtally_core_type {
    char name[56]; /* "Performance" on macOS; the PMU, such as "cpu_atom", on Linux */
    uint32_t cpu_count;
    uint32_t is_efficiency; /* 1 if its counts go into hwtally_value.efficiency_count */
} hwtally_core_type;

typedef struct hwtally_cpu {
    size_t size;           /* set this to sizeof(hwtally_cpu) */
    char name[96];         /* "Apple M1" */
    char id[64];           /* macOS: the database's file name; Linux: vendor, family and model */
    char architecture[16]; /* "arm64" or "x86_64" */
    char os[96];           /* "macOS 15.4", "Linux 6.1.0" */
    uint32_t cpu_count;
    uint32_t is_virtual;      /* 1 if the system is known to be a virtual machine */
    uint32_t is_translated;   /* 1 under Rosetta, where this describes an emulated Intel CPU */
    uint32_t core_type_count; /* 0 if the system does not say */
    hwtally_core_type core_types[HWTALLY_MAX_CORE_TYPES];
} hwtally_cpu;

/* Describes this machine's CPU. Set cpu->size first. */
HWTALLY_API int hwtally_cpu_identify(hwtally_cpu *cpu, hwtally_error *err);

typedef struct hwtally_core_part {
    const char *name; /* valid until the handle is closed */
    uint64_t count;
} hwtally_core_part;

/* One value, divided among the kinds of core that counted it. The parts add up to the value. */
typedef struct hwtally_core_split {
    size_t size;       /* set this to sizeof(hwtally_core_split) */
    size_t part_count; /* 0 if there is one kind, or the kinds were not told apart */
    hwtally_core_part parts[HWTALLY_MAX_CORE_TYPES]; /* the fastest first */
} hwtally_core_split;

/*
 * Like hwtally_delta, for the event at that index alone.
 *
 * macOS splits cycles, instructions, times and energy, unless kpc counts them. Its parts have the
 * names of hwtally_cpu.core_types, such as "Super". For a whole process it tells only the fastest
 * kind from the rest, so on a chip with three the second part is "Performance+Efficiency".
 * Linux has the parts "Performance" and "Efficiency" wherever hwtally_value.has_core_split is set.
 */
HWTALLY_API int hwtally_delta_by_core(hwtally_counters *counters, const hwtally_snapshot *before,
                                      const hwtally_snapshot *after, size_t index,
                                      hwtally_core_split *split, hwtally_error *err);

#endif
