/*
 * A scripted Linux kernel. It is linked in place of src/os/linux.c and answers for perf_event,
 * sysfs and procfs as strictly as Linux does. Nothing is counted, and no time passes, until a test
 * says so:
 *
 *     perf_model_boot("intel-hybrid");
 *     ... open and start a handle, take a snapshot ...
 *     perf_model_do("instructions", 500);
 *     PERF_MODEL_RUN(.ns = 180, .core = PERF_MODEL_E_CORE, .does = {{"cycles", 90}});
 *     ... take another: it differs by 500 instructions and 90 cycles ...
 *
 * Any thread may call any function here. Threads and their ids are the real ones.
 *
 * The model aborts, with a message, at a mistake in a script and at what Linux would let pass with
 * harm done: closing a descriptor twice, unmapping what is not mapped, or switching a parent's
 * event from a forked child.
 */
#ifndef PERF_MODEL_H
#define PERF_MODEL_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

/*
 * Starts a machine afresh, with every setting at its default. Close all handles first.
 *
 *   name              core PMUs                  counters (fixed + general)
 *   "intel-server"    cpu                        3 + 4
 *   "amd-server"      cpu                        0 + 6; event codes span two bit ranges
 *   "intel-hybrid"    cpu_core, cpu_atom         3 + 8, 3 + 6
 *   "asahi-m1"        apple_firestorm_pmu,       2 + 8, placed first-fit; only cycles and
 *                     apple_icestorm_pmu         instructions have names; no direct read
 *   "arm-server"      armv8_pmuv3_0              1 + 6, 32 bits wide
 *   "arm-big-little"  armv8_cortex_a76,          1 + 6; a generic event cannot name its PMU
 *                     armv8_cortex_a55
 *   "vm"              none
 *
 * The three x86 machines above are reduced, with invented constraints. These have the events,
 * constraints, extra registers and refusals of Linux 6.12's driver:
 *
 *   "skylake"         cpu                        3 + 4; Hyper-Threading is on
 *   "skylake-no-smt"  cpu                        3 + 8
 *   "icelake"         cpu                        4 + 8, and 4 shares of the slots
 *   "sapphire-rapids" cpu                        4 + 8, and 8 shares
 *   "alder-lake"      cpu_core, cpu_atom         4 + 8, and 8 shares; 3 + 6
 *   "zen4"            cpu                        0 + 6
 *
 * Arm PMUs show no width until a test writes caps/slots.
 *
 * On Arm and Apple PMUs a disabled leader accepts one member too many, and the group never runs.
 */
void perf_model_boot(const char *machine);

/* ---- What threads do ---- */

/*
 * An event in a script is one of:
 *   - a portable name: cycles, instructions, branches, branch-misses, l1d-misses (or
 *     l1d-load-misses), l1d-store-misses, l1i-misses, l2-misses, llc-misses, dtlb-misses,
 *     itlb-misses. It moves every counter that would see it on the present core, which may be none;
 *   - a name from a PMU's events directory or from x86_machines.c, or a raw code such as r8d;
 *   - page-faults, context-switches or cpu-migrations; the last two happen in kernel mode;
 *   - a tracepoint: sched:sched_switch or syscalls:sys_enter_getpid.
 * task-clock and cpu-clock follow scripted time.
 */

/* The calling thread does count of an event, in user mode, in 1000 ns, on the core where it is. */
void perf_model_do(const char *event, uint64_t count);

/* Threads start on a P core, which is also what machines with one kind of core have. */
typedef enum { PERF_MODEL_SAME_CORE, PERF_MODEL_P_CORE, PERF_MODEL_E_CORE } perf_model_core;

typedef struct perf_model_work {
    uint64_t ns;          /* how long it takes; the events are spread evenly over this time */
    perf_model_core core; /* where the thread moves first, and then stays */
    bool in_kernel;       /* kernel mode instead of user mode */
    struct {
        const char *event;
        uint64_t count;
    } does[64];
} perf_model_work;

/*
 * The calling thread does this work. A thread that is created after an inherited event was opened
 * counts as a child of the thread that booted the machine.
 */
void perf_model_run(const perf_model_work *work);
#define PERF_MODEL_RUN(...) perf_model_run(&(perf_model_work){__VA_ARGS__})

/*
 * A child of the process parent execs, does this work on a CPU from 0 to 7, and exits. The events
 * that it inherits see the work, and so do those of the CPU. With a parent of 0, only the latter.
 */
void perf_model_run_command(int parent, int cpu, const perf_model_work *work);

/* ---- Settings ---- */

typedef enum {
    PERF_MODEL_ROOT,     /* 1 (default): the caller is root; 0: an ordinary user */
    PERF_MODEL_PARANOID, /* -1 to 4, default 2; 3 and 4 refuse users, as on Debian and Ubuntu */
    PERF_MODEL_SECCOMP,  /* 1: a container's filter answers EPERM, to root too */
    PERF_MODEL_NO_PERF_EVENT,     /* 1: the kernel was built without it, and answers ENOSYS */
    PERF_MODEL_NO_INHERIT_THREAD, /* 1: the kernel is older than 5.13 */
    PERF_MODEL_DESCRIPTOR_LIMIT,  /* how many events may be open; default 4096 */

    /* Opening a group takes no account of these two. Both apply at once to the calling thread. */
    PERF_MODEL_WATCHDOG,       /* 1: the NMI watchdog holds the counter that cycles would get */
    PERF_MODEL_TAKEN_COUNTERS, /* how many general counters another program holds, pinned */

    PERF_MODEL_ROTATION_NS, /* scripted time between turns of flexible groups; default 4 ms */
    /* Scripted time that passes after each read(); default 0. Enabling an event takes 10 ns. */
    PERF_MODEL_READ_NS,
    /* Real time that each read() wastes. By default read() is faster than the emulated rdpmc. */
    PERF_MODEL_READ_DELAY_NS,

    /* Whether direct reads are allowed: rdpmc in sysfs on x86 (default 1), and
     * kernel.perf_user_access on Arm (default 0). */
    PERF_MODEL_USER_ACCESS,
    PERF_MODEL_USER_TIME, /* 1 (default): mapped pages say how to turn a timestamp into time */
    /* How many events a counter takes to wrap once it is programmed; 0 (default) is as late as can
     * be, half its range. */
    PERF_MODEL_WRAP_AFTER,
    PERF_MODEL_SETTING_COUNT
} perf_model_setting;

void perf_model_set(perf_model_setting setting, int64_t value);

/* Adds or replaces a file under /sys or /proc. NULL text removes it, or a whole directory. */
void perf_model_write_file(const char *path, const char *text);

/* What hwt_os_load_libpfm returns; NULL by default. */
void perf_model_install_libpfm(void *library);

/* ---- Direct reads ---- */

/*
 * The product's own rdpmc instruction executes and faults, and a SIGSEGV handler answers from the
 * scripted counters, with junk above their width. That needs an x86-64 host on which rdpmc does
 * fault. Elsewhere this returns false and mapped pages forbid direct reads.
 */
bool perf_model_emulates_rdpmc(void);

/* The thread is switched out and in just before its nth rdpmc from now (1 is the next), so what it
 * has loaded from a mapped page is out of date. */
void perf_model_preempt_at_rdpmc(unsigned nth);

/*
 * Normally pages convert every timestamp to the scripted time, by a multiplier of 0. While this is
 * on, the calling thread's rdtsc is emulated too and the conversion is a real one. The system's
 * clocks use rdtsc, so keep it brief. Returns false if the host cannot do it.
 */
bool perf_model_script_timestamps(bool on);

/* ---- Failures and leaks ---- */

/* The calls of src/os/linux.h that can fail. */
enum {
    PERF_MODEL_OPEN = 1,
    PERF_MODEL_READ = 2,
    PERF_MODEL_ENABLE = 4,
    PERF_MODEL_DISABLE = 8,
    PERF_MODEL_MAP = 16,
    PERF_MODEL_FILES = 32, /* reading a file or listing a directory */
    PERF_MODEL_ANY_CALL = 63
};
enum { PERF_MODEL_EVERY_TIME = 0 };

/* Of the calls in this set, the nth from now (1 is the next) does nothing and fails with this
 * errno. It replaces any earlier order, so an empty set cancels. */
void perf_model_fail(unsigned calls, unsigned nth, int error);

/* Closes every event's descriptor, as a program's closefrom() does. A mapped event lives on. */
void perf_model_close_descriptors(void);

typedef struct perf_model_usage {
    /* At present. */
    unsigned descriptors;
    unsigned mappings;
    unsigned enabled_events; /* enabled, under a leader that is enabled */
    /* Since boot. */
    uint64_t calls;    /* of those that can fail */
    uint64_t failures; /* that perf_model_fail caused */
    uint64_t reads;    /* read() calls */
    uint64_t rdpmcs;   /* emulated instructions */
} perf_model_usage;

perf_model_usage perf_model_used(void);

/* Copies the attributes of the index-th event now open, oldest first. Returns false at the end. */
bool perf_model_open_event(unsigned index, struct perf_event_attr *attr);

#endif
