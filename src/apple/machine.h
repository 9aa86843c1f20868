/* What this Mac is, and where its event database comes from. */
#ifndef HWT_APPLE_MACHINE_H
#define HWT_APPLE_MACHINE_H

#include "base/error.h"

#include <hwtally/events.h>

#include <sys/types.h>

/* These return 0 or an errno. */
int hwt_sysctl_u32(const char *name, uint32_t *value);
int hwt_sysctl_text(const char *name, char *text, size_t size);

/* Fills a zeroed *cpu. Core types are the kernel's performance levels, the fastest first. */
void hwt_apple_identify_cpu(hwtally_cpu *cpu);

/* Parts of hwt_apple_identify_cpu. These return 0 or an errno. */
int hwt_apple_core_types(hwtally_cpu *cpu);
int hwt_apple_is_translated(bool *translated);
int hwt_apple_is_arm(bool *is_arm); /* the real CPU, under Rosetta too */

/* Whether there are counters, and this process has the privilege to use them. */
bool hwt_apple_may_use_kpc(void);

/* Opens options->database_path, else the system's file for this CPU, else kperfdata's copy. */
int hwt_apple_open_catalog(hwtally_catalog **catalog, const hwtally_options *options,
                           hwtally_error *err);

/* Fills in err for a kernel that has no counts, which nearly always means a virtual machine. */
void hwt_apple_explain_no_pmu(hwtally_error *err);
#define hwt_fail_mac_no_pmu(err) (hwt_apple_explain_no_pmu(err), hwt_code(HWTALLY_ERR_NO_PMU))

/* The reason for a value whose read succeeded but gave only zeros. */
#define HWT_ONLY_ZEROS "the kernel gave zeros instead of counts"

/* ktrace.state. A background owner, such as tailspin, gives way to any root process. */
enum { HWT_KTRACE_OFF, HWT_KTRACE_FOREGROUND, HWT_KTRACE_BACKGROUND };

/*
 * Returns the pid of another live process that owns ktrace in the foreground, with its name; or 0.
 */
pid_t hwt_trace_holder(char *name, size_t size);

#endif
