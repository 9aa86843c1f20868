/* The kpc.* nodes. */
#include <string.h>

#include "kpc.h"
#include "ktrace.h"
#include "request.h"

/* What "new" means to a node. */
enum shape {
    READ_ONLY,
    SCALAR, /* the value to set */
    QUERY,  /* an argument */
    ARRAY,  /* a 64-bit class mask, then the values to set, if any */
};

static int classes_node(struct request *request)
{
    return request_constant32(request,
                              KPC_FIXED | KPC_CONFIGURABLE | (is_intel() ? 0 : KPC_RAWPMU));
}

static int pmu_version_node(struct request *request)
{
    /* Skylake has version 4 of Intel's PMU, for which XNU has no number. */
    return request_constant32(request, is_intel() ? 0 : 2);
}

static int count_query(struct request *request, unsigned (*count)(uint32_t))
{
    uint32_t value = 0;
    int error = request_in(request, &value, sizeof value);
    value = count(value);
    return error ? error : request_out(request, &value, sizeof value);
}

static int config_count_node(struct request *request)
{
    return count_query(request, kpc_config_count);
}

static int counter_count_node(struct request *request)
{
    return count_query(request, kpc_counter_count);
}

/* Unlike most integer nodes, these take four bytes of "new" whatever its size. */
static int exchange(struct request *request, uint32_t *value)
{
    int error = request_out(request, value, sizeof *value);
    return error ? error : request_in(request, value, sizeof *value);
}

static int counting_node(struct request *request)
{
    uint32_t classes = kpc_counting();
    int error = exchange(request, &classes);
    if (!error && request->new_bytes)
        kpc_set_counting(classes);
    return error;
}

static int thread_counting_node(struct request *request)
{
    uint32_t classes = kpc_thread_counting();
    int error = exchange(request, &classes);
    if (!error && request->new_bytes)
        kpc_set_thread_counting(request->caller, classes);
    return error;
}

static int force_node(struct request *request)
{
    uint32_t on = kpc_forced();
    int error = exchange(request, &on);
    return error || !request->new_bytes ? error : kpc_force(request->caller, on);
}

static int sw_inc_node(struct request *request)
{
    uint32_t mask = 0;
    int error = request_in(request, &mask, sizeof mask);
    return error ? error : XNU_ENOTSUP;
}

static int thread_counters_node(struct request *request)
{
    uint64_t *values = machine->kpc.scratch;
    uint32_t thread_id = 0;
    unsigned count;
    int error = request_in(request, &thread_id, sizeof thread_id);
    if (!error)
        error = thread_id ? XNU_EINVAL : kpc_read_thread(request->caller, values, &count);
    if (error)
        return error;
    int given = (int)count + machine->faults.extra_values;
    return request_out(request, values, (given > 0 ? (size_t)given : 0) * sizeof *values);
}

static int counters_node(struct request *request)
{
    uint64_t *values = machine->kpc.scratch;
    uint32_t classes = 0;
    int error = request_in(request, &classes, sizeof classes);
    if (error)
        return error;
    bool all_cpus = classes >> 31;
    unsigned count = 0;
    for (unsigned cpu = 0; cpu < CPU_COUNT; cpu++)
        if (all_cpus || cpu == request->caller->cpu)
            count += kpc_read_cpu(&machine->cpus[cpu], classes, values + 1 + count);
    if (count == 0)
        return XNU_EINVAL;
    if (machine->faults.zero_counts)
        memset(values + 1, 0, count * sizeof *values);
    values[0] = request->caller->cpu;
    return request_out(request, values, (1 + count) * sizeof *values);
}

struct array {
    size_t (*size)(uint32_t classes);
    int (*get)(uint32_t classes, uint64_t *scratch);
    int (*set)(struct thread *caller, uint32_t classes, const uint64_t *scratch);
};

static int array_node(struct request *request, const struct array *array)
{
    uint64_t *scratch = machine->kpc.scratch;
    uint64_t mask = 0;
    int error = request_in(request, &mask, sizeof mask);
    uint32_t classes = (uint32_t)mask;
    size_t size = array->size(classes);
    if (error || size == 0)
        return XNU_EINVAL;

    /* A payload that is too short turns a write into a read, if there is anywhere to read to. */
    error = request_in(request, scratch, size);
    if (!error) {
        if (classes & KPC_FIXED)
            violation(request->caller, "%s was written with FIXED in the mask", request->name);
        error = array->set(request->caller, classes, scratch);
        if (error)
            return error;
    }
    if (!request->old_bytes)
        return error;
    error = array->get(classes, scratch);
    return error ? error : request_out(request, scratch, size);
}

static size_t config_size(uint32_t classes)
{
    return kpc_config_count(classes) * sizeof(uint64_t);
}

static int set_config(struct thread *caller, uint32_t classes, const uint64_t *scratch)
{
    return classes & KPC_POWER ? XNU_EPERM : kpc_set_config(caller, classes, scratch);
}

static int config_node(struct request *request)
{
    return array_node(request, &(struct array){config_size, kpc_get_config, set_config});
}

static size_t period_size(uint32_t classes)
{
    return kpc_counter_count(classes) * sizeof(uint64_t);
}

static int get_period(uint32_t classes, uint64_t *scratch)
{
    kpc_get_period(classes, scratch);
    return 0;
}

static int set_period(struct thread *caller, uint32_t classes, const uint64_t *scratch)
{
    (void)caller;
    return classes & KPC_POWER ? XNU_EPERM : kpc_set_period(classes, scratch);
}

static int period_node(struct request *request)
{
    return array_node(request, &(struct array){period_size, get_period, set_period});
}

static size_t actionid_size(uint32_t classes)
{
    return kpc_counter_count(classes) * sizeof(uint32_t);
}

static int get_actionid(uint32_t classes, uint64_t *scratch)
{
    uint32_t ids[XNU_MAX_COUNTERS];
    kpc_get_actionid(classes, ids);
    memcpy(scratch, ids, actionid_size(classes));
    return 0;
}

static int set_actionid(struct thread *caller, uint32_t classes, const uint64_t *scratch)
{
    (void)caller;
    uint32_t ids[XNU_MAX_COUNTERS];
    memcpy(ids, scratch, sizeof ids);
    kpc_set_actionid(classes, ids);
    return 0;
}

static int actionid_node(struct request *request)
{
    return array_node(request, &(struct array){actionid_size, get_actionid, set_actionid});
}

static const struct node {
    const char *name;
    int (*serve)(struct request *request);
    enum shape shape;
    bool public;
} nodes[] = {
    {"thread_counters", thread_counters_node, QUERY, false},
    {"classes", classes_node, READ_ONLY, true},
    {"config_count", config_count_node, QUERY, true},
    {"counter_count", counter_count_node, QUERY, true},
    {"pmu_version", pmu_version_node, READ_ONLY, false},
    {"counting", counting_node, SCALAR, false},
    {"thread_counting", thread_counting_node, SCALAR, false},
    {"force_all_ctrs", force_node, SCALAR, false},
    {"sw_inc", sw_inc_node, SCALAR, false},
    {"counters", counters_node, QUERY, false},
    {"shadow_counters", counters_node, QUERY, false},
    {"config", config_node, ARRAY, false},
    {"period", period_node, ARRAY, false},
    {"actionid", actionid_node, ARRAY, false},
};

static const struct node *find_node(const char *name)
{
    for (size_t i = 0; i < LENGTH(nodes); i++)
        if (strcmp(nodes[i].name, name) == 0)
            return &nodes[i];
    return NULL;
}

bool kpc_sysctl_writes(const struct request *request, const char *node)
{
    const struct node *found = find_node(node);
    if (!request->new_bytes || (found && found->shape == QUERY))
        return false;
    return !found || found->shape != ARRAY || request->new_size > sizeof(uint64_t);
}

int kpc_sysctl(struct request *request, const char *node)
{
    if (machine->platform.guest && !is_intel())
        return XNU_ENOENT;
    if (!is_intel() && strcmp(node, "pc_capture_supported") == 0)
        return request_constant32(request, 1);
    const struct node *found = find_node(node);
    if (!found || (is_gen_b() && strcmp(node, "shadow_counters") == 0))
        return XNU_ENOENT;
    if (found->shape == READ_ONLY && request->new_bytes)
        return XNU_EPERM;
    if (machine->platform.guest)
        return XNU_ENOTSUP;
    int error = found->public ? 0 : ktrace_check_read(request->caller);
    if (error)
        return error;

    int holder = machine->kpc.force_holder;
    if (holder != NONE && holder != request->caller->process && found->serve != force_node &&
        kpc_sysctl_writes(request, node))
        violation(request->caller, "%s was written while pid %d held the force flag", request->name,
                  machine->processes[holder].pid);
    return found->serve(request);
}
