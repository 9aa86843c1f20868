/*
 * A strict model of the parts of XNU that count CPU events, for tests that run on Linux.
 *
 * The code under test sees Darwin: the headers under sdk/, and two frameworks to dlopen. A test
 * drives the machine through this header. Counts move only when a test says so, which lets it
 * assert exact values:
 *
 *     xnu_boot("m1");
 *     ...start counting INST_BRANCH, read...
 *     xnu_do("INST_BRANCH", 1000);
 *     ...read again: the difference is 1000, if the counter was programmed correctly...
 *     assert(xnu_violations(NULL, 0) == 0);
 *
 * The one exception: a thread or process whose first read of its own counts would show no cycles is
 * charged one cycle just before, since on a real CPU only a broken counter reads zero.
 *
 * A machine is a directory, named by the environment variable XNU_MODEL. Every process that is
 * linked with the model and has that variable runs on the same machine, under its real pid.
 *
 * Any thread may call anything here, except that no other thread may be inside the model during a
 * boot or shutdown. Misuse, such as a misspelt setting or event, prints why and exits with 70.
 */
#ifndef XNU_MODEL_H
#define XNU_MODEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Darwin's errno values, which are what the model leaves in errno. */
enum {
    XNU_EPERM = 1,
    XNU_ENOENT = 2,
    XNU_ESRCH = 3,
    XNU_EINTR = 4,
    XNU_EIO = 5,
    XNU_EBADF = 9,
    XNU_ENOMEM = 12,
    XNU_EACCES = 13,
    XNU_EFAULT = 14,
    XNU_EBUSY = 16,
    XNU_EXDEV = 18,
    XNU_EINVAL = 22,
    XNU_EMFILE = 24,
    XNU_ENOSPC = 28,
    XNU_ERANGE = 34,
    XNU_ENOTSUP = 45,
    XNU_ECANCELED = 89,
};

/* ---- Booting ------------------------------------------------------------------------------- */

/*
 * Boots a fresh machine in a new temporary directory and points XNU_MODEL at it. The previous one
 * is deleted, as the last is at exit. Threads that exist already carry on as threads older than
 * anything else on the machine, and frameworks that are loaded already keep working.
 *
 * A spec is a chip, then options and settings (see xnu_set), with commas between: "m4,gen=B,user".
 *
 *   m1 m2 m3 m4 m5   2 fixed and 8 configurable counters; 4 efficiency and 4 performance CPUs
 *   m4-max           its database is named as6, as one was reported to be
 *   m5-pro           its levels are Super and Performance
 *   m6               Super, Performance and Efficiency; macOS 27, and CPU subtype 0xc
 *   unknown          like m4, with a hw.cpufamily that nobody has heard of
 *   intel            Skylake: 3 fixed and 4 configurable counters; 8 CPUs on one level
 *   guest            an arm64 virtual machine: no kpc, and no counts from anywhere
 *   intel-guest      an x86 virtual machine: kpc gives ENOTSUP, and other counts are zero
 *
 *   gen=A | gen=B    the kpc of macOS 15 (the default) or of macOS 26.4 (the default from m5). B
 * also has the newer event lists, such as MAP_RECOVERY on m4 macos=N          12: thread_selfcounts
 * kind 1 only, rusage flavors up to 5, no allow-list 14: the kernel-mode bit still works.  15 is
 * gen=A and 26 is gen=B rosetta          processes are translated: hw.* describes an x86 CPU that
 * has no database levels=NAME:...  the names of 1 to 3 performance levels, the fastest first
 *   family=N, subtype=N    hw.cpufamily and hw.cpusubtype
 *   db-name=NAME     what the generated database calls itself
 *   counters=F+C     F fixed and C configurable counters, 16 at most, in kernel and database alike
 *   pm=MASK          config words that the power manager holds until forced: 0x38 on Apple chips
 *                    and 0, which means no power manager, on Intel
 *   db=xml | binary  the encoding of the generated database; binary is the default
 *   db=none          kpep/ is empty, but kperfdata still has the database
 *   db=nowhere       kperfdata has none either
 *   db=/PATH         a copy of that file
 *   kperf=VARIANT    absent; no-required (lacks kpc_get_thread_counters); no-optional (lacks the
 *                    period and actionid functions, kpc_pmu_version, kpc_cpu_string and kperf_*)
 *   kperfdata=VARIANT    absent; no-required (lacks kpep_db_create); no-optional (lacks
 *                    kpep_db_serialize and its other later additions); old (48-byte events);
 *                    unknown (a layout never seen)
 *   user             processes are not root, unless they descend from one that is
 */
void xnu_boot(const char *spec);

/* The same in `directory`, which is created if need be and never deleted. */
void xnu_boot_in(const char *directory, const char *spec);

/* Leaves the machine, and deletes it if xnu_boot made it. */
void xnu_shutdown(void);

/*
 * The machine's directory, or NULL if there is no machine. Valid until the next boot. It holds:
 *
 *   kpep/cpu_<id>.plist    stands for /usr/share/kpep
 *   run/                   stands for /var/run
 *   kperf, kperfdata       the frameworks
 */
const char *xnu_model_root(void);

/* ---- Work ---------------------------------------------------------------------------------- */

/*
 * The calling thread does `count` of `event`, in user mode. Only a running counter that has the
 * event's selector, counts that mode and is among the event's legal counters moves. `event` is:
 *
 *   "INST_BRANCH"     a name or alias from a database. An event of another chip moves nothing
 *   "cycles", "instructions"    these, under any of their names, also move the fixed counters and
 *                     the totals that need no root
 *   "time"            CPU time in ns. Multiples of 125 convert to Mach ticks and back exactly
 *   "energy"          nJ. As on XNU, it shows only once the thread has been switched out
 *   "everything"      time and every counted event, in step, so that overflows can coincide
 *   "0x8d"            a bare selector; on Intel, umask << 8 | event
 *
 * It takes about a microsecond, leaves errno alone and does not count as a kernel call.
 */
void xnu_do(const char *event, uint64_t count);

/* The same in kernel mode. */
void xnu_do_in_kernel(const char *event, uint64_t count);

/*
 * The calling thread is switched out and in again. The model also notices real blocking, such as
 * nanosleep (not sched_yield), where it matters: a thread older than thread counting gets EINVAL
 * from its first read, and its buffer once it has blocked after that.
 */
void xnu_block(void);

/* Moves the calling thread to another CPU of `level`. Threads start on level 0, the fastest. */
void xnu_migrate(unsigned level);

/* The calling thread makes a system call that creates a kernel thread, which works and exits. */
void xnu_create_kernel_thread(void);

/* ---- Sampling ------------------------------------------------------------------------------ */

/*
 * Work raises interrupts, and is cut at each, so that a sample shows the counts of its own moment.
 *
 * While kperf.sampling is on, a timer fires each time a CPU has done one more period of "time",
 * whoever did it. A counter with a kpc.period overflows each time it has counted that much on one
 * CPU, and fires its kpc.actionid; that needs no kperf.sampling. On gen=B a period applies from the
 * next start. Threads take the CPUs of their level in turn, and stay there unless told to move.
 *
 * The interrupted thread writes these records, each subject to kdebug's filters. Only the first
 * group is written for a process that the action's pid filter leaves out.
 *
 *   0x25030000   a timer: its id, 1 if it is the PET timer, its period, its action
 *   0x25030009     then its handler, with no arguments and no end record
 *   0x25060001   or an overflow: selector | counter << 32 | flags << 48, the CPU's total, the PC.
 *                Flags: 1 kernel PC, 2 counts kernel, 4 counts user, 8 exact PC (see xnu_set_cause)
 *
 *   0x25000001   samplers, action, userdata, 0x21 for a timer or 1 for an overflow. This group is
 *                missing if USTACK is the only sampler
 *   0x25010004   TH_INFO: pid, thread, 0, 0xfffc0003
 *   ...          TH_SCHEDULING, TH_INSCYC, then PMC_THREAD or PMC_CPU
 *   0x25000002   samplers, 2 if this sample has asked for a stack
 *
 *   0x25000001   USTACK, on the way back to user mode: 9, action
 *   0x25020018   0x45, or 0x55 if truncated; the number of frames, the hint included; 0; 0
 *   0x25020010   four frames to a record: the leaf first, the hint last, then zeros
 *   0x25010004   as above, even without TH_INFO
 *   0x25000002   9
 *
 * All the samples within one xnu_do_in_kernel share one stack, which follows the last of them. A
 * stack is cut to 255 frames and the hint, and one of just 255 is marked truncated too. XNU loses
 * an action's ucallstack_depth while it defers the stack; see the setting keep-stack-depth.
 */

/*
 * Sets the calling thread's user stack, the leaf first; the leaf is also the PC of an overflow.
 * `hint` is the link register on arm64 and the top of the stack on x86. A new thread, after fork
 * and exec too, has the one frame 0.
 */
void xnu_set_stack(const uint64_t *frames, size_t count, uint64_t hint);

/*
 * Scripts skid: until the next xnu_set_stack, events come from the instruction at `address`, though
 * their interrupts find the thread at its stack's leaf. An overflow gives that address, and flag 8,
 * if it is of a retired miss, misprediction or load source on Apple's counters 5 to 7. Only gen=B's
 * database says so, in pc_capture_counters_mask.
 */
void xnu_set_cause(uint64_t address);

/*
 * The calling thread is blocked from one call to the other, and really waits between them. It
 * became runnable after `ns`; with 0, as it calls xnu_end_wait. If the wait was longer than
 * kperf.lazy.wait_time_threshold, the thread writes this record and fires kperf.lazy.wait_action:
 *
 *   0x25090004   the wait in ticks, the thread's runnable time, its running time
 *
 * So does a new thread, with a wait since the boot; and one that is killed while it is blocked,
 * which gives no stack.
 *
 * A PET timer, unless lightweight, follows the real clock and fires at a kernel call. It samples
 * the running threads as any timer does. Then a kernel thread writes, for each thread of each
 * process, a group with its TH_INFO, whose state has bit 4 if it is blocked, and a group with its
 * stack. A thread that has not run since the last round gives a stack once in kperf.pet_idle_rate.
 */
void xnu_begin_wait(void);
void xnu_end_wait(uint64_t ns);

/* The calling thread is runnable with no CPU for `ns`. That is no wait, and takes no real time. */
void xnu_preempt(uint64_t ns);

/*
 * Gives the calling process a region for proc_pidinfo's flavor 8 to describe; it has no others.
 * `kind` is 'x' for code, 'w' for data or 's' for a submap, such as the shared cache. `path` is
 * NULL for anonymous memory. Fork keeps regions, and exec drops them.
 */
void xnu_map(uint64_t address, uint64_t size, char kind, const char *path, uint64_t offset);

/* Takes away the region that starts at `address`, as dyld does with its own file. */
void xnu_unmap(uint64_t address);

/* The PC of an overflow in kernel mode. */
#define XNU_KERNEL_PC UINT64_C(0xfffffe0007004000)

/* ---- Privilege ----------------------------------------------------------------------------- */

/*
 * Makes the calling process root or not, in the model's eyes. Fork and exec pass this on. A process
 * whose real effective uid differs from that of the process that booted is never root.
 */
void xnu_set_root(bool root);
bool xnu_is_root(void);

/* ---- Faults and other processes ------------------------------------------------------------ */

/*
 * Applies settings, with commas between, to the whole machine. A switch is turned off with "=0".
 *
 * Scheduling
 *   migrate               switch: before each kernel call, its caller moves to the next CPU,
 *                         through every level in turn
 *   noise                 switch: before each kernel call, an unrelated process is born, works on
 *                         every CPU and exits; others' trace records interleave with each sample
 *   call-cost=N           each kernel call costs its caller N kernel-mode cycles and instructions
 *   launch-cost=N         each exec costs the thread that calls it N kernel-mode cycles
 *   launch-scan=MS        the first exec of each program waits that long
 *   host-work             switch: each nanosecond that a real thread spends on a CPU is one of
 *                         every event, of time and of energy. For programs that script nothing
 *   near=BITS             counters, and the caller's totals, now stand 1000 short of 2^BITS. To
 *                         see a wrap, set it after counting has started and before the first read
 *
 * The shared cache
 *   symbol=ADDR:SIZE:NAME    dladdr finds this function in it
 *
 * Hardware and kernel faults
 *   config-reads-zero     switch: kpc.config reads back 0 for counters that work
 *   refuse=EVENT          the database lists the event, but the kernel refuses its selector
 *   no-allow-list         switch: the kernel has no list for this chip, and refuses every selector
 *   miscount=PERCENT[:EVENT]    counters see that share of every event, or of one; 100 is
 *                         correct, and 0 is the stalled counter reported on an M5 Pro
 *   zero-counts           switch: every call that gives counts succeeds with zeros
 *   extra-values=N        kpc.thread_counters gives N more values than it should, or -N fewer
 *
 * Trace faults
 *   trace-capacity=N      the buffer holds N records, whatever is asked for
 *   trace-read-limit=N    a read gives N records at most, which splits samples between reads
 *   trace-overflow        the next read that finds records loses the older half of them
 *   trace-stop            the buffer fills during the next read, which stops tracing on gen=A
 *   drop-exit-sample=N    the Nth exit sample of a real thread from now is not written
 *   zero-exit-sample=N    or is all zeros
 *   late-exec-exit=N      a thread that calls exec exits only at the Nth read of the trace after
 *                         its process has died, or when that is reaped
 *   keep-stack-depth      switch: stacks are cut to ucallstack_depth, hint included, as XNU intends
 *   pet-is-late           switch: PET's next round does not come
 *   background-ktrace     a daemon like tailspin owns ktrace whenever no root process wants it
 *   slow-exit             switch: the kernel takes until a process is reaped to tear it down, so
 * one that nobody waits for outlasts its parent reuse-pids            switch: once a process is
 * reaped, an unrelated one runs under its pid
 *
 * Another root process, "Instruments", with pid XNU_OTHER_PID
 *   other-force           takes the force flag, if it can
 *   other-ktrace          takes ktrace and starts tracing, if it can
 *   other-config=W:W:...  writes these config words, with zeros for the rest. A word may be an
 *                         event's name. On gen=B it restarts running counters, to apply them
 *   other-counting=MASK
 *   other-thread-counting=MASK
 *   other-work[=N]        does N, or a million, of every event on every CPU
 *   other-exit            dies without cleaning up
 *   leftovers             starts counting, periods, timers, 32 actions and tracing; then dies
 *
 * Kernel calls; xnu_fail explains CALL
 *   fail=CALL:ERRNO[:NTH[:TIMES]]    as xnu_fail. ERRNO is a name such as EPERM, or a number.
 *                         Without NTH every such call fails; without TIMES only the NTH does
 *   at=CALL:NTH:SETTING   applies a setting just before the NTH such call
 *   signal=N              for at=: the calling process gets signal N as that call returns
 *   clear                 forgets every fail= and at=
 *
 * So "at=kpc.config/w:1:other-force" loses a race, and "at=*:7:signal=9" kills at the 7th call.
 */
void xnu_set(const char *settings);

/* Beyond any pid that Linux gives out. */
#define XNU_OTHER_PID 5000000

#define XNU_ALWAYS UINT32_MAX

/*
 * Makes `times` calls that match `call` fail with `error` and have no effect, starting with the
 * `nth` from now (1 is the next), whichever process makes them.
 *
 * A sysctl goes by its name, followed by "/w" if it changes something and "/r" otherwise. kdebug's
 * operations are kdebug.remove, .setbuf, .setup, .setreg, .typefilter, .enable, .readtr, .bufwait,
 * .getbuf, .pidtr, .thrmap and .curthrmap. The other calls are thread_selfcounts, proc_pid_rusage,
 * proc_pidinfo, proc_name, proc_listchildpids, kqueue and kevent. `call` may leave out the suffix,
 * and may hold "*".
 */
void xnu_fail(const char *call, int error, uint32_t nth, uint32_t times);

/* Makes the `nth` kernel call from now fail, once. */
void xnu_fail_nth(uint32_t nth, int error);

/* How many faults from xnu_fail and settings from at= have fired since boot. */
uint64_t xnu_faults_fired(void);

/*
 * Runs `hook` in the calling thread before each kernel call of this process, until the next boot or
 * a NULL hook. It may call anything, and the kernel calls that it makes do not run it again.
 */
typedef void xnu_call_hook(const char *call, void *context);
void xnu_on_call(xnu_call_hook *hook, void *context);

/* ---- Inspection ---------------------------------------------------------------------------- */

/* Kernel calls since boot, by all processes. */
uint64_t xnu_calls(void);

/*
 * Writes the calls made since xnu_calls() was `since`, one a line, such as "kpc.config/w". Only
 * the last 1024 are kept.
 */
void xnu_call_log(uint64_t since, char *text, size_t size);

/*
 * Returns how often real processes did something that XNU lets pass but no program should do, and
 * describes the first few in `text`, one a line. `text` may be NULL. The rules:
 *
 *   - never write RAWPMU, nor config, period or actionid with FIXED in the mask
 *   - write no kpc state while another process holds the force flag
 *   - put no event on a counter that cannot count it, and no selector wider than the chip's
 *   - on gen=B, force the counters before writing config
 *   - give kperf no pair shorter than 16 bytes
 *   - set groups with __initgroups, never with setgroups
 */
unsigned xnu_violations(char *text, size_t size);

#define XNU_MAX_COUNTERS 16

/* The machine-wide state. It has no padding, and pids are 0 for nobody. */
struct xnu_state {
    uint64_t config[XNU_MAX_COUNTERS];      /* by config word; on gen=B, what is staged */
    uint64_t live_config[XNU_MAX_COUNTERS]; /* what the hardware holds */
    uint64_t period[XNU_MAX_COUNTERS];      /* by config word; 0 is none */
    uint32_t actionid[XNU_MAX_COUNTERS];    /* by config word */
    int32_t force_pid;
    uint32_t forced;
    uint32_t counting;
    uint32_t thread_counting;

    int32_t ktrace_pid; /* the owner, if it is alive */
    uint32_t ktrace_state;
    uint32_t ktrace_active_mask;
    uint32_t blessed; /* stays set after the blessed process dies, until -1 is written */

    uint32_t action_count; /* can never shrink */
    uint32_t actions_in_use;
    uint32_t timer_count; /* a reset leaves it alone */
    uint32_t timers_in_use;
    uint32_t sampling;
    uint32_t lightweight_pet;
    uint32_t has_pet_timer;
    uint32_t wait_action;    /* kperf.lazy.wait_action */
    uint32_t trigger_action; /* kperf.kdebug.action */
    uint32_t trigger_ids;    /* entries in kperf.kdebug.filter */

    uint32_t trace_capacity; /* records allocated */
    uint32_t trace_enabled;
    uint32_t trace_filtered;
    uint32_t trace_unread;
};

void xnu_get_state(struct xnu_state *state);

#define XNU_STATE_TEXT_SIZE 4096

/*
 * Writes the state that a program can and should put back, as a JSON object with one key a line.
 * It is the same before and after a tidy run: action_count, timer_count and trace_unread are left
 * out, and so is live_config while the configurable counters are stopped.
 */
void xnu_state_text(char *text, size_t size);

#endif
