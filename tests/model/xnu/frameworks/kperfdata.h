/* The fake kperfdata.framework. An int result is a KPEP_* code, and every size is in bytes. */
#ifndef XNU_FAKE_KPERFDATA_H
#define XNU_FAKE_KPERFDATA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    KPEP_OK,
    KPEP_BAD_ARGUMENT,
    KPEP_NO_MEMORY,
    KPEP_IO,
    KPEP_BUFFER_TOO_SMALL,
    KPEP_CPU_UNKNOWN,
    KPEP_BAD_PATH,
    KPEP_NOT_FOUND,
    KPEP_ARCHITECTURE_UNSUPPORTED,
    KPEP_VERSION_UNSUPPORTED,
    KPEP_CORRUPT,
    KPEP_NO_SUCH_EVENT,
    KPEP_CONFLICT,
    KPEP_NOT_FORCED,
    KPEP_UNAVAILABLE,
    KPEP_SEE_ERRNO,
    KPEP_BAD_MASK,
};

typedef struct kpep_db kpep_db;
typedef struct kpep_event kpep_event;
typedef struct kpep_config kpep_config;

const char *kpep_strerror(int code);

/* A NULL name means the current CPU. */
int kpep_db_create(const char *name, kpep_db **out);
int kpep_db_createx(const char *name, uint32_t flags, kpep_db **out);
int kpep_db_serialize(kpep_db *db, void **bytes, size_t *size);
int kpep_db_deserialize(const void *bytes, size_t size, kpep_db **out);
void kpep_db_free(kpep_db *db);

int kpep_db_name(kpep_db *db, const char **out);
int kpep_db_architecture(kpep_db *db, uint32_t *out);
int kpep_db_is_internal(kpep_db *db, bool *out);
int kpep_db_counters_count(kpep_db *db, uint8_t classes, size_t *out);
int kpep_db_aliases_count(kpep_db *db, size_t *out);
int kpep_db_aliases(kpep_db *db, const char **aliases, size_t size);
int kpep_db_events_count(kpep_db *db, size_t *out);
int kpep_db_events(kpep_db *db, kpep_event **events, size_t size);
int kpep_db_event(kpep_db *db, const char *name, kpep_event **out);

int kpep_event_name(kpep_event *event, const char **out);
int kpep_event_alias(kpep_event *event, const char **out);
int kpep_event_description(kpep_event *event, const char **out);
int kpep_event_errata(kpep_event *event, const char **out);

int kpep_config_create(kpep_db *db, kpep_config **out);
void kpep_config_free(kpep_config *config);
int kpep_config_force_counters(kpep_config *config);
int kpep_config_add_event(kpep_config *config, kpep_event **event, uint32_t flags,
                          uint32_t *conflicts);
int kpep_config_add_event_trigger(kpep_config *config, kpep_event **event, uint32_t flags,
                                  uint64_t period, uint32_t *conflicts);
int kpep_config_remove_event(kpep_config *config, size_t index);
int kpep_config_events_count(kpep_config *config, size_t *out);
int kpep_config_events(kpep_config *config, kpep_event **events, size_t size);
int kpep_config_kpc_classes(kpep_config *config, uint32_t *out);
int kpep_config_kpc_count(kpep_config *config, size_t *out);
int kpep_config_kpc(kpep_config *config, uint64_t *words, size_t size);
int kpep_config_kpc_periods(kpep_config *config, uint64_t *periods, size_t size);
int kpep_config_kpc_map(kpep_config *config, size_t *map, size_t size);
int kpep_config_apply(kpep_config *config);

#endif
