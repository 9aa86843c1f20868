#include "linux/vendor.h"
#include "os/system_library.h"

#include <pthread.h>
#include <string.h>

/*
 * libpfm4's ABI 0, which its size members keep stable. It is restated here so that building hwtally
 * needs no libpfm4.
 */
enum { PFM_OS_NONE = 0, PFM_OS_PERF_EVENT = 1, PFM_USER_AND_KERNEL = 0x9 };
enum { PFM_PMU_TYPE_CORE = 1, PFM_ATTR_UMASK = 1, PFM_PMU_IS_PRESENT = 1, PFM_PMU_LIMIT = 2048 };

typedef struct pfm_pmu_info {
    const char *name, *description;
    size_t size;
    int pmu, type, event_count, first_event, max_encoding, counters, fixed_counters;
    unsigned flags;
} pfm_pmu_info;

typedef struct pfm_event_info {
    const char *name, *description, *equivalent;
    size_t size;
    uint64_t code;
    int pmu, data_type, index, attribute_count, reserved;
    unsigned flags;
} pfm_event_info;

typedef struct pfm_attribute_info {
    const char *name, *description, *equivalent;
    size_t size;
    uint64_t code;
    int type, index, control;
    unsigned flags;
    uint64_t default_value;
} pfm_attribute_info;

typedef struct pfm_encoding {
    struct perf_event_attr *attr;
    char **full_name;
    size_t size;
    int index, cpu, flags, padding;
} pfm_encoding;

static struct {
    bool ready;
    int (*initialize)(void);
    int (*pmu_info)(int pmu, pfm_pmu_info *info);
    int (*next_event)(int index);
    int (*event_info)(int index, int os, pfm_event_info *info);
    int (*attribute_info)(int index, int attribute, int os, pfm_attribute_info *info);
    int (*encode)(const char *name, int modes, int os, pfm_encoding *encoding);
} pfm;

static void load_libpfm(void)
{
    void *library = hwt_os_load_libpfm();
    pfm.ready = library && hwt_os_bind(library, "pfm_initialize", &pfm.initialize) &&
                hwt_os_bind(library, "pfm_get_pmu_info", &pfm.pmu_info) &&
                hwt_os_bind(library, "pfm_get_event_next", &pfm.next_event) &&
                hwt_os_bind(library, "pfm_get_event_info", &pfm.event_info) &&
                hwt_os_bind(library, "pfm_get_event_attr_info", &pfm.attribute_info) &&
                hwt_os_bind(library, "pfm_get_os_event_encoding", &pfm.encode) &&
                pfm.initialize() == 0;
}

bool hwt_vendor_is_installed(void)
{
    static pthread_once_t loaded = PTHREAD_ONCE_INIT;
    pthread_once(&loaded, load_libpfm);
    return pfm.ready;
}

static bool next_core_model(int *id, pfm_pmu_info *model)
{
    while (++*id < PFM_PMU_LIMIT) {
        *model = (pfm_pmu_info){.size = sizeof *model};
        if (pfm.pmu_info(*id, model) == 0 && (model->flags & PFM_PMU_IS_PRESENT) &&
            model->type == PFM_PMU_TYPE_CORE)
            return true;
    }
    return false;
}

static bool encode(const char *name, hwt_perf_code *code)
{
    struct perf_event_attr attr = {.size = sizeof attr};
    pfm_encoding encoding = {.attr = &attr, .size = sizeof encoding};
    if (pfm.encode(name, PFM_USER_AND_KERNEL, PFM_OS_PERF_EVENT, &encoding) != 0)
        return false;
    /* Refuse libpfm4's own mode attributes, which would be dropped silently. */
    if (attr.exclude_user || attr.exclude_kernel)
        return false;
    *code = (hwt_perf_code){.type = attr.type, .config = {attr.config, attr.config1, attr.config2}};
    return true;
}

/*
 * With several kinds of core, a code is good only for the PMU that libpfm4 itself names: the same
 * number means something else on the others. So each of its models is asked in turn.
 */
uint32_t hwt_vendor_resolve(const char *name, const hwt_core_pmus *cores, hwt_perf_native *native)
{
    if (cores->count == 0 || !hwt_vendor_is_installed())
        return 0;
    uint32_t found = 0;
    pfm_pmu_info model;
    for (int id = 0; next_core_model(&id, &model);) {
        char qualified[2 * HWT_MAX_EVENT_NAME];
        hwt_format(qualified, sizeof qualified, "%s::", model.name);
        const char *unqualified = hwt_skip_prefix_fold(name, qualified);
        hwt_append(qualified, sizeof qualified, "%s", unqualified ? unqualified : name);
        hwt_perf_code code;
        if ((!unqualified && strstr(name, "::")) || !encode(qualified, &code))
            continue;
        for (size_t i = 0; i < cores->count; i++) {
            bool is_its_pmu = code.type == cores->items[i].type ||
                              (cores->count == 1 && code.type == PERF_TYPE_RAW);
            if (is_its_pmu && !(found >> i & 1)) {
                native->codes[i] = code;
                found |= UINT32_C(1) << i;
            }
        }
    }
    return found;
}

typedef struct listing {
    hwt_vendor_visitor *visit;
    void *context;
    const char *model;
} listing;

static bool list_name(const listing *list, const char *event, const char *umask,
                      const char *description)
{
    char qualified[2 * HWT_MAX_EVENT_NAME];
    hwt_format(qualified, sizeof qualified, "%s::%s%s%s", list->model, event, umask ? "." : "",
               umask ? umask : "");
    hwt_perf_code code;
    return !encode(qualified, &code) || list->visit(qualified + strlen(list->model) + 2,
                                                    description, code.config[0], list->context);
}

static bool list_event(const listing *list, int index)
{
    pfm_event_info event = {.size = sizeof event};
    if (pfm.event_info(index, PFM_OS_NONE, &event) != 0)
        return true;
    bool has_umasks = false;
    for (int i = 0; i < event.attribute_count; i++) {
        pfm_attribute_info attribute = {.size = sizeof attribute};
        if (pfm.attribute_info(index, i, PFM_OS_NONE, &attribute) != 0 ||
            attribute.type != PFM_ATTR_UMASK)
            continue;
        has_umasks = true;
        if (!list_name(list, event.name, attribute.name, attribute.description))
            return false;
    }
    return has_umasks || list_name(list, event.name, NULL, event.description);
}

void hwt_vendor_list(hwt_vendor_visitor *visit, void *context)
{
    if (!hwt_vendor_is_installed())
        return;
    pfm_pmu_info model;
    for (int id = 0; next_core_model(&id, &model);) {
        listing list = {visit, context, model.name};
        for (int index = model.first_event; index >= 0; index = pfm.next_event(index))
            if (!list_event(&list, index))
                return;
    }
}
