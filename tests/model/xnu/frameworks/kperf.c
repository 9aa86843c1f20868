#include "kperf.h"

#include <mach/mach_time.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysctl.h>

enum { MAX_ELEMENTS = 64 };

static int get_number(const char *name, uint32_t *value)
{
    size_t size = sizeof *value;
    return sysctlbyname(name, value, &size, NULL, 0);
}

static int set_number(const char *name, uint32_t value)
{
    return sysctlbyname(name, NULL, NULL, &value, sizeof value);
}

static uint32_t number_or(const char *name, uint32_t on_failure)
{
    uint32_t value;
    return get_number(name, &value) == 0 ? value : on_failure;
}

static uint32_t get_count(const char *name, uint32_t classes)
{
    uint32_t count;
    size_t size = sizeof count;
    return sysctlbyname(name, &count, &size, &classes, sizeof classes) == 0 ? count : 0;
}

static int get_array(const char *name, uint64_t classes, void *elements, size_t size)
{
    return size ? sysctlbyname(name, elements, &size, &classes, sizeof classes) : -1;
}

static int set_array(const char *name, uint64_t classes, const void *elements, size_t size)
{
    uint64_t payload[1 + MAX_ELEMENTS] = {classes};
    if (size == 0)
        return -1;
    memcpy(payload + 1, elements, size);
    return sysctlbyname(name, NULL, NULL, payload, sizeof classes + size);
}

static int set_pair(const char *name, uint32_t id, uint64_t value)
{
    uint64_t pair[2] = {id, value};
    return sysctlbyname(name, NULL, NULL, pair, sizeof pair);
}

static int get_pair(const char *name, uint32_t id, uint64_t *value)
{
    uint64_t pair[2] = {id, 0};
    size_t size = sizeof pair;
    if (sysctlbyname(name, pair, &size, pair, sizeof pair) != 0)
        return -1;
    *value = pair[1];
    return 0;
}

static int get_pair32(const char *name, uint32_t id, uint32_t *value)
{
    uint64_t wide;
    if (get_pair(name, id, &wide) != 0)
        return -1;
    *value = (uint32_t)wide;
    return 0;
}

int kpc_cpu_string(char *buffer, size_t size)
{
    uint32_t type;
    uint32_t subtype;
    uint32_t family;
    uint32_t model;
    if (get_number("hw.cputype", &type) != 0 || get_number("hw.cpusubtype", &subtype) != 0 ||
        get_number("hw.cpufamily", &family) != 0)
        return -1;
    if (get_number("machdep.cpu.model", &model) == 0)
        return snprintf(buffer, size, "cpu_%x_%x_%x_%x", type, subtype, family, model);
    return snprintf(buffer, size, "cpu_%x_%x_%x", type, subtype, family);
}

int kpc_get_cpu_counters(bool all_cpus, uint32_t classes, int *current_cpu, uint64_t *values)
{
    size_t count = kpc_get_counter_count(classes);
    if (all_cpus)
        count *= number_or("hw.ncpu", 0);
    size_t size = (1 + count) * sizeof *values;
    uint64_t *reply = count ? malloc(size) : NULL;
    if (!reply)
        return -1;
    classes |= all_cpus ? 1U << 31 : 0;
    int result = sysctlbyname("kpc.counters", reply, &size, &classes, sizeof classes);
    if (result == 0 && current_cpu)
        *current_cpu = (int)reply[0];
    if (result == 0)
        memcpy(values, reply + 1, size - sizeof *reply);
    free(reply);
    return result;
}

int kpc_get_thread_counters(uint32_t thread_id, uint32_t count, uint64_t *values)
{
    size_t size = count * sizeof *values;
    return sysctlbyname("kpc.thread_counters", values, &size, &thread_id, sizeof thread_id);
}

uint32_t kpc_pmu_version(void)
{
    return number_or("kpc.pmu_version", 0);
}

uint32_t kpc_get_counting(void)
{
    return number_or("kpc.counting", 0);
}

uint32_t kpc_get_thread_counting(void)
{
    return number_or("kpc.thread_counting", UINT32_MAX);
}

uint32_t kpc_get_config_count(uint32_t classes)
{
    return get_count("kpc.config_count", classes);
}

uint32_t kpc_get_counter_count(uint32_t classes)
{
    return get_count("kpc.counter_count", classes);
}

int kpc_set_counting(uint32_t classes)
{
    return set_number("kpc.counting", classes);
}

int kpc_set_thread_counting(uint32_t classes)
{
    return set_number("kpc.thread_counting", classes);
}

int kpc_force_all_ctrs_set(int on)
{
    return set_number("kpc.force_all_ctrs", (uint32_t)on);
}

int kpc_force_all_ctrs_get(int *on)
{
    return get_number("kpc.force_all_ctrs", (uint32_t *)on);
}

int kpc_sw_inc(uint32_t mask)
{
    return set_number("kpc.sw_inc", mask);
}

int kpc_get_config(uint32_t classes, uint64_t *words)
{
    return get_array("kpc.config", classes, words, kpc_get_config_count(classes) * sizeof *words);
}

int kpc_set_config(uint32_t classes, uint64_t *words)
{
    return set_array("kpc.config", classes, words, kpc_get_config_count(classes) * sizeof *words);
}

int kpc_get_period(uint32_t classes, uint64_t *periods)
{
    return get_array("kpc.period", classes, periods,
                     kpc_get_counter_count(classes) * sizeof *periods);
}

int kpc_set_period(uint32_t classes, uint64_t *periods)
{
    return set_array("kpc.period", classes, periods,
                     kpc_get_counter_count(classes) * sizeof *periods);
}

int kpc_get_actionid(uint32_t classes, uint32_t *ids)
{
    return get_array("kpc.actionid", classes, ids, kpc_get_counter_count(classes) * sizeof *ids);
}

int kpc_set_actionid(uint32_t classes, uint32_t *ids)
{
    return set_array("kpc.actionid", classes, ids, kpc_get_counter_count(classes) * sizeof *ids);
}

int kperf_action_count_set(uint32_t count)
{
    return set_number("kperf.action.count", count);
}

int kperf_action_count_get(uint32_t *count)
{
    return get_number("kperf.action.count", count);
}

int kperf_timer_count_set(uint32_t count)
{
    return set_number("kperf.timer.count", count);
}

int kperf_timer_count_get(uint32_t *count)
{
    return get_number("kperf.timer.count", count);
}

int kperf_timer_pet_set(uint32_t timer)
{
    return set_number("kperf.timer.pet_timer", timer);
}

int kperf_timer_pet_get(uint32_t *timer)
{
    return get_number("kperf.timer.pet_timer", timer);
}

int kperf_sample_set(uint32_t on)
{
    return set_number("kperf.sampling", on);
}

int kperf_sample_get(uint32_t *on)
{
    return get_number("kperf.sampling", on);
}

int kperf_action_samplers_set(uint32_t action, uint32_t samplers)
{
    return set_pair("kperf.action.samplers", action, samplers);
}

int kperf_action_samplers_get(uint32_t action, uint32_t *samplers)
{
    return get_pair32("kperf.action.samplers", action, samplers);
}

int kperf_timer_period_set(uint32_t timer, uint64_t ticks)
{
    return set_pair("kperf.timer.period", timer, ticks);
}

int kperf_timer_period_get(uint32_t timer, uint64_t *ticks)
{
    return get_pair("kperf.timer.period", timer, ticks);
}

int kperf_timer_action_set(uint32_t timer, uint32_t action)
{
    return set_pair("kperf.timer.action", timer, action);
}

int kperf_timer_action_get(uint32_t timer, uint32_t *action)
{
    return get_pair32("kperf.timer.action", timer, action);
}

int kperf_action_filter_set_by_task(uint32_t action, int32_t port)
{
    return set_pair("kperf.action.filter_by_task", action, (uint64_t)port);
}

int kperf_action_filter_set_by_pid(uint32_t action, int32_t pid)
{
    return set_pair("kperf.action.filter_by_pid", action, (uint64_t)pid);
}

int kperf_reset(void)
{
    return set_number("kperf.reset", 1);
}

uint64_t kperf_ns_to_ticks(uint64_t ns)
{
    struct mach_timebase_info timebase;
    mach_timebase_info(&timebase);
    return ns * timebase.denom / timebase.numer;
}

uint64_t kperf_ticks_to_ns(uint64_t ticks)
{
    struct mach_timebase_info timebase;
    mach_timebase_info(&timebase);
    return ticks * timebase.numer / timebase.denom;
}

uint64_t kperf_tick_frequency(void)
{
    return kperf_ns_to_ticks(1000000000);
}
