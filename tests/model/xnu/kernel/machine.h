/*
 * The whole state of a machine. It lives in a file that every process maps, so it holds no
 * pointers. Everything under kernel/ runs with its lock held.
 */
#ifndef XNU_MACHINE_H
#define XNU_MACHINE_H

#include <pthread.h>

#include "xnu_model.h"

#define LENGTH(array) (sizeof(array) / sizeof *(array))

enum {
    CPU_COUNT = 8,
    MAX_LEVELS = 3,
    MAX_VALUES = 32, /* in a thread's buffer or a sample */
    MAX_PROCESSES = 4096,
    MAX_THREADS = 16384,
    MAX_KNOTES = 256,
    MAX_RULES = 32,
    MAX_ACTIONS = 32,
    MAX_TIMERS = 8,
    MAX_USER_DEPTH = 256,
    MAX_KERNEL_DEPTH = 128,
    MAX_TRIGGER_IDS = 32,
    MAX_TRACE_RECORDS = 1 << 20,
    CALL_LOG_LENGTH = 1024,
    CALL_NAME_SIZE = 48,
    PROCESS_NAME_SIZE = 33,
    NONE = -1, /* as a slot number */
};

/* What a boot fixes. */
struct platform {
    char brand[32];
    char database[16];
    char marketing_name[24];
    uint32_t cpu_family;
    uint32_t cpu_subtype;
    unsigned series; /* 1 to 6 for M1 to M6; 0 for Intel */
    unsigned macos;
    unsigned levels;
    char level_names[MAX_LEVELS][16];
    unsigned fixed_count;
    unsigned config_count;
    uint32_t power_mask; /* by config word; 0 if there is no power manager */
    bool guest;
    bool rosetta;
    bool root_by_default;
    uint32_t boot_euid;
};

/* What the fixed counters and the clocks have charged to someone on one performance level. */
struct usage {
    uint64_t instructions;
    uint64_t cycles;
    uint64_t user_ns;
    uint64_t system_ns;
    uint64_t energy_nj;
};

struct cpu {
    uint64_t counter[XNU_MAX_COUNTERS]; /* fixed ones first */
    uint64_t snapshot[2][MAX_VALUES];   /* used in turn, so a slot left unwritten is stale */
    uint64_t since_overflow[XNU_MAX_COUNTERS];
    uint64_t at_reload[XNU_MAX_COUNTERS]; /* each counter when its register was last loaded */
    uint64_t sampled_ns;                  /* time worked here since sampling was switched on */
    unsigned latest;
    unsigned level;
    int running; /* a thread slot; NONE is the idle thread */
};

struct thread {
    uint64_t id; /* 0 if the slot is free */
    int process;
    unsigned cpu;
    bool has_buffer;
    bool wants_buffer;
    bool has_read_buffer;
    bool lingers; /* it has called exec, and has yet to exit */
    bool blocks_watched;
    long blocks_seen; /* the real thread's voluntary context switches */
    int host_id;      /* the real thread's, or 0 if it is not known */
    uint64_t host_ns; /* of its real CPU time, what has been charged as work */
    uint64_t unbilled_energy;
    uint64_t buffer[MAX_VALUES];
    uint64_t stack[MAX_USER_DEPTH]; /* the leaf first */
    uint64_t stack_hint;
    uint64_t cause;         /* the instruction that causes events, if it is not the leaf; or 0 */
    uint64_t blocked_since; /* in ticks; 0 unless it is in a scripted wait */
    uint64_t ready_ns;      /* runnable, but on no CPU */
    uint32_t pet_rounds;
    bool has_run;
    bool is_clean; /* it has not run since PET last sampled it */
    uint32_t stack_depth;
    uint32_t stack_action; /* the action that waits for the stack, or 0 */
    uint32_t stack_limit;
    struct usage usage[MAX_LEVELS];
};

/* What wait4 reports, or a correction to it. */
struct wait_usage {
    int64_t user_ns, system_ns, minor_faults, major_faults;
};

enum process_state { PROCESS_FREE, PROCESS_ALIVE, PROCESS_ZOMBIE };

/* One bit of a word for each. Processes that map the same thing share an entry. */
enum { MAX_REGIONS = 64 };

struct region {
    uint64_t address, size, offset, inode;
    char kind;
    char path[1024];
};

/* A function of the shared cache. */
struct symbol {
    uint64_t address, size;
    char name[96];
};

struct process {
    enum process_state state;
    int pid;
    uint64_t unique_id;
    uint64_t parent_id;
    int main_thread;
    uint64_t last_thread_id; /* of the latest to exit */
    bool real;               /* false for the processes that the model invents */
    bool root;
    bool traced;           /* chosen by kdebug's process filter */
    bool threaded;         /* its program has made a thread */
    bool ignores_children; /* SIGCHLD is ignored */
    uint32_t euid;
    uint64_t host_start_time; /* tells a real process from a later one with its pid */
    uint64_t host_image;      /* inode of the program that the last exec named; 0 if unknown */
    uint64_t regions;         /* bit n: it has mapped the machine's region n */
    char name[PROCESS_NAME_SIZE];
    uint64_t start_ticks;
    uint64_t exit_ticks;
    struct usage usage[MAX_LEVELS];
    uint64_t child_user_ns;
    uint64_t child_system_ns;
    uint64_t child_elapsed_ticks;
    struct wait_usage child_correction; /* from Linux's account of its children to XNU's */
};

struct kpc {
    int force_holder; /* a process slot */
    uint32_t running_classes;
    uint32_t running_mask; /* by config word: what the last write asked for */
    uint32_t enabled_mask; /* by config word: what the hardware is doing */
    bool thread_counting;
    uint32_t thread_classes; /* these two stay latched when thread counting stops */
    unsigned thread_value_count;
    bool staged_is_newer;
    uint64_t staged[XNU_MAX_COUNTERS]; /* by config word */
    uint64_t live[XNU_MAX_COUNTERS];
    uint64_t period[XNU_MAX_COUNTERS]; /* by counter, fixed ones first */
    uint64_t live_period[XNU_MAX_COUNTERS];
    uint32_t actionid[XNU_MAX_COUNTERS];
    uint64_t scratch[1 + CPU_COUNT * MAX_VALUES]; /* shared by all array calls, never cleared */
};

struct ktrace {
    uint32_t state;
    uint32_t active_mask;
    uint64_t owner_id;
    uint64_t background_id; /* of the process that traces whenever nobody else does */
    int owner_pid;
    bool blessed;
    char configured_by[17];
};

struct action {
    uint32_t samplers;
    uint32_t userdata;
    int32_t pid;
    uint32_t user_depth;
    uint32_t kernel_depth;
};

struct timer {
    uint64_t period;
    uint32_t action;
};

struct trigger_filter {
    uint8_t types[MAX_TRIGGER_IDS / 2];
    uint32_t ids[MAX_TRIGGER_IDS];
};

struct kperf {
    uint32_t action_count;
    struct action actions[MAX_ACTIONS];
    uint32_t timer_count;
    struct timer timers[MAX_TIMERS];
    uint32_t pet_timer;
    uint32_t pet_idle_rate;
    uint32_t lightweight_pet;
    uint32_t sampling;
    uint32_t log_context_switches;
    uint32_t trigger_action;
    uint32_t trigger_id_count;
    struct trigger_filter trigger;
    uint32_t lazy_wait_action;
    uint32_t lazy_cpu_action;
    uint64_t lazy_wait_threshold;
    uint64_t lazy_cpu_threshold;
    uint64_t last_pet_ticks; /* of the last round, or of the start of sampling */
};

/* kd_buf. */
struct record {
    uint64_t timestamp;
    uint64_t arg[4];
    uint64_t thread_id;
    uint32_t debugid;
    uint32_t cpu;
    uint64_t unused;
};

/* kd_threadmap. */
struct thread_map_entry {
    uint64_t thread_id;
    int32_t pid;
    char name[20];
};

struct kdebug {
    uint32_t flags;
    uint32_t requested; /* records; SETUP turns it into the capacity */
    uint32_t capacity;
    bool enabled;
    bool stalled; /* stopped by filling during a read, which GETBUF does not show */
    bool wrapped;
    bool in_interrupt; /* where the process filter does not apply */
    uint32_t range[2];
    uint32_t exact_ids[4];
    uint8_t typefilter[8192];
    uint32_t oldest;
    uint32_t unread;
    uint64_t written;
    uint32_t thread_map_count;
    struct thread_map_entry thread_map[1024];
};

struct knote {
    uint64_t owner_id; /* 0 if the slot is free */
    uint64_t target_id;
    uint64_t udata;
    int queue;
    int pid;
    uint32_t wanted;
    uint32_t pending;
    uint16_t flags;
};

/* A fail= or an at=. */
struct rule {
    char pattern[CALL_NAME_SIZE]; /* empty if the slot is free */
    char setting[160];
    int error;
    uint32_t countdown;
    uint32_t times;
};

struct faults {
    bool migrate;
    bool noise;
    bool config_reads_zero;
    bool zero_counts;
    bool reuse_pids;
    bool slow_exit;
    bool trace_overflow;
    bool trace_stop;
    bool keep_stack_depth;
    bool pet_is_late;
    bool no_allow_list;
    bool host_work;
    uint32_t launch_scan_ms;
    int extra_values;
    uint64_t call_cost;
    uint32_t launch_cost;
    uint32_t miscount_percent;
    int32_t miscount_selector; /* NONE for every event */
    uint32_t refused_count;
    uint16_t refused[16];
    uint32_t trace_capacity;
    uint32_t trace_read_limit;
    uint32_t late_exec_exit; /* these three count down */
    uint32_t drop_exit_sample;
    uint32_t zero_exit_sample;
    int signal; /* for the caller of the kernel call in progress */
    uint64_t fired;
    struct rule rules[MAX_RULES];
};

struct journal {
    uint64_t calls;
    char call_names[CALL_LOG_LENGTH][CALL_NAME_SIZE];
    unsigned violations;
    char violation_text[8][160];
};

struct machine {
    pthread_mutex_t lock;
    int due_to_stop; /* a real thread that was continued only to let go of the lock */
    struct platform platform;
    struct cpu cpus[CPU_COUNT];
    struct kpc kpc;
    struct ktrace ktrace;
    struct kperf kperf;
    struct kdebug kdebug;
    struct faults faults;
    struct journal journal;
    struct knote knotes[MAX_KNOTES];
    uint64_t last_unique_id;
    uint64_t last_thread_id;
    unsigned last_cpu;
    int process_limit; /* no slot from here on was ever used */
    int thread_limit;
    uint64_t scanned[64]; /* inodes of the programs that have been launched */
    unsigned scanned_count;
    struct region regions[MAX_REGIONS];
    struct symbol symbols[8];
    struct process processes[MAX_PROCESSES];
    struct thread threads[MAX_THREADS];
    struct record records[MAX_TRACE_RECORDS]; /* the file is sparse */
};

/* NULL until this process has booted or joined a machine. */
extern struct machine *machine;

static inline bool is_intel(void)
{
    return machine->platform.series == 0;
}

static inline bool is_gen_b(void)
{
    return machine->platform.macos >= 26;
}

static inline struct process *process_of(const struct thread *thread)
{
    return &machine->processes[thread->process];
}

static inline int thread_slot(const struct thread *thread)
{
    return (int)(thread - machine->threads);
}

static inline int process_slot(const struct process *process)
{
    return (int)(process - machine->processes);
}

/* Fills a zeroed machine, whose platform is set, as if it had been running for a while. */
void machine_start(void);

/* Reports misuse of the model, or the end of one of its tables. */
_Noreturn void fatal(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Records a broken rule, unless the model itself invented `culprit`. */
void violation(const struct thread *culprit, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Copies as much of `text` as fits. */
void copy_text(char *destination, size_t size, const char *text);

uint64_t ticks_from_ns(uint64_t ns);

/* The first moment at which the clock shows `ticks`. */
uint64_t ns_from_ticks(uint64_t ticks);

uint64_t ticks_now(void);

#endif
