/* The calls that print, save and query regions. */
#include "base/sized.h"
#include "regions/collect.h"
#include "regions/own_file.h"
#include "regions/print.h"
#include "regions/process.h"
#include "regions/suspend.h"
#include "results/file_name.h"
#include "results/write.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct hwtally_report {
    hwt_results results;
};

/* The arguments of a call that goes on the side stack. */
typedef struct report_call {
    hwtally_report **report;
    FILE *out;
    const char *path;
    hwtally_error *err;
} report_call;

static int open_report(void *context)
{
    hwtally_report **report = ((const report_call *)context)->report;
    hwtally_error *err = ((const report_call *)context)->err;
    hwt_region_process *process = hwt_region_process_get();
    if (!process && hwt_regions_have_setup())
        return hwt_fail_no_memory(err);
    if (!process)
        return hwt_fail(err, HWTALLY_ERR_NOT_RUNNING, "call hwtally_regions_enable first",
                        "regions are switched off");
    *report = malloc(sizeof **report);
    int code = *report ? hwt_collect_regions(process, false, &(*report)->results, err)
                       : hwt_fail_no_memory(err);
    if (code) {
        free(*report);
        *report = NULL;
    }
    return code;
}

int hwtally_report_open(hwtally_report **report, hwtally_error *err)
{
    if (!report)
        return hwt_fail(err, HWTALLY_ERR_ARGUMENT, "pass the address of a pointer",
                        "hwtally_report_open was given NULL for its result");
    *report = NULL;
    return hwt_work_unmarked(open_report, &(report_call){.report = report, .err = err});
}

void hwtally_report_close(hwtally_report *report)
{
    if (report)
        hwt_arena_free(&report->results.arena);
    free(report);
}

static int print_report(void *context)
{
    const report_call *call = context;
    if (!call->out)
        return hwt_fail(call->err, HWTALLY_ERR_ARGUMENT, "pass stderr, for one",
                        "the stream is NULL");
    hwtally_report *report;
    int code = hwtally_report_open(&report, call->err);
    if (!code)
        code = hwt_print_region_report(&report->results, call->out, call->err);
    hwtally_report_close(report);
    return code;
}

int hwtally_regions_print(FILE *out, hwtally_error *err)
{
    return hwt_work_unmarked(print_report, &(report_call){.out = out, .err = err});
}

static int save_report(void *context)
{
    const report_call *call = context;
    if (!call->path)
        return hwt_fail(call->err, HWTALLY_ERR_ARGUMENT, "pass a file's name", "the path is NULL");
    char name[HWT_PATH_SIZE];
    hwtally_report *report = NULL;
    int code = hwt_expand_file_name(name, call->path, call->err);
    if (!code)
        code = hwtally_report_open(&report, call->err);
    if (!code)
        code = hwt_results_save(&report->results, name, call->err);
    hwtally_report_close(report);
    hwt_region_process *process = code ? NULL : hwt_region_process_get();
    if (process) {
        pthread_mutex_lock(&process->lock);
        hwt_note_own_file(process);
        pthread_mutex_unlock(&process->lock);
    }
    return code;
}

int hwtally_regions_save(const char *path, hwtally_error *err)
{
    return hwt_work_unmarked(save_report, &(report_call){.path = path, .err = err});
}

size_t hwtally_report_count(const hwtally_report *report)
{
    return report ? report->results.measurements.count : 0;
}

static int fail_index(size_t index, hwtally_error *err)
{
    return hwt_fail(err, HWTALLY_ERR_ARGUMENT, "use an index below hwtally_report_count",
                    "the report has no region %zd", (ssize_t)index);
}

int hwtally_report_region(const hwtally_report *report, size_t index, hwtally_region_info *info,
                          hwtally_error *err)
{
    if (index >= hwtally_report_count(report))
        return fail_index(index, err);
    const hwt_measurement *region = &report->results.measurements.items[index];
    hwtally_region_info full = {.name = region->name,
                                .calls = region->calls,
                                .items = region->items,
                                .threads = region->thread_count,
                                .depth = (uint32_t)region->path.count - 1,
                                .is_too_short = region->is_too_short};
    return hwt_sized_export(info, &full, sizeof full, "hwtally_region_info", err);
}

int hwtally_report_find(const hwtally_report *report, const char *name)
{
    for (size_t i = 0; name && i < hwtally_report_count(report); i++)
        if (strcmp(report->results.measurements.items[i].name, name) == 0)
            return (int)i;
    return -1;
}

int hwtally_report_value(const hwtally_report *report, size_t index, const char *event,
                         hwtally_value *total, uint64_t *self, hwtally_error *err)
{
    if (total)
        *total = (hwtally_value){0};
    if (self)
        *self = 0;
    if (index >= hwtally_report_count(report))
        return fail_index(index, err);
    const hwt_tally *tally =
        event ? hwt_find_tally(&report->results.measurements.items[index], event) : NULL;
    if (!tally)
        return hwt_fail(err, HWTALLY_ERR_UNKNOWN_EVENT, "name one of the events that regions count",
                        "the report has no event '%.255s'", event ? event : "(null)");
    if (total)
        *total = hwt_tally_get(tally);
    if (self)
        *self = (uint64_t)tally->self_sum;
    return HWTALLY_OK;
}

const char *hwtally_report_warning(const hwtally_report *report, size_t index)
{
    return report && index < report->results.warnings.count ? report->results.warnings.items[index]
                                                            : NULL;
}
