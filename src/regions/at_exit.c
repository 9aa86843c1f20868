#include "regions/at_exit.h"

#include "regions/collect.h"
#include "regions/collector.h"
#include "regions/own_file.h"
#include "regions/print.h"
#include "regions/standard_error.h"
#include "regions/suspend.h"
#include "regions/tree.h"

void hwt_choose_output(hwt_region_process *process)
{
    hwtally_error err;
    const hwt_region_setup *setup = process->setup;
    int code = setup->collector
                   ? hwt_choose_collector_file(setup->collector, process->output_path, &err)
               : setup->json_path ? hwt_choose_own_file(process, &err)
                                  : HWTALLY_OK;
    if (code) {
        hwt_complain_of(&err);
        process->output_path[0] = '\0';
    }
}

static int save_exit_report(hwt_region_process *process, hwtally_error *err)
{
    return process->setup->collector
               ? hwt_save_collector_file(process->setup->collector, process->output_path,
                                         &process->exit_report, err)
               : hwt_save_own_file(process, &process->exit_report, err);
}

static int save_or_print(hwt_region_process *process, hwtally_error *err)
{
    int code = *process->output_path ? save_exit_report(process, err) : HWTALLY_OK;
    if ((code || !*process->output_path) && !process->setup->refusal.code) {
        int printed = hwt_print_region_report(&process->exit_report, NULL, code ? NULL : err);
        code = code ? code : printed;
    }
    return code;
}

static int collect_and_report(void *context)
{
    hwt_region_process *process = context;
    hwt_results *results = &process->exit_report;
    hwtally_error err;
    int code = hwt_collect_regions(process, true, results, &err);
    if (code)
        *results = (hwt_results){0};
    bool has_news = results->measurements.count + results->warnings.count > 0;
    if (has_news || (!code && (!process->forked_from || process->setup->collector)))
        code = save_or_print(process, &err);
    if (code)
        hwt_complain_of(&err);
    return code;
}

void hwt_report_at_exit(hwt_region_process *process)
{
    /* A signal handler that calls exit() may have interrupted the holder of the lock. */
    if (hwt_regions_are_suspended()) {
        if (pthread_mutex_trylock(&process->lock) != 0) {
            hwt_complain("hwtally: the regions are lost: exit() was called from inside a mark\n");
            return;
        }
        pthread_mutex_unlock(&process->lock);
    }
    hwt_region_thread *thread = hwt_own_regions;
    if (thread && thread->process == process)
        hwt_close_open_regions(thread, "the program ended");
    hwt_work_unmarked(collect_and_report, process);
    /* That sends this thread's next mark to hwt_attach_thread. */
    hwt_own_regions = NULL;
}

/* The counters may have been given back, so nothing is collected again. */
void hwt_report_late_marks(hwt_region_process *process)
{
    static const char reason[] = "marks came after the report at exit, and were not counted",
                      remedy[] = "move them from a destructor to an atexit handler";
    hwt_results *results = &process->exit_report;
    hwt_results_describe_machine(results);
    hwt_strings_add(&results->arena, &results->warnings, reason);
    results->has_lost_regions = true;
    for (size_t i = 0; i < results->measurements.count; i++)
        hwt_mark_partial(&results->arena, &results->measurements.items[i], reason, remedy);
    hwtally_error err;
    bool is_replaceable =
        *process->output_path && (process->setup->collector || process->own_file.is_shared_name);
    if (!is_replaceable || save_exit_report(process, &err))
        hwt_complain("hwtally: %s\n    fix: %s\n", reason, remedy);
}
