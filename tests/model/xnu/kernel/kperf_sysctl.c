/* The kperf.* nodes. */
#include <string.h>

#include "interrupts.h"
#include "kperf.h"
#include "ktrace.h"
#include "process.h"
#include "request.h"

enum { PET_MINIMUM_NS = 1000000 };

static uint64_t timer_minimum_ns(void)
{
    return is_intel() ? 20000 : 50000;
}

/* ---- Nodes that hold one number ---- */

/* `check` may refuse the new value or adjust it, and may be NULL. */
static int number_node(struct request *request, uint32_t *field, int (*check)(uint32_t *value))
{
    uint32_t value = *field;
    int error = request_exchange32(request, &value);
    if (error || !request->new_bytes)
        return error;
    error = check ? check(&value) : 0;
    if (!error)
        *field = value;
    return error;
}

static int check_action_count(uint32_t *count)
{
    return *count < machine->kperf.action_count || *count > MAX_ACTIONS ? XNU_EINVAL : 0;
}

static int check_action_id(uint32_t *id)
{
    return *id > machine->kperf.action_count ? XNU_EINVAL : 0;
}

static int check_timer_count(uint32_t *count)
{
    return machine->kperf.sampling ? XNU_EBUSY : *count > MAX_TIMERS ? XNU_EINVAL : 0;
}

static int check_pet_timer(uint32_t *id)
{
    struct kperf *kperf = &machine->kperf;
    if (kperf->sampling)
        return XNU_EBUSY;
    if (*id < kperf->timer_count && kperf->timers[*id].period < ticks_from_ns(PET_MINIMUM_NS))
        kperf->timers[*id].period = ticks_from_ns(PET_MINIMUM_NS);
    return 0;
}

static int check_lightweight(uint32_t *on)
{
    *on = *on == 1;
    return machine->kperf.sampling ? XNU_EBUSY : 0;
}

static int check_sampling(uint32_t *on)
{
    *on = *on != 0;
    if (!machine->kperf.sampling) {
        interrupts_restart_timers();
        machine->kperf.last_pet_ticks = ticks_now();
    }
    return *on && machine->kperf.action_count == 0 ? XNU_ECANCELED : 0;
}

/* ---- Nodes that take an id and a value ---- */

/* Reads the field that `id` names into `*value`, or writes it. */
typedef int pair_access(uint32_t id, uint64_t *value, bool write);

static int pair_node(struct request *request, pair_access *access)
{
    uint64_t pair[2];
    if (!request->new_bytes)
        return XNU_EFAULT;
    /* XNU copies 16 bytes each way without looking at the sizes. */
    if (request->new_size < sizeof pair ||
        (request->old_bytes && request->old_size < sizeof pair)) {
        violation(request->caller, "%s was given a buffer shorter than 16 bytes", request->name);
        return XNU_EFAULT;
    }
    memcpy(pair, request->new_bytes, sizeof pair);
    int error = access((uint32_t)pair[0], &pair[1], !request->old_bytes);
    if (!error && request->old_bytes)
        memcpy(request->old_bytes, pair, sizeof pair); /* and so reports a length of 0 */
    return error;
}

static struct action *find_action(uint32_t id)
{
    return id == 0 || id > machine->kperf.action_count ? NULL : &machine->kperf.actions[id - 1];
}

static int access_field(uint32_t *field, uint64_t *value, bool write, bool acceptable)
{
    if (write && !acceptable)
        return XNU_EINVAL;
    if (write)
        *field = (uint32_t)*value;
    *value = *field;
    return 0;
}

static int access_samplers(uint32_t id, uint64_t *value, bool write)
{
    struct action *action = find_action(id);
    bool both = *value & SAMPLER_PMC_THREAD && *value & SAMPLER_PMC_CPU;
    return action ? access_field(&action->samplers, value, write, !both) : XNU_EINVAL;
}

static int access_userdata(uint32_t id, uint64_t *value, bool write)
{
    struct action *action = find_action(id);
    return action ? access_field(&action->userdata, value, write, true) : XNU_EINVAL;
}

static int access_user_depth(uint32_t id, uint64_t *value, bool write)
{
    struct action *action = find_action(id);
    bool acceptable = *value >= 2 && *value <= MAX_USER_DEPTH;
    return action ? access_field(&action->user_depth, value, write, acceptable) : XNU_EINVAL;
}

static int access_kernel_depth(uint32_t id, uint64_t *value, bool write)
{
    struct action *action = find_action(id);
    bool acceptable = *value >= 1 && *value <= MAX_KERNEL_DEPTH;
    return action ? access_field(&action->kernel_depth, value, write, acceptable) : XNU_EINVAL;
}

static int access_pid_filter(uint32_t id, uint64_t *value, bool write)
{
    struct action *action = find_action(id);
    if (!action)
        return XNU_EINVAL;
    if (write)
        action->pid = (int32_t)*value;
    *value = (uint64_t)(int64_t)action->pid;
    return 0;
}

/* The model has no Mach ports, and XNU takes a port that names no task as "all processes". */
static int access_task_filter(uint32_t id, uint64_t *value, bool write)
{
    *value = UINT64_MAX;
    return access_pid_filter(id, value, write);
}

static int check_timer(uint32_t id, bool write)
{
    if (id >= machine->kperf.timer_count)
        return XNU_EINVAL;
    return write && machine->kperf.sampling ? XNU_EBUSY : 0;
}

static int access_timer_action(uint32_t id, uint64_t *value, bool write)
{
    int error = check_timer(id, write);
    return error ? error : access_field(&machine->kperf.timers[id].action, value, write, true);
}

static int access_timer_period(uint32_t id, uint64_t *value, bool write)
{
    struct kperf *kperf = &machine->kperf;
    int error = check_timer(id, write);
    if (error)
        return error;
    uint64_t minimum = ticks_from_ns(id == kperf->pet_timer ? PET_MINIMUM_NS : timer_minimum_ns());
    if (write)
        kperf->timers[id].period = *value && *value < minimum ? minimum : *value;
    *value = kperf->timers[id].period;
    return 0;
}

/* ---- The rest ---- */

static int filter_node(struct request *request)
{
    struct kperf *kperf = &machine->kperf;
    const size_t header = sizeof kperf->trigger.types;
    if (request->old_bytes && kperf->trigger_id_count)
        return request_out(request, &kperf->trigger,
                           header + kperf->trigger_id_count * sizeof(uint32_t));
    if (request->old_bytes || !request->new_bytes)
        return XNU_EINVAL;
    size_t count = request->new_size > header ? (request->new_size - header) / sizeof(uint32_t) : 0;
    if (count > MAX_TRIGGER_IDS)
        return XNU_EINVAL;
    kperf->trigger_id_count = (uint32_t)count;
    return count ? request_in(request, &kperf->trigger, header + count * sizeof(uint32_t)) : 0;
}

static int reset_node(struct request *request)
{
    uint32_t reset = 0;
    int error = request_exchange32(request, &reset);
    if (!error && reset && machine->ktrace.active_mask)
        ktrace_reset(KTRACE_KPERF);
    return error;
}

static int bless_node(struct request *request)
{
    int error = 0;
    if (!request->new_bytes)
        error = ktrace_check_read(request->caller);
    else if (!process_is_root(process_of(request->caller)))
        error = XNU_EPERM;
    else if (!machine->ktrace.blessed)
        error = ktrace_configure(request->caller, KTRACE_KPERF);
    if (error)
        return error;
    uint32_t pid = (uint32_t)ktrace_owner();
    error = request_exchange32(request, &pid);
    return error || !request->new_bytes ? error : ktrace_bless((int)pid);
}

static int limit_node(struct request *request, const char *node)
{
    if (strcmp(node, "max_action_count") == 0)
        return request_constant32(request, MAX_ACTIONS);
    if (strcmp(node, "timer_min_period_ns") == 0)
        return request_constant64(request, timer_minimum_ns());
    if (strcmp(node, "timer_min_bg_period_ns") == 0 ||
        strcmp(node, "timer_min_pet_period_ns") == 0 ||
        strcmp(node, "timer_min_bg_pet_period_ns") == 0)
        return request_constant64(request, PET_MINIMUM_NS);
    return XNU_ENOENT;
}

/* Exactly one of number, wide_number, pair and serve is set. */
struct node {
    const char *name;
    uint32_t *number;
    int (*check)(uint32_t *value);
    uint64_t *wide_number;
    pair_access *pair;
    int (*serve)(struct request *request);
};

static int serve_node(struct request *request, const struct node *node)
{
    int error = request_writes(request) ? ktrace_configure(request->caller, KTRACE_KPERF)
                                        : ktrace_check_read(request->caller);
    if (error)
        return error;
    if (node->number)
        return number_node(request, node->number, node->check);
    if (node->wide_number)
        return request_exchange64(request, node->wide_number);
    if (node->pair)
        return pair_node(request, node->pair);
    return node->serve ? node->serve(request) : XNU_ENOENT;
}

int kperf_sysctl(struct request *request, const char *node)
{
    struct kperf *kperf = &machine->kperf;
    const struct node nodes[] = {
        {"action.count", .number = &kperf->action_count, .check = check_action_count},
        {"action.samplers", .pair = access_samplers},
        {"action.userdata", .pair = access_userdata},
        {"action.filter_by_pid", .pair = access_pid_filter},
        {"action.filter_by_task", .pair = access_task_filter},
        {"action.ucallstack_depth", .pair = access_user_depth},
        {"action.kcallstack_depth", .pair = access_kernel_depth},
        {"timer.count", .number = &kperf->timer_count, .check = check_timer_count},
        {"timer.period", .pair = access_timer_period},
        {"timer.action", .pair = access_timer_action},
        {"timer.pet_timer", .number = &kperf->pet_timer, .check = check_pet_timer},
        {"pet_idle_rate", .number = &kperf->pet_idle_rate},
        {"lightweight_pet", .number = &kperf->lightweight_pet, .check = check_lightweight},
        {"sampling", .number = &kperf->sampling, .check = check_sampling},
        {"kdbg_cswitch", .number = &kperf->log_context_switches},
        {"kdebug.action", .number = &kperf->trigger_action, .check = check_action_id},
        {"kdebug.filter", .serve = filter_node},
        {"lazy.wait_action", .number = &kperf->lazy_wait_action, .check = check_action_id},
        {"lazy.cpu_action", .number = &kperf->lazy_cpu_action, .check = check_action_id},
        {"lazy.wait_time_threshold", .wide_number = &kperf->lazy_wait_threshold},
        {"lazy.cpu_time_threshold", .wide_number = &kperf->lazy_cpu_threshold},
        {"reset", .serve = reset_node},
    };
    for (size_t i = 0; i < LENGTH(nodes); i++)
        if (strcmp(nodes[i].name, node) == 0)
            return serve_node(request, &nodes[i]);
    if (strcmp(node, "blessed_pid") == 0)
        return bless_node(request);
    if (strncmp(node, "limits.", strlen("limits.")) == 0)
        return limit_node(request, node + strlen("limits."));
    return XNU_ENOENT;
}
