/* The functions of hwtally/apple.h that take a handle. */
#include "apple/handles.h"
#include "counters/handle.h"

static int find_kpc(hwtally_counters *counters, const void *result, hwt_source **source,
                    hwtally_error *err)
{
    int code = hwt_handle_check_caller(counters, err);
    if (code)
        return code;
    if (!result)
        return hwt_fail(err, HWTALLY_ERR_ARGUMENT, "pass a place for it", "the result is NULL");
    *source = counters->sources[0];
    if ((*source)->backend != HWTALLY_BACKEND_KPC)
        return hwt_fail(err, HWTALLY_ERR_UNSUPPORTED, "on a Mac, open it with HWTALLY_BACKEND_KPC",
                        "the handle uses the %s back end, not kpc",
                        hwtally_backend_name((*source)->backend));
    return HWTALLY_OK;
}

int hwtally_counters_kperf(hwtally_counters *counters, const hwtally_kperf **kperf,
                           hwtally_error *err)
{
    hwt_source *source;
    int code = find_kpc(counters, kperf, &source, err);
    if (kperf)
        *kperf = code ? NULL : source->ops->apple_handles(source)->kperf;
    return code;
}

int hwtally_counters_kperfdata(hwtally_counters *counters, const hwtally_kperfdata **kperfdata,
                               hwtally_error *err)
{
    hwt_source *source;
    int code = find_kpc(counters, kperfdata, &source, err);
    hwt_apple_handles *handles = code ? NULL : source->ops->apple_handles(source);
    if (handles && !handles->kperfdata)
        code = hwtally_kperfdata_open(&handles->kperfdata, handles->kperfdata_path, err);
    if (kperfdata)
        *kperfdata = handles ? handles->kperfdata : NULL;
    return code;
}

int hwtally_counters_catalog(hwtally_counters *counters, const hwtally_catalog **catalog,
                             hwtally_error *err)
{
    hwt_source *source;
    int code = find_kpc(counters, catalog, &source, err);
    if (catalog)
        *catalog = code ? NULL : source->ops->apple_handles(source)->catalog;
    return code;
}

int hwtally_read_cpus(hwtally_counters *counters, hwtally_snapshot *snapshots, size_t capacity,
                      size_t *cpu_count, hwtally_error *err)
{
    hwt_source *source;
    size_t count = 0;
    int code = find_kpc(counters, snapshots, &source, err);
    if (!code && !counters->running)
        code = hwt_fail(err, HWTALLY_ERR_NOT_RUNNING, "call hwtally_start first",
                        "the handle was read while it was stopped");
    if (!code)
        code = source->ops->read_cpus(source, snapshots, capacity, &count, err);
    uint64_t sequence = code ? 0 : ++counters->sequence;
    for (size_t cpu = 0; snapshots && cpu < capacity; cpu++) {
        uint64_t *header = snapshots[cpu].opaque;
        header[HWT_SNAPSHOT_HANDLE] = 0;
        if (code || cpu >= count)
            continue;
        header[HWT_SNAPSHOT_HANDLE] = counters->id;
        header[HWT_SNAPSHOT_START] = counters->start_number | (cpu + 1) << HWT_SNAPSHOT_CPU_SHIFT;
        header[HWT_SNAPSHOT_SEQUENCE] = sequence;
        header[HWT_SNAPSHOT_FAILURE] = 0;
    }
    if (cpu_count)
        *cpu_count = count;
    return code;
}
