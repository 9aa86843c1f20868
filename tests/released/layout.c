/*
 * The numbers that released programs have compiled in, on every system. Only a struct that starts
 * with its size, or that the library hands out, may grow, and only at its end.
 */
#include <hwtally.h>

#define SIZE(type, bytes) _Static_assert(sizeof(type) == (bytes), #type " changed size")
#define MEMBER(type, member, offset, bytes)                                                      \
    _Static_assert(offsetof(type, member) == (offset) && sizeof(((type *)0)->member) == (bytes), \
                   #type "." #member " moved or changed size")
#define VALUE(name, value) _Static_assert((name) == (value), #name " changed")

SIZE(hwtally_kperf, 304);
MEMBER(hwtally_kperf, kpc_get_counting, 0, 8);
MEMBER(hwtally_kperf, kperf_tick_frequency, 296, 8);

SIZE(hwtally_kperfdata, 264);
MEMBER(hwtally_kperfdata, kpep_db_create, 0, 8);
MEMBER(hwtally_kperfdata, kpep_config_apply, 256, 8);

SIZE(hwtally_kpep_event_v1, 48);
MEMBER(hwtally_kpep_event_v1, name, 0, 8);
MEMBER(hwtally_kpep_event_v1, description, 8, 8);
MEMBER(hwtally_kpep_event_v1, errata, 16, 8);
MEMBER(hwtally_kpep_event_v1, alias, 24, 8);
MEMBER(hwtally_kpep_event_v1, fallback, 32, 8);
MEMBER(hwtally_kpep_event_v1, counters, 40, 4);
MEMBER(hwtally_kpep_event_v1, number, 44, 1);
MEMBER(hwtally_kpep_event_v1, umask, 45, 1);
MEMBER(hwtally_kpep_event_v1, reserved, 46, 1);
MEMBER(hwtally_kpep_event_v1, is_fixed, 47, 1);

SIZE(hwtally_kpep_event_v2, 56);
MEMBER(hwtally_kpep_event_v2, name, 0, 8);
MEMBER(hwtally_kpep_event_v2, description, 8, 8);
MEMBER(hwtally_kpep_event_v2, errata, 16, 8);
MEMBER(hwtally_kpep_event_v2, alias, 24, 8);
MEMBER(hwtally_kpep_event_v2, fallback, 32, 8);
MEMBER(hwtally_kpep_event_v2, counters, 40, 4);
MEMBER(hwtally_kpep_event_v2, number, 44, 2);
MEMBER(hwtally_kpep_event_v2, umask, 46, 1);
MEMBER(hwtally_kpep_event_v2, reserved, 47, 1);
MEMBER(hwtally_kpep_event_v2, flags, 48, 1);
MEMBER(hwtally_kpep_event_v2, unused, 49, 7);

SIZE(hwtally_benchmark, 56);
MEMBER(hwtally_benchmark, size, 0, 8);
MEMBER(hwtally_benchmark, name, 8, 8);
MEMBER(hwtally_benchmark, function, 16, 8);
MEMBER(hwtally_benchmark, parameters, 24, 8);
MEMBER(hwtally_benchmark, baseline, 32, 8);
MEMBER(hwtally_benchmark, set_up, 40, 8);
MEMBER(hwtally_benchmark, tear_down, 48, 8);

SIZE(hwtally_options, 48);
MEMBER(hwtally_options, size, 0, 8);
MEMBER(hwtally_options, backend, 8, 4);
MEMBER(hwtally_options, scope, 12, 4);
MEMBER(hwtally_options, flags, 16, 4);
MEMBER(hwtally_options, read_method, 20, 4);
MEMBER(hwtally_options, kperf_path, 24, 8);
MEMBER(hwtally_options, kperfdata_path, 32, 8);
MEMBER(hwtally_options, database_path, 40, 8);

SIZE(hwtally_snapshot, 3584);
MEMBER(hwtally_snapshot, opaque, 0, 3584);

SIZE(hwtally_value, 48);
MEMBER(hwtally_value, count, 0, 8);
MEMBER(hwtally_value, efficiency_count, 8, 8);
MEMBER(hwtally_value, coverage, 16, 8);
MEMBER(hwtally_value, status, 24, 4);
MEMBER(hwtally_value, modes, 28, 2);
MEMBER(hwtally_value, has_core_split, 30, 2);
MEMBER(hwtally_value, reason, 32, 8);
MEMBER(hwtally_value, remedy, 40, 8);

SIZE(hwtally_event_info, 72);
MEMBER(hwtally_event_info, size, 0, 8);
MEMBER(hwtally_event_info, name, 8, 8);
MEMBER(hwtally_event_info, native, 16, 8);
MEMBER(hwtally_event_info, unit, 24, 8);
MEMBER(hwtally_event_info, reason, 32, 8);
MEMBER(hwtally_event_info, remedy, 40, 8);
MEMBER(hwtally_event_info, error, 48, 4);
MEMBER(hwtally_event_info, counter, 52, 4);
MEMBER(hwtally_event_info, backend, 56, 4);
MEMBER(hwtally_event_info, modes, 60, 4);
MEMBER(hwtally_event_info, read_method, 64, 4);
MEMBER(hwtally_event_info, reserved, 68, 4);

SIZE(hwtally_error, 768);
MEMBER(hwtally_error, code, 0, 4);
MEMBER(hwtally_error, system_error, 4, 4);
MEMBER(hwtally_error, cause, 8, 504);
MEMBER(hwtally_error, remedy, 512, 256);

SIZE(hwtally_event, 72);
MEMBER(hwtally_event, name, 0, 8);
MEMBER(hwtally_event, alias, 8, 8);
MEMBER(hwtally_event, description, 16, 8);
MEMBER(hwtally_event, fallback, 24, 8);
MEMBER(hwtally_event, errata, 32, 8);
MEMBER(hwtally_event, number, 40, 8);
MEMBER(hwtally_event, umask, 48, 4);
MEMBER(hwtally_event, other, 52, 4);
MEMBER(hwtally_event, counters, 56, 4);
MEMBER(hwtally_event, origin, 60, 4);
MEMBER(hwtally_event, is_fixed, 64, 4);
MEMBER(hwtally_event, has_number, 68, 4);

SIZE(hwtally_database, 56);
MEMBER(hwtally_database, name, 0, 8);
MEMBER(hwtally_database, marketing_name, 8, 8);
MEMBER(hwtally_database, architecture, 16, 8);
MEMBER(hwtally_database, path, 24, 8);
MEMBER(hwtally_database, fixed_counters, 32, 4);
MEMBER(hwtally_database, configurable_counters, 36, 4);
MEMBER(hwtally_database, power_counters, 40, 4);
MEMBER(hwtally_database, fixed_count, 44, 4);
MEMBER(hwtally_database, configurable_count, 48, 4);
MEMBER(hwtally_database, power_count, 52, 4);

SIZE(hwtally_core_type, 64);
MEMBER(hwtally_core_type, name, 0, 56);
MEMBER(hwtally_core_type, cpu_count, 56, 4);
MEMBER(hwtally_core_type, is_efficiency, 60, 4);

SIZE(hwtally_cpu, 808);
MEMBER(hwtally_cpu, size, 0, 8);
MEMBER(hwtally_cpu, name, 8, 96);
MEMBER(hwtally_cpu, id, 104, 64);
MEMBER(hwtally_cpu, architecture, 168, 16);
MEMBER(hwtally_cpu, os, 184, 96);
MEMBER(hwtally_cpu, cpu_count, 280, 4);
MEMBER(hwtally_cpu, is_virtual, 284, 4);
MEMBER(hwtally_cpu, is_translated, 288, 4);
MEMBER(hwtally_cpu, core_type_count, 292, 4);
MEMBER(hwtally_cpu, core_types, 296, 512);

SIZE(hwtally_metric, 80);
MEMBER(hwtally_metric, size, 0, 8);
MEMBER(hwtally_metric, name, 8, 8);
MEMBER(hwtally_metric, formula, 16, 8);
MEMBER(hwtally_metric, unit, 24, 8);
MEMBER(hwtally_metric, description, 32, 8);
MEMBER(hwtally_metric, caveat, 40, 8);
MEMBER(hwtally_metric, reason, 48, 8);
MEMBER(hwtally_metric, remedy, 56, 8);
MEMBER(hwtally_metric, value, 64, 8);
MEMBER(hwtally_metric, status, 72, 4);
MEMBER(hwtally_metric, reserved, 76, 4);

SIZE(hwtally_region_info, 48);
MEMBER(hwtally_region_info, size, 0, 8);
MEMBER(hwtally_region_info, name, 8, 8);
MEMBER(hwtally_region_info, calls, 16, 8);
MEMBER(hwtally_region_info, items, 24, 8);
MEMBER(hwtally_region_info, threads, 32, 8);
MEMBER(hwtally_region_info, depth, 40, 4);
MEMBER(hwtally_region_info, is_too_short, 44, 4);

VALUE(HWTALLY_KPC_FIXED, 1);
VALUE(HWTALLY_KPC_CONFIGURABLE, 2);
VALUE(HWTALLY_KPC_POWER, 4);
VALUE(HWTALLY_KPC_RAWPMU, 8);
VALUE(HWTALLY_SAMPLER_THREAD_INFO, 1);
VALUE(HWTALLY_SAMPLER_THREAD_SNAPSHOT, 2);
VALUE(HWTALLY_SAMPLER_KERNEL_STACK, 4);
VALUE(HWTALLY_SAMPLER_USER_STACK, 8);
VALUE(HWTALLY_SAMPLER_THREAD_COUNTERS, 16);
VALUE(HWTALLY_SAMPLER_CPU_COUNTERS, 32);
VALUE(HWTALLY_SAMPLER_COUNTER_CONFIG, 64);
VALUE(HWTALLY_SAMPLER_MEMORY_INFO, 128);
VALUE(HWTALLY_SAMPLER_THREAD_SCHEDULING, 256);
VALUE(HWTALLY_SAMPLER_THREAD_DISPATCH, 512);
VALUE(HWTALLY_SAMPLER_TASK_SNAPSHOT, 1024);
VALUE(HWTALLY_SAMPLER_SYSTEM_MEMORY, 2048);
VALUE(HWTALLY_SAMPLER_THREAD_INSTRUCTIONS_CYCLES, 4096);
VALUE(HWTALLY_SAMPLER_TASK_INFO, 8192);
VALUE(HWTALLY_BACKEND_AUTO, 0);
VALUE(HWTALLY_BACKEND_PERF_EVENT, 1);
VALUE(HWTALLY_BACKEND_KPC, 2);
VALUE(HWTALLY_BACKEND_RECOUNT, 3);
VALUE(HWTALLY_BACKEND_SYSTEM, 4);
VALUE(HWTALLY_SCOPE_THREAD, 0);
VALUE(HWTALLY_SCOPE_PROCESS, 1);
VALUE(HWTALLY_ALLOW_MISSING, 1);
VALUE(HWTALLY_ALLOW_MULTIPLEX, 2);
VALUE(HWTALLY_READ_AUTO, 0);
VALUE(HWTALLY_READ_SYSCALL, 1);
VALUE(HWTALLY_READ_DIRECT, 2);
VALUE(HWTALLY_UNAVAILABLE, 0);
VALUE(HWTALLY_EXACT, 1);
VALUE(HWTALLY_ESTIMATED, 2);
VALUE(HWTALLY_SIMULATED, 3);
VALUE(HWTALLY_PARTIAL, 4);
VALUE(HWTALLY_MODE_USER, 1);
VALUE(HWTALLY_MODE_KERNEL, 2);
VALUE(HWTALLY_OK, 0);
VALUE(HWTALLY_ERR_ARGUMENT, 1);
VALUE(HWTALLY_ERR_NO_MEMORY, 2);
VALUE(HWTALLY_ERR_SYSTEM, 3);
VALUE(HWTALLY_ERR_LIMIT, 4);
VALUE(HWTALLY_ERR_SYNTAX, 5);
VALUE(HWTALLY_ERR_UNKNOWN_EVENT, 6);
VALUE(HWTALLY_ERR_UNSUPPORTED, 7);
VALUE(HWTALLY_ERR_PERMISSION, 8);
VALUE(HWTALLY_ERR_NO_PMU, 9);
VALUE(HWTALLY_ERR_BUSY, 10);
VALUE(HWTALLY_ERR_REFUSED, 11);
VALUE(HWTALLY_ERR_TOO_MANY, 12);
VALUE(HWTALLY_ERR_CONFLICT, 13);
VALUE(HWTALLY_ERR_FRAMEWORK, 14);
VALUE(HWTALLY_ERR_DATABASE, 15);
VALUE(HWTALLY_ERR_NOT_RUNNING, 16);
VALUE(HWTALLY_ERR_WRONG_THREAD, 17);
VALUE(HWTALLY_ERR_FORKED, 18);
VALUE(HWTALLY_ERR_WRONG_SNAPSHOT, 19);
VALUE(HWTALLY_ERR_DISTURBED, 20);
VALUE(HWTALLY_ORIGIN_DATABASE, 1);
VALUE(HWTALLY_ORIGIN_KERNEL, 2);
VALUE(HWTALLY_ORIGIN_SYSFS, 3);
VALUE(HWTALLY_ORIGIN_VENDOR, 4);
VALUE(HWTALLY_ORIGIN_TRACEPOINT, 5);
VALUE(HWTALLY_MAX_CORE_TYPES, 8);
VALUE(HWTALLY_KPC_MAX_COUNTERS, 32);
