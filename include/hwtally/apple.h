/*
 * Apple's private kperf and kperfdata frameworks, for what the rest of hwtally does not wrap.
 *
 *     hwtally_kperf *kperf;
 *     if (hwtally_kperf_open(&kperf, NULL, &err) == HWTALLY_OK) {
 *         uint32_t fixed = kperf->kpc_get_counter_count(HWTALLY_KPC_FIXED);
 *         hwtally_kperf_close(kperf);
 *     }
 *
 * Apple documents none of these functions. The signatures here come from XNU's source and from
 * published analyses of the frameworks. What you change through them is machine-wide, outlives your
 * process and is yours to put back; changing kpc's state disturbs any running hwtally handle.
 *
 * This header compiles on Linux too, where the system paths simply fail to load.
 */
#ifndef HWTALLY_APPLE_H
#define HWTALLY_APPLE_H

#include <hwtally/events.h>

#include <stdbool.h>

/* Classes of counters. */
enum {
    HWTALLY_KPC_FIXED = 1,
    HWTALLY_KPC_CONFIGURABLE = 2,
    HWTALLY_KPC_POWER = 4,
    HWTALLY_KPC_RAWPMU = 8 /* never write this class: macOS 26.4 can panic */
};

/* A buffer of this many counters fits every chip. */
#define HWTALLY_KPC_MAX_COUNTERS 32

/* What a kperf action records. */
enum {
    HWTALLY_SAMPLER_THREAD_INFO = 1 << 0,
    HWTALLY_SAMPLER_THREAD_SNAPSHOT = 1 << 1,
    HWTALLY_SAMPLER_KERNEL_STACK = 1 << 2,
    HWTALLY_SAMPLER_USER_STACK = 1 << 3,
    HWTALLY_SAMPLER_THREAD_COUNTERS = 1 << 4,
    HWTALLY_SAMPLER_CPU_COUNTERS = 1 << 5,
    HWTALLY_SAMPLER_COUNTER_CONFIG = 1 << 6,
    HWTALLY_SAMPLER_MEMORY_INFO = 1 << 7,
    HWTALLY_SAMPLER_THREAD_SCHEDULING = 1 << 8,
    HWTALLY_SAMPLER_THREAD_DISPATCH = 1 << 9,
    HWTALLY_SAMPLER_TASK_SNAPSHOT = 1 << 10,
    HWTALLY_SAMPLER_SYSTEM_MEMORY = 1 << 11,
    HWTALLY_SAMPLER_THREAD_INSTRUCTIONS_CYCLES = 1 << 12,
    HWTALLY_SAMPLER_TASK_INFO = 1 << 13
};

/* kperf.framework. An int result is 0, or -1 with errno set. Nearly every call needs root. */
typedef struct hwtally_kperf {
    /* Required. */
    uint32_t (*kpc_get_counting)(void);        /* 0 on failure */
    int (*kpc_set_counting)(uint32_t classes); /* write the config first */
    uint32_t (*kpc_get_thread_counting)(void); /* UINT32_MAX on failure */
    int (*kpc_set_thread_counting)(uint32_t classes);
    uint32_t (*kpc_get_config_count)(uint32_t classes); /* both counts grow once forced */
    uint32_t (*kpc_get_counter_count)(uint32_t classes);
    int (*kpc_get_config)(uint32_t classes, uint64_t *words);
    int (*kpc_set_config)(uint32_t classes, uint64_t *words);
    int (*kpc_get_cpu_counters)(bool all_cpus, uint32_t classes, int *current_cpu,
                                uint64_t *counts);
    int (*kpc_get_thread_counters)(uint32_t zero, uint32_t count, uint64_t *counts);
    int (*kpc_force_all_ctrs_get)(int *forced);
    int (*kpc_force_all_ctrs_set)(int forced);

    /* Optional: NULL if this version of macOS lacks them. Counting works without. */
    int (*kpc_cpu_string)(char *text, size_t size); /* returns the length, as snprintf does */
    uint32_t (*kpc_pmu_version)(void);
    int (*kpc_get_period)(uint32_t classes, uint64_t *periods);
    int (*kpc_set_period)(uint32_t classes, uint64_t *periods);
    int (*kpc_get_actionid)(uint32_t classes, uint32_t *actions);
    int (*kpc_set_actionid)(uint32_t classes, uint32_t *actions);
    int (*kperf_action_count_get)(uint32_t *count);
    int (*kperf_action_count_set)(uint32_t count); /* at most 32; cannot shrink; ids start at 1 */
    int (*kperf_action_samplers_get)(uint32_t action, uint32_t *samplers);
    int (*kperf_action_samplers_set)(uint32_t action, uint32_t samplers);
    int (*kperf_action_filter_set_by_task)(uint32_t action, int32_t port); /* -1 clears */
    int (*kperf_action_filter_set_by_pid)(uint32_t action, int32_t pid);
    int (*kperf_timer_count_get)(uint32_t *count);
    int (*kperf_timer_count_set)(uint32_t count); /* at most 8; ids start at 0 */
    int (*kperf_timer_period_get)(uint32_t timer, uint64_t *ticks);
    int (*kperf_timer_period_set)(uint32_t timer, uint64_t ticks);
    int (*kperf_timer_action_get)(uint32_t timer, uint32_t *action);
    int (*kperf_timer_action_set)(uint32_t timer, uint32_t action);
    int (*kperf_timer_pet_get)(uint32_t *timer);
    int (*kperf_timer_pet_set)(uint32_t timer);
    int (*kperf_sample_get)(uint32_t *on);
    int (*kperf_sample_set)(uint32_t on);
    int (*kperf_reset)(void);
    uint64_t (*kperf_ns_to_ticks)(uint64_t ns);
    uint64_t (*kperf_ticks_to_ns)(uint64_t ticks);
    uint64_t (*kperf_tick_frequency)(void);
} hwtally_kperf;

struct kpep_db;
struct kpep_event;
struct kpep_config;

/*
 * kperfdata.framework, which needs no root. An int result is a code for hwtally_kpep_error. Sizes
 * are in bytes. Events and strings belong to their database, which must outlive its configs.
 */
typedef struct hwtally_kperfdata {
    /* Required. */
    int (*kpep_db_create)(const char *name, struct kpep_db **db); /* NULL names this CPU */
    void (*kpep_db_free)(struct kpep_db *db);
    int (*kpep_db_name)(struct kpep_db *db, const char **marketing_name);
    int (*kpep_db_aliases_count)(struct kpep_db *db, size_t *count);
    int (*kpep_db_aliases)(struct kpep_db *db, const char **aliases, size_t size);
    int (*kpep_db_counters_count)(struct kpep_db *db, uint8_t classes, size_t *count);
    int (*kpep_db_events_count)(struct kpep_db *db, size_t *count);
    int (*kpep_db_events)(struct kpep_db *db, struct kpep_event **events, size_t size);
    int (*kpep_db_event)(struct kpep_db *db, const char *name, struct kpep_event **event);
    int (*kpep_event_name)(struct kpep_event *event, const char **name);
    int (*kpep_event_alias)(struct kpep_event *event, const char **alias);
    int (*kpep_event_description)(struct kpep_event *event, const char **description);
    int (*kpep_config_create)(struct kpep_db *db, struct kpep_config **config);
    void (*kpep_config_free)(struct kpep_config *config);
    int (*kpep_config_force_counters)(struct kpep_config *config);
    /*
     * Flag 1 means user mode only. It never moves an earlier event, so add those with the fewest
     * legal counters first.
     */
    int (*kpep_config_add_event)(struct kpep_config *config, struct kpep_event **event,
                                 uint32_t flags, uint32_t *conflicts);
    int (*kpep_config_remove_event)(struct kpep_config *config, size_t index);
    int (*kpep_config_events_count)(struct kpep_config *config, size_t *count);
    int (*kpep_config_events)(struct kpep_config *config, struct kpep_event **events, size_t size);
    int (*kpep_config_kpc_classes)(struct kpep_config *config, uint32_t *classes);
    int (*kpep_config_kpc_count)(struct kpep_config *config, size_t *word_count);
    int (*kpep_config_kpc)(struct kpep_config *config, uint64_t *words, size_t size);
    int (*kpep_config_kpc_map)(struct kpep_config *config, size_t *slots, size_t size);

    /* Optional: NULL if this version of macOS lacks them. */
    const char *(*kpep_strerror)(int code);
    int (*kpep_db_createx)(const char *name, uint32_t flags, struct kpep_db **db);
    int (*kpep_db_architecture)(struct kpep_db *db, uint32_t *architecture);
    int (*kpep_db_is_internal)(struct kpep_db *db, bool *is_internal);
    int (*kpep_db_serialize)(struct kpep_db *db, void **malloced_plist, size_t *size);
    int (*kpep_db_deserialize)(const void *plist, size_t size, struct kpep_db **db);
    int (*kpep_event_errata)(struct kpep_event *event, const char **errata);
    int (*kpep_config_add_event_trigger)(struct kpep_config *config, struct kpep_event **event,
                                         uint32_t flags, uint64_t period, uint32_t *conflicts);
    int (*kpep_config_kpc_periods)(struct kpep_config *config, uint64_t *periods, size_t size);
    int (*kpep_config_apply)(struct kpep_config *config);
} hwtally_kperfdata;

/*
 * Loads a framework from path, which must hold a slash, or from the system's if path is NULL. A
 * missing required function is an error that names it. Whoever opens a handle closes it; closing
 * accepts NULL. The code itself is loaded once and stays for the life of the process.
 */
HWTALLY_API int hwtally_kperf_open(hwtally_kperf **kperf, const char *path, hwtally_error *err);
HWTALLY_API void hwtally_kperf_close(hwtally_kperf *kperf);
HWTALLY_API int hwtally_kperfdata_open(hwtally_kperfdata **kperfdata, const char *path,
                                       hwtally_error *err);
HWTALLY_API void hwtally_kperfdata_close(hwtally_kperfdata *kperfdata);

/* Any other symbol of kperf.framework, such as the kperf_bless_* family; or NULL. */
HWTALLY_API void *hwtally_kperf_symbol(const hwtally_kperf *kperf, const char *name);

/* Turns a kpep result into a hwtally code with a cause and a remedy; 0 gives HWTALLY_OK. Call it
 * before anything can change errno. */
HWTALLY_API int hwtally_kpep_error(int kpep_code, hwtally_error *err);

/* The layouts that struct kpep_event has had. Prefer hwtally/events.h, which needs neither. */
typedef struct hwtally_kpep_event_v1 { /* macOS 11 and 12 */
    const char *name, *description, *errata, *alias, *fallback;
    uint32_t counters;
    uint8_t number, umask, reserved, is_fixed;
} hwtally_kpep_event_v1;

typedef struct hwtally_kpep_event_v2 { /* by macOS 15 */
    const char *name, *description, *errata, *alias, *fallback;
    uint32_t counters;
    uint16_t number;
    uint8_t umask, reserved;
    uint8_t flags; /* bit 0: fixed */
    uint8_t unused[7];
} hwtally_kpep_event_v2;

/*
 * Finds which layout the loaded framework uses, by examining the events of db, and sets *version to
 * 1 or 2. Any other layout gives HWTALLY_ERR_FRAMEWORK. A NULL db means this CPU's.
 */
HWTALLY_API int hwtally_kpep_event_layout(const hwtally_kperfdata *kperfdata, struct kpep_db *db,
                                          uint32_t *version, hwtally_error *err);

/*
 * What is behind a handle that uses the kpc back end; others give HWTALLY_ERR_UNSUPPORTED. The
 * results belong to the handle: do not close them. kperfdata is loaded by the first call for it,
 * which must come from the thread that owns the handle.
 */
HWTALLY_API int hwtally_counters_kperf(hwtally_counters *counters, const hwtally_kperf **kperf,
                                       hwtally_error *err);
HWTALLY_API int hwtally_counters_kperfdata(hwtally_counters *counters,
                                           const hwtally_kperfdata **kperfdata, hwtally_error *err);
HWTALLY_API int hwtally_counters_catalog(hwtally_counters *counters,
                                         const hwtally_catalog **catalog, hwtally_error *err);

/*
 * The machine-wide read, for a running handle that uses the kpc back end. It takes one snapshot for
 * each CPU, covering every process on it; capacity must be at least hwtally_cpu.cpu_count. Give two
 * snapshots of one CPU to hwtally_delta. Events that kpc does not count come back unavailable.
 */
HWTALLY_API int hwtally_read_cpus(hwtally_counters *counters, hwtally_snapshot *snapshots,
                                  size_t capacity, size_t *cpu_count, hwtally_error *err);

#endif
