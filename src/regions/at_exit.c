/* The report that the environment asks for. */
#include "regions/regions.h"

/* With no file that it can write, the process prints its report instead. */
void hwt_choose_output(hwt_region_process *process)
{
    hwtally_error err;
    const hwt_region_setup *setup = process->setup;
    int code = setup->collector   ? hwt_choose_collector_file(process, &err)
               : setup->json_path ? hwt_choose_own_file(process, &err)
                                  : HWTALLY_OK;
    if (code) {
        hwt_complain_of(&err);
        process->output_path[0] = '\0';
    }
}

static int report(hwt_region_process *process, const hwt_results *results, hwtally_error *err)
{
    int code = !*process->output_path      ? HWTALLY_OK
               : process->setup->collector ? hwt_save_collector_file(process, results, err)
                                           : hwt_save_own_file(process, results, err);
    if ((code || !*process->output_path) && !process->setup->refusal.code) {
        int printed = hwt_print_region_report(results, NULL, code ? NULL : err);
        code = code ? code : printed;
    }
    return code;
}

static int collect_and_report(void *context)
{
    hwt_region_process *process = context;
    hwt_results results = {0};
    hwtally_error err;
    int code = hwt_collect_regions(process, true, &results, &err);
    bool has_news = !code && results.measurements.count + results.warnings.count > 0;
    if (has_news || (!code && (!process->forked_from || process->setup->collector)))
        code = report(process, &results, &err);
    if (code)
        hwt_complain_of(&err);
    hwt_arena_free(&results.arena);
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
}
