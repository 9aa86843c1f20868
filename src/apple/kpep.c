/* Interpreting kperfdata's result codes, and detecting the layout of its events. */
#include "base/error.h"

#include <hwtally/apple.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(hwtally_kpep_event_v1) == 48 && sizeof(hwtally_kpep_event_v2) == 56,
               "the layouts have the framework's sizes");

int hwtally_kpep_error(int kpep_code, hwtally_error *err)
{
    enum { SEE_ERRNO = 15 };
    static const char check_database[] =
        "check the database's name and the files in /usr/share/kpep";
    static const struct {
        int code;
        const char *cause, *remedy;
    } meanings[] = {
        {HWTALLY_ERR_ARGUMENT, "an argument or a database entry is malformed", "check the call"},
        {HWTALLY_ERR_NO_MEMORY, "out of memory", "free some memory and try again"},
        {HWTALLY_ERR_DATABASE, "the database could not be read", check_database},
        {HWTALLY_ERR_ARGUMENT, "a buffer is too small", "give its size in bytes, not elements"},
        {HWTALLY_ERR_DATABASE, "this CPU is unknown", "update macOS, or name a database"},
        {HWTALLY_ERR_DATABASE, "the database's path is bad", check_database},
        {HWTALLY_ERR_DATABASE, "there is no such database", check_database},
        {HWTALLY_ERR_DATABASE, "the database's architecture is unsupported", check_database},
        {HWTALLY_ERR_DATABASE, "the database's version is unsupported", check_database},
        {HWTALLY_ERR_DATABASE, "the database is corrupt", check_database},
        {HWTALLY_ERR_UNKNOWN_EVENT, "there is no such event", "letter case matters to kperfdata"},
        {HWTALLY_ERR_TOO_MANY, "the event's counters are taken by earlier events",
         "add the events with the fewest legal counters first"},
        {HWTALLY_ERR_BUSY, "the event needs the power manager's counters",
         "call kpep_config_force_counters first"},
        {HWTALLY_ERR_UNSUPPORTED, "the event is unavailable", "choose another event"},
        {HWTALLY_ERR_SYSTEM, "a system call failed", "most calls need root"},
        {HWTALLY_ERR_DATABASE, "the event's counter mask is unusable", "choose another event"},
    };
    if (kpep_code == 0)
        return HWTALLY_OK;
    if (kpep_code < 0 || (size_t)kpep_code > HWT_LENGTH(meanings))
        return hwt_fail(err, HWTALLY_ERR_FRAMEWORK, HWT_REPORT_BUG,
                        "kperfdata gave the unknown code %d", kpep_code);
    int code = meanings[kpep_code - 1].code;
    hwt_set_error(err, code, kpep_code == SEE_ERRNO ? errno : 0, meanings[kpep_code - 1].remedy,
                  "kperfdata (code %d): %s", kpep_code, meanings[kpep_code - 1].cause);
    return code;
}

/* The events sit in one array, so the span of their addresses gives the size of each. */
static size_t stride_of(struct kpep_event *const *events, size_t count)
{
    uintptr_t lowest = UINTPTR_MAX, highest = 0;
    for (size_t i = 0; i < count; i++) {
        uintptr_t address = (uintptr_t)events[i];
        lowest = address < lowest ? address : lowest;
        highest = address > highest ? address : highest;
    }
    return (highest - lowest) % (count - 1) ? 0 : (highest - lowest) / (count - 1);
}

static hwtally_kpep_event_v2 view_as(const struct kpep_event *event, uint32_t version)
{
    hwtally_kpep_event_v2 view = {0};
    hwtally_kpep_event_v1 old;
    memcpy(&old, event, sizeof old);
    memcpy(&view, event, version == 2 ? sizeof view : offsetof(hwtally_kpep_event_v1, number));
    if (version == 1) {
        view.number = old.number;
        view.flags = old.is_fixed;
    }
    return view;
}

/* Whether the fields, in that layout, agree with the accessors and with the order of the events. */
static bool fields_agree(const hwtally_kperfdata *kperfdata, struct kpep_event *const *events,
                         size_t count, uint32_t version)
{
    uint16_t previous_number = 0;
    for (size_t i = 0; i < count; i++) {
        hwtally_kpep_event_v2 view = view_as(events[i], version);
        const char *name = NULL, *alias = NULL, *description = NULL;
        kperfdata->kpep_event_name(events[i], &name);
        kperfdata->kpep_event_alias(events[i], &alias);
        kperfdata->kpep_event_description(events[i], &description);
        bool is_fixed = view.flags & 1;
        if (view.name != name || view.alias != alias || view.description != description ||
            view.counters == 0 || view.number < previous_number || (is_fixed && view.number) ||
            (name && strncmp(name, "FIXED_", 6) == 0 && !is_fixed))
            return false;
        previous_number = view.number;
    }
    return previous_number > 0;
}

static int examine_events(const hwtally_kperfdata *kperfdata, struct kpep_db *db, uint32_t *version,
                          hwtally_error *err)
{
    size_t count = 0;
    int code = hwtally_kpep_error(kperfdata->kpep_db_events_count(db, &count), err);
    if (code)
        return code;
    if (count < 2)
        return hwt_fail(err, HWTALLY_ERR_DATABASE, "pass another database",
                        "the layout cannot be told from fewer than two events");
    struct kpep_event **events = calloc(count, sizeof(void *));
    if (!events)
        return hwt_fail_no_memory(err);
    code = hwtally_kpep_error(kperfdata->kpep_db_events(db, events, count * sizeof(void *)), err);
    size_t stride = code ? 0 : stride_of(events, count);
    uint32_t guess = stride == sizeof(hwtally_kpep_event_v1)   ? 1
                     : stride == sizeof(hwtally_kpep_event_v2) ? 2
                                                               : 0;
    if (guess && fields_agree(kperfdata, events, count, guess))
        *version = guess;
    else if (!code)
        code = hwt_fail(err, HWTALLY_ERR_FRAMEWORK,
                        "use the accessor functions or hwtally/events.h, which need no layout",
                        "kperfdata's events have a layout of %zu bytes that hwtally does not know",
                        stride);
    free(events);
    return code;
}

int hwtally_kpep_event_layout(const hwtally_kperfdata *kperfdata, struct kpep_db *db,
                              uint32_t *version, hwtally_error *err)
{
    if (!kperfdata || !version)
        return hwt_fail(err, HWTALLY_ERR_ARGUMENT, "pass an open handle and a place for the result",
                        "hwtally_kpep_event_layout was given NULL");
    *version = 0;
    if (db)
        return examine_events(kperfdata, db, version, err);
    int code = hwtally_kpep_error(kperfdata->kpep_db_create(NULL, &db), err);
    if (code)
        return code;
    code = examine_events(kperfdata, db, version, err);
    kperfdata->kpep_db_free(db);
    return code;
}
