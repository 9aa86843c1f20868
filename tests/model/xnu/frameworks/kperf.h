/* The fake kperf.framework. Unless noted, an int result is 0, or -1 with a Darwin errno. */
#ifndef XNU_FAKE_KPERF_H
#define XNU_FAKE_KPERF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Returns the length, as snprintf does, or -1. */
int kpc_cpu_string(char *buffer, size_t size);

/* These give 0 on failure, but kpc_get_thread_counting gives 0xffffffff. */
uint32_t kpc_pmu_version(void);
uint32_t kpc_get_counting(void);
uint32_t kpc_get_thread_counting(void);
uint32_t kpc_get_config_count(uint32_t classes);
uint32_t kpc_get_counter_count(uint32_t classes);

int kpc_set_counting(uint32_t classes);
int kpc_set_thread_counting(uint32_t classes);
int kpc_force_all_ctrs_set(int on);
int kpc_force_all_ctrs_get(int *on);
int kpc_sw_inc(uint32_t mask);

/* These ask for the count first. If it is 0 they return -1 and do not set errno. */
int kpc_get_config(uint32_t classes, uint64_t *words);
int kpc_set_config(uint32_t classes, uint64_t *words);
int kpc_get_period(uint32_t classes, uint64_t *periods);
int kpc_set_period(uint32_t classes, uint64_t *periods);
int kpc_get_actionid(uint32_t classes, uint32_t *ids);
int kpc_set_actionid(uint32_t classes, uint32_t *ids);
int kpc_get_cpu_counters(bool all_cpus, uint32_t classes, int *current_cpu, uint64_t *values);

/* Does not say how many values it wrote. */
int kpc_get_thread_counters(uint32_t thread_id, uint32_t count, uint64_t *values);

int kperf_action_count_set(uint32_t count);
int kperf_action_count_get(uint32_t *count);
int kperf_action_samplers_set(uint32_t action, uint32_t samplers);
int kperf_action_samplers_get(uint32_t action, uint32_t *samplers);
int kperf_action_filter_set_by_task(uint32_t action, int32_t port);
int kperf_action_filter_set_by_pid(uint32_t action, int32_t pid);
int kperf_timer_count_set(uint32_t count);
int kperf_timer_count_get(uint32_t *count);
int kperf_timer_period_set(uint32_t timer, uint64_t ticks);
int kperf_timer_period_get(uint32_t timer, uint64_t *ticks);
int kperf_timer_action_set(uint32_t timer, uint32_t action);
int kperf_timer_action_get(uint32_t timer, uint32_t *action);
int kperf_timer_pet_set(uint32_t timer);
int kperf_timer_pet_get(uint32_t *timer);
int kperf_sample_set(uint32_t on);
int kperf_sample_get(uint32_t *on);
int kperf_reset(void);

uint64_t kperf_ns_to_ticks(uint64_t ns);
uint64_t kperf_ticks_to_ns(uint64_t ticks);
uint64_t kperf_tick_frequency(void);

#endif
