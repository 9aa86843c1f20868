/* Loading kperf and kperfdata into typed tables. */
#include "base/error.h"
#include "os/apple_paths.h"

#include <hwtally/apple.h>

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

typedef struct symbol {
    const char *name;
    size_t offset;
} symbol;

typedef struct framework {
    const char *name;
    hwt_apple_place place;
    const symbol *symbols;
    size_t symbol_count;
    size_t first_optional; /* the offset in the table from which functions may be missing */
    size_t table_size;     /* the dlopen handle is kept after the table */
} framework;

/* clang-format off */
#define KPERF(name) {#name, offsetof(hwtally_kperf, name)}
static const symbol kperf_symbols[] = {
    KPERF(kpc_get_counting),          KPERF(kpc_set_counting),
    KPERF(kpc_get_thread_counting),   KPERF(kpc_set_thread_counting),
    KPERF(kpc_get_config_count),      KPERF(kpc_get_counter_count),
    KPERF(kpc_get_config),            KPERF(kpc_set_config),
    KPERF(kpc_get_cpu_counters),      KPERF(kpc_get_thread_counters),
    KPERF(kpc_force_all_ctrs_get),    KPERF(kpc_force_all_ctrs_set),
    KPERF(kpc_cpu_string),            KPERF(kpc_pmu_version),
    KPERF(kpc_get_period),            KPERF(kpc_set_period),
    KPERF(kpc_get_actionid),          KPERF(kpc_set_actionid),
    KPERF(kperf_action_count_get),    KPERF(kperf_action_count_set),
    KPERF(kperf_action_samplers_get), KPERF(kperf_action_samplers_set),
    KPERF(kperf_action_filter_set_by_task), KPERF(kperf_action_filter_set_by_pid),
    KPERF(kperf_timer_count_get),     KPERF(kperf_timer_count_set),
    KPERF(kperf_timer_period_get),    KPERF(kperf_timer_period_set),
    KPERF(kperf_timer_action_get),    KPERF(kperf_timer_action_set),
    KPERF(kperf_timer_pet_get),       KPERF(kperf_timer_pet_set),
    KPERF(kperf_sample_get),          KPERF(kperf_sample_set),
    KPERF(kperf_reset),               KPERF(kperf_ns_to_ticks),
    KPERF(kperf_ticks_to_ns),         KPERF(kperf_tick_frequency),
};

#define KPEP(name) {#name, offsetof(hwtally_kperfdata, name)}
static const symbol kperfdata_symbols[] = {
    KPEP(kpep_db_create),             KPEP(kpep_db_free),
    KPEP(kpep_db_name),               KPEP(kpep_db_aliases_count),
    KPEP(kpep_db_aliases),            KPEP(kpep_db_counters_count),
    KPEP(kpep_db_events_count),       KPEP(kpep_db_events),
    KPEP(kpep_db_event),              KPEP(kpep_event_name),
    KPEP(kpep_event_alias),           KPEP(kpep_event_description),
    KPEP(kpep_config_create),         KPEP(kpep_config_free),
    KPEP(kpep_config_force_counters), KPEP(kpep_config_add_event),
    KPEP(kpep_config_remove_event),   KPEP(kpep_config_events_count),
    KPEP(kpep_config_events),         KPEP(kpep_config_kpc_classes),
    KPEP(kpep_config_kpc_count),      KPEP(kpep_config_kpc),
    KPEP(kpep_config_kpc_map),        KPEP(kpep_strerror),
    KPEP(kpep_db_createx),            KPEP(kpep_db_architecture),
    KPEP(kpep_db_is_internal),        KPEP(kpep_db_serialize),
    KPEP(kpep_db_deserialize),        KPEP(kpep_event_errata),
    KPEP(kpep_config_add_event_trigger), KPEP(kpep_config_kpc_periods),
    KPEP(kpep_config_apply),
};
/* clang-format on */

_Static_assert(HWT_LENGTH(kperf_symbols) * sizeof(void *) == sizeof(hwtally_kperf),
               "every function of kperf is resolved");
_Static_assert(HWT_LENGTH(kperfdata_symbols) * sizeof(void *) == sizeof(hwtally_kperfdata),
               "every function of kperfdata is resolved");

static const framework kperf_framework = {.name = "kperf",
                                          .place = HWT_PLACE_KPERF,
                                          .symbols = kperf_symbols,
                                          .symbol_count = HWT_LENGTH(kperf_symbols),
                                          .first_optional = offsetof(hwtally_kperf, kpc_cpu_string),
                                          .table_size = sizeof(hwtally_kperf)};

static const framework kperfdata_framework = {.name = "kperfdata",
                                              .place = HWT_PLACE_KPERFDATA,
                                              .symbols = kperfdata_symbols,
                                              .symbol_count = HWT_LENGTH(kperfdata_symbols),
                                              .first_optional =
                                                  offsetof(hwtally_kperfdata, kpep_strerror),
                                              .table_size = sizeof(hwtally_kperfdata)};

static void *library_of(const framework *f, const void *table)
{
    void *library;
    memcpy(&library, (const char *)table + f->table_size, sizeof library);
    return library;
}

static void unload(const framework *f, void *table)
{
    if (table)
        dlclose(library_of(f, table));
    free(table);
}

static int resolve_functions(const framework *f, char *table, const char *path, hwtally_error *err)
{
    for (size_t i = 0; i < f->symbol_count; i++) {
        void *address = dlsym(library_of(f, table), f->symbols[i].name);
        if (!address && f->symbols[i].offset < f->first_optional)
            return hwt_fail(err, HWTALLY_ERR_FRAMEWORK, "if that is the system's, " HWT_REPORT_BUG,
                            "%.300s lacks the function %s", path, f->symbols[i].name);
        memcpy(table + f->symbols[i].offset, &address, sizeof address);
    }
    return HWTALLY_OK;
}

/* result is the address of a pointer to the framework's table. */
static int load_framework(const framework *f, const char *path, void *result, hwtally_error *err)
{
    char *table = NULL, system_path[HWT_APPLE_PATH_SIZE];
    if (!result)
        return hwt_fail(err, HWTALLY_ERR_ARGUMENT, "pass the address of a pointer",
                        "hwtally_%s_open was given NULL for its result", f->name);
    memcpy(result, &table, sizeof table);
    /* A bare name would be searched for in directories that the environment names. */
    if (path && !strchr(path, '/'))
        return hwt_fail(err, HWTALLY_ERR_FRAMEWORK, "give the full path",
                        "'%.300s' is not a path to %s", path, f->name);
    hwt_os_apple_path(f->place, system_path);

    /* System frameworks live in the shared cache, so there is no file to look for first. */
    void *library = dlopen(path ? path : system_path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!library) {
        const char *why = dlerror();
        return hwt_fail(err, HWTALLY_ERR_FRAMEWORK,
                        path ? "check the path, or leave it out to use the system's"
                             : "it is part of macOS; on a Mac, " HWT_REPORT_BUG,
                        "%s.framework will not load: %s", f->name, why ? why : "no reason given");
    }
    table = calloc(1, f->table_size + sizeof library);
    if (!table) {
        dlclose(library);
        return hwt_fail_no_memory(err);
    }
    memcpy(table + f->table_size, &library, sizeof library);
    int code = resolve_functions(f, table, path ? path : system_path, err);
    if (code)
        unload(f, table);
    else
        memcpy(result, &table, sizeof table);
    return code;
}

int hwtally_kperf_open(hwtally_kperf **kperf, const char *path, hwtally_error *err)
{
    return load_framework(&kperf_framework, path, kperf, err);
}

void hwtally_kperf_close(hwtally_kperf *kperf)
{
    unload(&kperf_framework, kperf);
}

int hwtally_kperfdata_open(hwtally_kperfdata **kperfdata, const char *path, hwtally_error *err)
{
    return load_framework(&kperfdata_framework, path, kperfdata, err);
}

void hwtally_kperfdata_close(hwtally_kperfdata *kperfdata)
{
    unload(&kperfdata_framework, kperfdata);
}

void *hwtally_kperf_symbol(const hwtally_kperf *kperf, const char *name)
{
    return kperf && name ? dlsym(library_of(&kperf_framework, kperf), name) : NULL;
}
