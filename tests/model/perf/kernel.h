/* The scripted kernel's state. One lock guards all of it; functions here expect it to be held. */
#ifndef PERF_MODEL_KERNEL_H
#define PERF_MODEL_KERNEL_H

#include "machines.h"
#include "perf_model.h"

#include <sys/types.h>

enum { PM_MAX_COUNTERS = 24, PM_NOT_RUNNING = -1, PM_ENABLE_NS = 10 };

/* A thread; or a CPU, whose tid is PM_CPU_TASK(its number). */
#define PM_CPU_TASK(cpu) (-1 - (cpu))
typedef struct pm_task {
    struct pm_task *next;
    pid_t tid;
    unsigned core;       /* PM_PERFORMANCE or PM_EFFICIENCY */
    uint64_t first_seen; /* on the scale of pm_event.serial */
    uint64_t clock;      /* the scripted time for which it has run */
    uint64_t rotations;
    uint64_t since_rotation;
} pm_task;

/* An event's first page, and the hardware register that goes with it. */
typedef struct pm_page {
    struct perf_event_mmap_page *user;   /* read-only; NULL if the event is not mapped */
    struct perf_event_mmap_page *kernel; /* the same memory, writable */
    uint64_t published_at;               /* by the task's clock */
    uint64_t base;                       /* the event's count less the register's signed value */
    unsigned armings;
} pm_page;

typedef struct pm_event {
    struct pm_event *next; /* in order of opening, so members follow their leader */
    struct pm_event *leader;
    struct perf_event_attr attr;
    uint64_t serial;
    int fd;        /* -1 once closed, while a mapping keeps it alive */
    pid_t opener;  /* the process that opened it */
    pm_task *task; /* NULL if it watches another process, until a script runs there */
    pid_t pid;
    int cpu;

    const pm_pmu *pmu; /* NULL unless it needs a counter in a core */
    uint64_t code;
    uint64_t config1;
    uint32_t counters;
    bool is_pair;

    bool enabled;
    bool in_error;       /* it is pinned, and did not fit */
    int counter;         /* as last scheduled: PM_NOT_RUNNING, or 0 for a running software event */
    uint64_t steps_seen; /* a bit for each step of the running script that moves it */
    uint64_t count;
    uint64_t time_enabled;
    uint64_t time_running;
    pm_page page;
} pm_event;

typedef struct pm_kernel {
    const pm_machine *machine;
    int64_t settings[PERF_MODEL_SETTING_COUNT];
    pm_event *events;
    pm_task *tasks;
    pm_task *boot_task;
    uint64_t serial;
    perf_model_usage usage;
    void *libpfm;
    unsigned failing_calls;
    unsigned failing_countdown;
    int failing_error;
    unsigned preemption_countdown;
    bool scripted_timestamps;
} pm_kernel;

extern pm_kernel pm;

/* control.c */
void pm_lock(void);
void pm_unlock(void);
_Noreturn void pm_panic(const char *format, ...) __attribute__((format(printf, 1, 2)));
void *pm_allocate(size_t size);
/* Counts a call, and returns the negative errno with which it is to fail, or 0. */
int pm_enter_call(unsigned call);
pm_task *pm_task_of(pid_t tid);
pm_task *pm_current_task(void);

/* files.c */
void pm_reset_files(void);
void pm_show_setting(perf_model_setting setting);

/* calls.c */
pm_event *pm_find_event(int fd);
bool pm_out_of_descriptors(void);
void pm_free_if_unused(pm_event *event);

/* open.c */
bool pm_user_is_refused_above(int paranoid);

/* x86.c */
/* Checks an event that has its code, and sets its counters. Returns 0 or a negative errno. */
int pm_x86_configure(pm_event *event);
bool pm_is_share_of_slots(const pm_event *event);
bool pm_extra_registers_suffice(pm_event *const *events, unsigned count);

/* scheduler.c */
static inline bool pm_is_enabled(const pm_event *event)
{
    return event->enabled && event->leader->enabled && !event->leader->in_error;
}
uint32_t pm_general_counters(const pm_pmu *pmu);
/* Finds a counter outside taken for each event. Returns false if they do not all fit. */
bool pm_place(pm_event *const *events, unsigned count, uint32_t taken, int *counters);
/* Whether the event was opened on this task, or is inherited by it. */
bool pm_follows(const pm_event *event, const pm_task *task);
/* Gives out the counters of the task's core. Returns whether groups have to take turns. */
bool pm_schedule(pm_task *task);

/* work.c */
void pm_pass_time(uint64_t ns);
/* PM_PERFORMANCE or PM_EFFICIENCY. */
unsigned pm_core_of_cpu(int cpu);
pm_task *pm_task_of_cpu(int cpu);

/* pages.c */
/* Programs the register afresh, as Linux does whenever an event gets a counter. */
void pm_arm_counter(pm_event *event);
void pm_publish(pm_event *event);
/* Keeps the register and the time conversion in step after the task has run. */
void pm_refresh_page(pm_event *event);
void pm_unmap(pm_event *event);
/* What rdpmc and rdtsc give the calling thread. The first returns false where rdpmc would fault. */
bool pm_read_register(uint32_t number, uint64_t *value);
uint64_t pm_read_timestamp(void);

/* traps.c */
void pm_install_trap_handler(void);

#endif
