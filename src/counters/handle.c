/* Opening, starting, stopping and closing a handle. */
#include "counters/handle.h"

#include "counters/system.h"
#include "events/terms.h"
#include "os/process_mark.h"
#include "os/side_stack.h"
#include "simulated/source.h"

#include <stdlib.h>
#include <string.h>

/* No process mark plus thread number equals this. */
#define NO_FAST_READ UINT64_MAX

/* An internal flag of hwtally_options: the program itself, run as it is, would get the counts. */
#define SUGGESTS_SIMULATION (UINT32_C(1) << 28)

/* The arguments of a call through hwt_os_on_side_stack. */
typedef struct handle_call {
    hwtally_counters *counters, **result;
    const char *events;
    const hwtally_options *options;
    hwtally_error *err;
} handle_call;

static int add_source(hwtally_counters *counters, hwt_source_opener *open,
                      const hwtally_options *options, hwtally_error *err)
{
    hwt_source *source = NULL;
    int code = open(&counters->events, options, &source, err);
    if (code || !source)
        return code;
    const hwt_source *previous =
        counters->source_count ? counters->sources[counters->source_count - 1] : NULL;
    source->offset = previous ? previous->offset + previous->words : HWT_SNAPSHOT_HEADER;
    counters->sources[counters->source_count++] = source;
    if (source->offset + source->words > HWT_LENGTH(counters->baseline.opaque))
        return hwt_fail(err, HWTALLY_ERR_LIMIT, "split the list between two handles",
                        "these events do not fit one snapshot");
    return HWTALLY_OK;
}

/* Raw codes, terms and names with a unit mask need not be in any catalogue. */
static bool is_plain_native_name(const hwt_event *event)
{
    uint64_t code;
    return !event->portable && !strpbrk(event->base, "/:") && !hwt_raw_code(event->base, &code);
}

/* With no catalogue any native name may be right, but one close to a portable name is a typo. */
static int check_name(const hwtally_catalog *catalog, const char *name, hwtally_error *err)
{
    const hwtally_event *entry;
    if (catalog)
        return hwtally_catalog_find(catalog, name, &entry, err);
    hwt_suggestions suggestions = {.wanted = name};
    hwt_portable_suggest(&suggestions);
    bool is_typo = suggestions.count && suggestions.nearest[0].distance <= 2;
    return is_typo ? hwt_fail_unknown_event(err, &suggestions) : HWTALLY_OK;
}

/* For back ends that know only portable names, and would report a misspelt one as unsupported. */
static int check_spelling(const hwt_event_list *events, const hwtally_options *options,
                          hwtally_error *err)
{
    hwtally_options for_catalog = *options;
    for_catalog.flags &= HWT_DATABASE_AS_INVOKER;
    hwtally_catalog *catalog = NULL;
    int code = HWTALLY_OK;
    for (size_t i = 0; i < events->count && !code; i++) {
        if (!is_plain_native_name(&events->items[i]))
            continue;
        if (!catalog && hwtally_catalog_open(&catalog, &for_catalog, NULL) == HWTALLY_ERR_NO_MEMORY)
            return hwt_fail_no_memory(err);
        code = check_name(catalog, events->items[i].base, err);
    }
    hwtally_catalog_close(catalog);
    return code;
}

static int open_sources(hwtally_counters *counters, const char *events,
                        const hwtally_options *options, hwtally_error *err)
{
    hwt_event_list *list = &counters->events;
    bool is_simulated = hwt_current_simulation() != HWT_NOT_SIMULATED;
    bool is_auto = options->backend == HWTALLY_BACKEND_AUTO;
    /* Real counters would count Valgrind. */
    uint32_t backend = is_auto && is_simulated ? HWTALLY_BACKEND_SIMULATOR : options->backend;
    int code = hwt_event_list_parse(list, events, HWTALLY_MAX_EVENTS, err);
    for (size_t i = 0; i < HWT_LENGTH(hwt_platform.backends) && !code; i++) {
        bool wanted =
            backend == HWTALLY_BACKEND_AUTO || backend == hwt_platform.backends[i].backend;
        if (wanted && hwt_platform.backends[i].open)
            code = add_source(counters, hwt_platform.backends[i].open, options, err);
    }
    if (!code && backend == HWTALLY_BACKEND_SIMULATOR)
        code = add_source(counters, hwt_simulated_open, options, err);
    if (!code && !(options->flags & HWT_FALLS_BACK_TO_SYSTEM) && backend >= HWTALLY_BACKEND_RECOUNT)
        code = check_spelling(list, options, err);
    if (!code && !(options->flags & HWT_ONLY_SIMULATED))
        code = add_source(counters, hwt_system_open, options, err);
    if (!code && (options->flags & SUGGESTS_SIMULATION))
        hwt_suggest_simulation(list);
    for (size_t i = 0; is_simulated && i < list->count; i++)
        list->items[i].includes_valgrind = list->items[i].backend != HWTALLY_BACKEND_SIMULATOR;
    return code ? code : hwt_event_list_verify(list, counters->options.flags, err);
}

int hwt_handle_open(hwtally_counters **result, const char *events, const hwtally_options *options,
                    hwtally_error *err)
{
    static _Atomic uint64_t ids_given;
    const _Atomic uint64_t *mark_word = hwt_process_mark();
    hwtally_counters *counters = mark_word ? calloc(1, sizeof *counters) : NULL;
    if (!counters)
        return hwt_fail_no_memory(err);
    counters->fast_read_key = NO_FAST_READ;
    counters->mark_word = mark_word;
    counters->id = atomic_fetch_add(&ids_given, 1) + 1;
    counters->owner_mark = atomic_load(mark_word);
    counters->owner_thread = hwt_claim_thread_number();
    counters->shared_sequence = 1;
    counters->options = *options;
    counters->options.kperf_path = counters->options.kperfdata_path = NULL;
    counters->options.database_path = NULL;

    int code = open_sources(counters, events, options, err);
    if (code)
        hwt_handle_close(counters);
    else
        *result = counters;
    return code;
}

static int open_handle(void *context)
{
    const handle_call *call = context;
    if (!call->result || !call->events)
        return hwt_fail(call->err, HWTALLY_ERR_ARGUMENT,
                        "call it as hwtally_open(&counters, \"cycles\", NULL, &err)",
                        "hwtally_open was given NULL for its %s",
                        call->result ? "events" : "result");
    hwtally_options checked;
    int code = hwt_options_import(&checked, call->options, call->err);
    if (code)
        return code;
    if (!(checked.flags & HWT_CAUSE_WITHOUT_NAME) && !hwt_platform.may_program_counters)
        checked.flags |= SUGGESTS_SIMULATION;
    return hwt_handle_open(call->result, call->events, &checked, call->err);
}

int hwtally_open(hwtally_counters **result, const char *events, const hwtally_options *options,
                 hwtally_error *err)
{
    if (result)
        *result = NULL;
    return hwt_os_on_side_stack(open_handle, &(handle_call){NULL, result, events, options, err});
}

/* Stops the first count sources, the newest first, and reports the first failure. */
static int stop_sources(hwtally_counters *counters, size_t count, hwtally_error *err)
{
    int first_code = HWTALLY_OK;
    while (count--) {
        hwt_source *source = counters->sources[count];
        int code = source->ops->stop ? source->ops->stop(source, first_code ? NULL : err) : 0;
        first_code = first_code ? first_code : code;
    }
    return first_code;
}

int hwt_handle_start(hwtally_counters *counters, hwtally_error *err)
{
    int code = hwt_handle_check_caller(counters, err);
    if (code || counters->running)
        return code;

    size_t started = 0;
    while (started < counters->source_count && !code) {
        hwt_source *source = counters->sources[started];
        code = source->ops->start ? source->ops->start(source, err) : HWTALLY_OK;
        started += !code;
    }
    /* A start may have left events that the kernel refused. */
    if (!code)
        code = hwt_event_list_verify(&counters->events, counters->options.flags, err);
    if (!code)
        code = hwt_handle_begin_reading(counters, err);
    if (code) {
        stop_sources(counters, started, NULL);
        return code;
    }
    counters->running = true;
    if (counters->options.scope == HWTALLY_SCOPE_THREAD)
        counters->fast_read_key = counters->owner_mark + counters->owner_thread;
    return HWTALLY_OK;
}

static int start_handle(void *context)
{
    const handle_call *call = context;
    return hwt_handle_start(call->counters, call->err);
}

int hwtally_start(hwtally_counters *counters, hwtally_error *err)
{
    return hwt_os_on_side_stack(start_handle, &(handle_call){.counters = counters, .err = err});
}

int hwt_handle_check(hwtally_counters *counters, hwtally_error *err)
{
    for (size_t i = 0; i < counters->source_count; i++) {
        hwt_source *source = counters->sources[i];
        int code = source->ops->check ? source->ops->check(source, err) : HWTALLY_OK;
        if (code == HWTALLY_ERR_DISTURBED) {
            if (!counters->last_disturbed)
                counters->first_disturbed = counters->start_number;
            counters->last_disturbed = counters->start_number;
        }
        if (code)
            return code;
    }
    return HWTALLY_OK;
}

static int stop_running(hwtally_counters *counters, hwtally_error *err)
{
    counters->fast_read_key = NO_FAST_READ;
    counters->running = false;
    int check_code = hwt_handle_check(counters, err);
    int stop_code = stop_sources(counters, counters->source_count, check_code ? NULL : err);
    return check_code ? check_code : stop_code;
}

int hwt_handle_stop(hwtally_counters *counters, hwtally_error *err)
{
    int code = hwt_handle_check_caller(counters, err);
    return code || !counters->running ? code : stop_running(counters, err);
}

static int stop_handle(void *context)
{
    const handle_call *call = context;
    return hwt_handle_stop(call->counters, call->err);
}

int hwtally_stop(hwtally_counters *counters, hwtally_error *err)
{
    return hwt_os_on_side_stack(stop_handle, &(handle_call){.counters = counters, .err = err});
}

void hwt_handle_close(hwtally_counters *counters)
{
    if (!counters)
        return;
    bool forked = atomic_load(counters->mark_word) != counters->owner_mark;
    if (counters->running && !forked)
        stop_sources(counters, counters->source_count, NULL);
    for (size_t i = 0; i < counters->source_count; i++)
        counters->sources[i]->ops->close(counters->sources[i], forked);
    hwt_event_list_free(&counters->events);
    free(counters);
}

static int close_handle(void *counters)
{
    hwt_handle_close(counters);
    return HWTALLY_OK;
}

void hwtally_close(hwtally_counters *counters)
{
    if (counters)
        hwt_os_on_side_stack(close_handle, counters);
}
