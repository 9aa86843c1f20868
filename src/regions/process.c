#include "regions/process.h"

#include "os/exit_hook.h"
#include "os/process_mark.h"
#include "os/unload.h"
#include "regions/at_exit.h"
#include "regions/standard_error.h"
#include "regions/suspend.h"

#include <stdlib.h>
#include <string.h>

static _Atomic(hwt_region_setup *) chosen_setup;
static _Atomic(hwt_region_process *) latest_process;

static void report_at_exit(void)
{
    hwt_region_process *process = atomic_load(&latest_process);
    if (process && process->mark == hwt_process_mark_peek())
        hwt_report_at_exit(process);
}

void hwtally_regions_finish(void)
{
    hwt_run_exit_hook();
}

/* A parent's state is left alone: its other threads may have been changing it at the fork. */
static void free_regions_at_unload(void)
{
    atomic_store(&hwt_regions_are_off, true);
    hwt_own_regions = NULL;
    hwt_region_process *process = atomic_exchange(&latest_process, NULL);
    if (process && process->mark == hwt_process_mark_peek())
        hwt_free_process(process);
    hwt_region_setup_free(atomic_exchange(&chosen_setup, NULL));
}

static int make_setup_from_environment(void *result)
{
    hwt_region_setup *setup = *(hwt_region_setup **)result = hwt_region_setup_from_environment();
    if (setup && !setup->collector)
        hwt_keep_stderr();
    if (setup)
        hwt_set_exit_hook(report_at_exit);
    return 0;
}

/* While regions are off, a mark maps no side stack. */
static void read_environment(void)
{
    hwt_region_setup *setup = NULL;
    if (hwt_environment_asks_for_regions())
        hwt_work_unmarked(make_setup_from_environment, (void *)&setup);
    atomic_store(&chosen_setup, setup);
    atomic_store(&hwt_regions_are_off, !setup);
}

static hwt_region_setup *get_setup(void)
{
    static pthread_once_t read = PTHREAD_ONCE_INIT;
    pthread_once(&read, read_environment);
    return atomic_load(&chosen_setup);
}

bool hwt_regions_have_setup(void)
{
    return get_setup() != NULL;
}

static void begin_process(hwt_region_process *process)
{
    const hwt_region_setup *setup = process->setup;
    hwt_measurement_set_events(&process->regions.results.arena, &process->blank,
                               &setup->event_list);
    hwt_choose_output(process);
    if (!setup->refusal.code)
        return;
    char text[sizeof setup->refusal + 64];
    hwt_format(text, sizeof text, "no region was counted: HWTALLY_EVENTS: %s; %s",
               setup->refusal.cause, setup->refusal.remedy);
    hwt_strings_add(&process->regions.results.arena, &process->regions.results.warnings, text);
    if (!setup->collector)
        hwt_complain("hwtally: %s\n", text);
    atomic_store(&hwt_regions_are_off, true);
}

/* A child leaves its parent's state alone, since a thread that did not survive may hold the lock.
 */
hwt_region_process *hwt_region_process_get(void)
{
    const hwt_region_setup *setup = get_setup();
    const _Atomic uint64_t *mark_word = setup ? hwt_process_mark() : NULL;
    hwt_region_process *known = atomic_load(&latest_process);
    if (!mark_word || (known && known->mark == atomic_load(mark_word)))
        return mark_word ? known : NULL;

    hwt_region_process *process = calloc(1, sizeof *process);
    if (!process)
        return NULL;
    process->mark = atomic_load(mark_word);
    process->setup = setup;
    process->forked_from = known;
    pthread_mutex_init(&process->opening, NULL);
    pthread_mutex_init(&process->lock, NULL);
    pthread_mutex_lock(&process->lock);
    bool is_first = atomic_compare_exchange_strong(&latest_process, &known, process);
    if (is_first) {
        hwt_os_on_unload(free_regions_at_unload);
        begin_process(process);
    }
    pthread_mutex_unlock(&process->lock);
    if (is_first)
        return process;
    hwt_free_process(process);
    return known;
}

static int report_late_marks(void *unused)
{
    (void)unused;
    hwt_region_process *process = hwt_region_process_get();
    if (process)
        hwt_report_late_marks(process);
    return 0;
}

bool hwt_stop_late_marks(void)
{
    const hwt_region_setup *setup = hwt_is_past_exit_hook() ? get_setup() : NULL;
    if (!setup || !setup->reports_at_exit)
        return false;
    atomic_store(&hwt_regions_are_off, true);
    hwt_work_unmarked(report_late_marks, NULL);
    return true;
}

static int agree_with(const hwt_region_setup *chosen, const char *events, hwtally_error *err)
{
    if (chosen->refusal.code)
        return hwt_pass_error(err, &chosen->refusal);
    if (!events || hwt_equal_fold(events, chosen->events))
        return HWTALLY_OK;
    return hwt_fail(err, HWTALLY_ERR_CONFLICT, "pass NULL for the events, to accept those",
                    "regions are on already, and count %.300s", chosen->events);
}

static int enable(const char *events, const hwtally_options *options, hwtally_error *err)
{
    hwt_region_setup *chosen = get_setup();
    if (chosen)
        return agree_with(chosen, events, err);
    hwt_region_setup *setup = hwt_region_setup_make(events, options);
    int code = setup ? hwt_region_setup_check(setup, err) : hwt_fail_no_memory(err);
    if (code || !atomic_compare_exchange_strong(&chosen_setup, &chosen, setup)) {
        hwt_region_setup_free(setup);
        return code ? code : agree_with(chosen, events, err);
    }
    hwt_os_on_unload(free_regions_at_unload);
    atomic_store(&hwt_regions_are_off, false);
    return HWTALLY_OK;
}

typedef struct enable_call {
    const char *events;
    const hwtally_options *options;
    hwtally_error *err;
} enable_call;

static int check_and_enable(void *context)
{
    const enable_call *call = context;
    hwtally_options checked;
    int code = hwt_options_import(&checked, call->options, call->err);
    if (code)
        return code;
    if (checked.scope != HWTALLY_SCOPE_THREAD)
        return hwt_fail(call->err, HWTALLY_ERR_ARGUMENT, "leave the scope at its default",
                        "regions count each thread by itself");
    return enable(call->events, &checked, call->err);
}

int hwtally_regions_enable(const char *events, const hwtally_options *options, hwtally_error *err)
{
    return hwt_work_unmarked(
        check_and_enable,
        &(enable_call){events, options ? options : &hwt_default_region_options, err});
}

static int begin_process_if_new(void *unused)
{
    (void)unused;
    return hwt_region_process_get() != NULL;
}

int hwtally_regions_are_enabled(void)
{
    const hwt_region_setup *setup = get_setup();
    /* A program that asks first may make no mark, and a bad event name must still be reported. */
    if (setup)
        hwt_work_unmarked(begin_process_if_new, NULL);
    return setup && !setup->refusal.code;
}
