/* Placing events on counters: each at once, on the lowest that is free, and never moved again. */
#include <stdlib.h>
#include <string.h>
#include <sys/sysctl.h>

#include "kpep_layout.h"

enum { CLASS_FIXED = 1, CLASS_CONFIGURABLE = 2 };
enum { USER_ONLY = 1, MAX_COUNTERS = 32 };

#define FREE SIZE_MAX

void kpep_config_free(kpep_config *config)
{
    if (!config)
        return;
    free(config->events);
    free(config->counter_of_event);
    free(config->event_on_counter);
    free(config->flags);
    free(config->periods);
    free(config);
}

int kpep_config_create(kpep_db *db, kpep_config **out)
{
    if (!db || !out || db->fixed_count + db->config_count > MAX_COUNTERS)
        return KPEP_BAD_ARGUMENT;
    kpep_config *config = malloc(sizeof *config);
    if (!config)
        return KPEP_NO_MEMORY;
    *config = (kpep_config){
        .db = db,
        .events = calloc(MAX_COUNTERS, sizeof(kpep_event *)),
        .counter_of_event = calloc(MAX_COUNTERS, sizeof(size_t)),
        .event_on_counter = calloc(MAX_COUNTERS, sizeof(size_t)),
        .flags = calloc(MAX_COUNTERS, sizeof(uint32_t)),
        .periods = calloc(MAX_COUNTERS, sizeof(uint64_t)),
        .counter_count = db->fixed_count + db->config_count,
    };
    if (!config->events || !config->counter_of_event || !config->event_on_counter ||
        !config->flags || !config->periods) {
        kpep_config_free(config);
        return KPEP_NO_MEMORY;
    }
    for (size_t counter = 0; counter < MAX_COUNTERS; counter++)
        config->event_on_counter[counter] = FREE;
    *out = config;
    return KPEP_OK;
}

int kpep_config_force_counters(kpep_config *config)
{
    if (!config || config->forced)
        return KPEP_BAD_ARGUMENT;
    config->forced = 1;
    return KPEP_OK;
}

static bool is_intel(const kpep_db *db)
{
    return db->architecture == KPEP_I386 || db->architecture == KPEP_X86_64;
}

static int conflict(const kpep_config *config, uint32_t mask, uint32_t *conflicts)
{
    uint32_t events = 0;
    for (size_t i = 0; i < config->event_count; i++)
        events |= (mask >> config->counter_of_event[i] & 1) << i;
    if (conflicts)
        *conflicts = events;
    return KPEP_CONFLICT;
}

static int choose_counter(const kpep_config *config, const kpep_event *event, size_t *counter,
                          uint32_t *conflicts)
{
    const kpep_db *db = config->db;
    if (event->mask == 0)
        return KPEP_BAD_MASK;
    if (event->fixed) {
        *counter = (size_t)__builtin_ctz(event->mask);
        if (config->event_on_counter[*counter] != FREE)
            return conflict(config, event->mask, conflicts);
        return config->forced ? KPEP_OK : KPEP_NOT_FORCED;
    }
    if (!config->forced && !(event->mask & ~db->power_mask))
        return KPEP_NOT_FORCED;
    size_t limit = config->counter_count - (config->forced ? 0 : db->power_count);
    for (*counter = 0; *counter < limit && *counter < MAX_COUNTERS; ++*counter)
        if (event->mask >> *counter & 1 && config->event_on_counter[*counter] == FREE)
            return KPEP_OK;
    if (!config->forced && event->mask & db->power_mask)
        return KPEP_NOT_FORCED;
    return conflict(config, event->mask, conflicts);
}

static int add(kpep_config *config, kpep_event **event, uint32_t flags, uint64_t period,
               uint32_t *conflicts)
{
    if (!config || !event || !*event)
        return KPEP_BAD_ARGUMENT;
    if ((*event)->fixed && (period || is_intel(config->db))) {
        kpep_event *fallback;
        if (!(*event)->fallback || kpep_db_event(config->db, (*event)->fallback, &fallback) != 0)
            return KPEP_UNAVAILABLE;
        *event = fallback;
    }
    size_t counter;
    int error = choose_counter(config, *event, &counter, conflicts);
    if (error)
        return error;
    size_t index = config->event_count++;
    config->events[index] = *event;
    config->counter_of_event[index] = counter;
    config->event_on_counter[counter] = index;
    config->flags[counter] = flags;
    config->periods[counter] = period;
    config->counters_in_use |= 1U << counter;
    config->classes |= (*event)->fixed ? CLASS_FIXED : CLASS_CONFIGURABLE;
    return KPEP_OK;
}

int kpep_config_add_event(kpep_config *config, kpep_event **event, uint32_t flags,
                          uint32_t *conflicts)
{
    return add(config, event, flags, 0, conflicts);
}

int kpep_config_add_event_trigger(kpep_config *config, kpep_event **event, uint32_t flags,
                                  uint64_t period, uint32_t *conflicts)
{
    return add(config, event, flags, period, conflicts);
}

int kpep_config_remove_event(kpep_config *config, size_t index)
{
    if (!config)
        return KPEP_BAD_ARGUMENT;
    if (index >= config->event_count)
        return KPEP_NO_SUCH_EVENT;
    size_t counter = config->counter_of_event[index];
    config->event_on_counter[counter] = FREE;
    config->periods[counter] = 0;
    config->counters_in_use &= ~(1U << counter);
    config->event_count--;
    for (size_t i = index; i < config->event_count; i++) {
        config->events[i] = config->events[i + 1];
        config->counter_of_event[i] = config->counter_of_event[i + 1];
        config->event_on_counter[config->counter_of_event[i]] = i;
    }
    config->classes = 0;
    for (size_t i = 0; i < config->event_count; i++)
        config->classes |= config->events[i]->fixed ? CLASS_FIXED : CLASS_CONFIGURABLE;
    return KPEP_OK;
}

int kpep_config_events_count(kpep_config *config, size_t *out)
{
    if (!config || !out)
        return KPEP_BAD_ARGUMENT;
    *out = config->event_count;
    return KPEP_OK;
}

int kpep_config_events(kpep_config *config, kpep_event **events, size_t size)
{
    if (!config || !events)
        return KPEP_BAD_ARGUMENT;
    if (size / sizeof(kpep_event *) < config->event_count)
        return KPEP_BUFFER_TOO_SMALL;
    for (size_t i = 0; i < config->event_count; i++)
        events[i] = config->events[i];
    return KPEP_OK;
}

int kpep_config_kpc_classes(kpep_config *config, uint32_t *out)
{
    if (!config || !out)
        return KPEP_BAD_ARGUMENT;
    *out = config->classes;
    return KPEP_OK;
}

static size_t word_count(const kpep_config *config)
{
    return config->classes & CLASS_CONFIGURABLE ? config->db->config_count : 0;
}

int kpep_config_kpc_count(kpep_config *config, size_t *out)
{
    if (!config || !out)
        return KPEP_BAD_ARGUMENT;
    *out = word_count(config);
    return KPEP_OK;
}

static uint64_t word_for(const kpep_config *config, size_t counter)
{
    if (config->event_on_counter[counter] == FREE)
        return 0;
    const kpep_event *event = config->events[config->event_on_counter[counter]];
    bool user_only = config->flags[counter] & USER_ONLY;
    if (is_intel(config->db))
        return event->number | (uint64_t)event->umask << 8 | (user_only ? 0x410000 : 0x430000);
#ifdef KPEP_LAYOUT_OLD
    return event->number | (user_only ? 0x30000U : 0);
#else
    return event->number | (user_only ? 0x20000U : 0);
#endif
}

int kpep_config_kpc(kpep_config *config, uint64_t *words, size_t size)
{
    if (!config || !words)
        return KPEP_BAD_ARGUMENT;
    if (size / sizeof *words < word_count(config))
        return KPEP_BUFFER_TOO_SMALL;
    for (size_t word = 0; word < word_count(config); word++)
        words[word] = word_for(config, config->db->fixed_count + word);
    return KPEP_OK;
}

int kpep_config_kpc_periods(kpep_config *config, uint64_t *periods, size_t size)
{
    if (!config || !periods)
        return KPEP_BAD_ARGUMENT;
    if (size / sizeof *periods < word_count(config))
        return KPEP_BUFFER_TOO_SMALL;
    memcpy(periods, config->periods + config->db->fixed_count,
           word_count(config) * sizeof *periods);
    return KPEP_OK;
}

int kpep_config_kpc_map(kpep_config *config, size_t *map, size_t size)
{
    if (!config || !map)
        return KPEP_BAD_ARGUMENT;
    if (size / sizeof *map < config->event_count)
        return KPEP_BUFFER_TOO_SMALL;
    size_t skipped = config->classes & CLASS_FIXED ? 0 : config->db->fixed_count;
    for (size_t i = 0; i < config->event_count; i++)
        map[i] = config->counter_of_event[i] - skipped;
    return KPEP_OK;
}

int kpep_config_apply(kpep_config *config)
{
    if (!config)
        return KPEP_BAD_ARGUMENT;
    uint32_t forced = config->forced;
    uint64_t payload[1 + MAX_COUNTERS] = {config->classes};
    kpep_config_kpc(config, payload + 1, sizeof payload - sizeof *payload);
    size_t size = (1 + word_count(config)) * sizeof *payload;
    if (sysctlbyname("kpc.force_all_ctrs", NULL, NULL, &forced, sizeof forced) != 0 ||
        sysctlbyname("kpc.config", NULL, NULL, payload, size) != 0)
        return KPEP_SEE_ERRNO;
    return KPEP_OK;
}
