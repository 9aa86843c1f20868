/* Opening a database, and asking it questions. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysctl.h>

#include "kpep_layout.h"
#include "xnu_model.h"

enum { PUBLIC_ONLY = 1, INTERNAL_ONLY = 2 };

const char *kpep_strerror(int code)
{
    static const char *const texts[] = {
        "success",
        "bad argument",
        "no memory",
        "I/O error",
        "buffer too small",
        "current CPU unknown",
        "bad database path",
        "database not found",
        "architecture unsupported",
        "database version unsupported",
        "database corrupt",
        "no such event",
        "events conflict",
        "counters must be forced",
        "event unavailable",
    };
    if (code == KPEP_SEE_ERRNO)
        return strerror(errno);
    return code >= 0 && code < KPEP_SEE_ERRNO ? texts[code] : "unknown error";
}

void kpep_db_free(kpep_db *db)
{
    if (!db)
        return;
    for (size_t i = 0; i < db->event_count; i++)
        free((char *)db->events[i].name);
    for (size_t i = 0; i < db->alias_count; i++)
        free(db->aliases[i]);
    free(db->aliases);
    free(db->fixed_events);
    free(db->events);
    free(db->id);
    plist_free(db->plist);
    free(db);
}

/* With no `id`, it is the one that kpep_db_serialize stored. */
static int from_bytes(const char *bytes, size_t size, const char *id, kpep_db **out)
{
    kpep_db *db = calloc(1, sizeof *db);
    if (!db)
        return KPEP_NO_MEMORY;
    if (size >= 8 && memcmp(bytes, "bplist00", 8) == 0)
        plist_from_bin(bytes, (uint32_t)size, &db->plist);
    else
        plist_from_xml(bytes, (uint32_t)size, &db->plist);
    int error = db->plist ? kpep_parse(db) : KPEP_CORRUPT;
    if (error) {
        kpep_db_free(db);
        return error;
    }
    if (id)
        db->id = strdup(id);
    else
        plist_get_string_val(plist_dict_get_item(db->plist, "id"), &db->id);
    *out = db;
    return KPEP_OK;
}

static int from_file(FILE *file, const char *id, kpep_db **out)
{
    struct stat status;
    if (fstat(fileno(file), &status) != 0)
        return KPEP_IO;
    size_t size = (size_t)status.st_size;
    char *bytes = malloc(size + 1);
    if (!bytes)
        return KPEP_NO_MEMORY;
    int error = fread(bytes, 1, size, file) == size ? from_bytes(bytes, size, id, out) : KPEP_IO;
    free(bytes);
    return error;
}

static FILE *open_in(const char *directory, const char *folder, const char *id)
{
    char path[PATH_MAX];
    if (!directory)
        return NULL;
    snprintf(path, sizeof path, "%s/%s/%s.plist", directory, folder, id);
    return fopen(path, "rbe");
}

static bool current_cpu(char *id, size_t size)
{
    static const char *const nodes[] = {"hw.cputype", "hw.cpusubtype", "hw.cpufamily"};
    uint32_t values[3];
    for (size_t i = 0; i < 3; i++) {
        size_t length = sizeof *values;
        if (sysctlbyname(nodes[i], &values[i], &length, NULL, 0) != 0)
            return false;
    }
    snprintf(id, size, "cpu_%x_%x_%x", values[0], values[1], values[2]);
    return true;
}

static int create(const char *name, uint32_t flags, kpep_db **out)
{
    char cpu[64];
    if (!out || (flags & PUBLIC_ONLY && flags & INTERNAL_ONLY))
        return KPEP_BAD_ARGUMENT;
    *out = NULL;
    if (!name && !current_cpu(cpu, sizeof cpu))
        return KPEP_CPU_UNKNOWN;
    const char *id = name ? name : cpu;
    FILE *file = open_in(getenv("KPEP_DB_PATH"), ".", id);
    if (!file && !(flags & INTERNAL_ONLY))
        file = open_in(xnu_model_root(), "kpep", id);
    if (!file && !(flags & INTERNAL_ONLY))
        file = open_in(xnu_model_root(), "builtin", id);
    if (!file)
        return KPEP_NOT_FOUND;
    int error = from_file(file, id, out);
    fclose(file);
#ifndef KPEP_LAYOUT_OLD
    if (!error)
        (*out)->create_flags = flags;
#endif
    return error;
}

int kpep_db_create(const char *name, kpep_db **out)
{
    return create(name, 0, out);
}

int kpep_db_createx(const char *name, uint32_t flags, kpep_db **out)
{
    return create(name, flags, out);
}

int kpep_db_deserialize(const void *bytes, size_t size, kpep_db **out)
{
    return bytes && out ? from_bytes(bytes, size, NULL, out) : KPEP_BAD_ARGUMENT;
}

int kpep_db_serialize(kpep_db *db, void **bytes, size_t *size)
{
    if (!db || !bytes || !size)
        return KPEP_BAD_ARGUMENT;
    char *binary = NULL;
    uint32_t length = 0;
    plist_dict_set_item(db->plist, "id", plist_new_string(db->id ? db->id : ""));
    plist_to_bin(db->plist, &binary, &length);
    *bytes = binary;
    *size = length;
    return binary ? KPEP_OK : KPEP_NO_MEMORY;
}

int kpep_db_is_internal(kpep_db *db, bool *out)
{
    if (!db || !out)
        return KPEP_BAD_ARGUMENT;
#ifdef KPEP_LAYOUT_OLD
    *out = false;
#else
    *out = db->internal;
#endif
    return KPEP_OK;
}

int kpep_db_counters_count(kpep_db *db, uint8_t classes, size_t *out)
{
    if (!db || !out)
        return KPEP_BAD_ARGUMENT;
    const size_t counts[] = {0, db->config_count, db->power_count,
                             db->config_count - db->power_count};
    *out = (classes & 1 ? db->fixed_count : 0) + counts[classes >> 1 & 3];
    return KPEP_OK;
}

int kpep_db_aliases(kpep_db *db, const char **aliases, size_t size)
{
    if (!db || !aliases)
        return KPEP_BAD_ARGUMENT;
    if (size / sizeof *aliases < db->alias_count)
        return KPEP_BUFFER_TOO_SMALL;
    for (size_t i = 0; i < db->alias_count; i++)
        aliases[i] = db->aliases[i];
    return KPEP_OK;
}

int kpep_db_events(kpep_db *db, kpep_event **events, size_t size)
{
    if (!db || !events)
        return KPEP_BAD_ARGUMENT;
    if (size / sizeof(kpep_event *) < db->event_count)
        return KPEP_BUFFER_TOO_SMALL;
    for (size_t i = 0; i < db->event_count; i++)
        events[i] = &db->events[i];
    return KPEP_OK;
}

int kpep_db_event(kpep_db *db, const char *name, kpep_event **out)
{
    if (!db || !name || !out)
        return KPEP_BAD_ARGUMENT;
    *out = NULL;
    for (kpep_event *event = db->events; event < db->events + db->event_count; event++) {
        if (event->alias && strcmp(event->alias, name) == 0) {
            *out = event;
            break;
        }
        if (strcmp(event->name, name) == 0)
            *out = event;
    }
    return *out ? KPEP_OK : KPEP_NO_SUCH_EVENT;
}

int kpep_db_name(kpep_db *db, const char **out)
{
    if (!db || !out)
        return KPEP_BAD_ARGUMENT;
    *out = db->marketing_name;
    return KPEP_OK;
}

int kpep_db_architecture(kpep_db *db, uint32_t *out)
{
    if (!db || !out)
        return KPEP_BAD_ARGUMENT;
    *out = db->architecture;
    return KPEP_OK;
}

int kpep_db_aliases_count(kpep_db *db, size_t *out)
{
    if (!db || !out)
        return KPEP_BAD_ARGUMENT;
    *out = db->alias_count;
    return KPEP_OK;
}

int kpep_db_events_count(kpep_db *db, size_t *out)
{
    if (!db || !out)
        return KPEP_BAD_ARGUMENT;
    *out = db->event_count;
    return KPEP_OK;
}

int kpep_event_name(kpep_event *event, const char **out)
{
    if (!event || !out)
        return KPEP_BAD_ARGUMENT;
    *out = event->name;
    return KPEP_OK;
}

int kpep_event_alias(kpep_event *event, const char **out)
{
    if (!event || !out)
        return KPEP_BAD_ARGUMENT;
    *out = event->alias;
    return KPEP_OK;
}

int kpep_event_description(kpep_event *event, const char **out)
{
    if (!event || !out)
        return KPEP_BAD_ARGUMENT;
    *out = event->description;
    return KPEP_OK;
}

int kpep_event_errata(kpep_event *event, const char **out)
{
    if (!event || !out)
        return KPEP_BAD_ARGUMENT;
    *out = event->errata;
    return KPEP_OK;
}
