/* What this Mac is, and where its event database comes from. */
#ifndef HWT_APPLE_MACHINE_H
#define HWT_APPLE_MACHINE_H

#include "base/error.h"

#include <hwtally/events.h>

#include <sys/types.h>

/* These return 0 or an errno. */
int hwt_sysctl_u32(const char *name, uint32_t *value);
int hwt_sysctl_text(const char *name, char *text, size_t size);

/* Fills a zeroed struct. Core types are the kernel's performance levels, the fastest first. */
void hwt_apple_identify_cpu(hwtally_cpu *cpu);

/* The steps of that which other code needs alone; they report a kernel call that fails. */
int hwt_apple_core_types(hwtally_cpu *cpu);
int hwt_apple_is_translated(bool *translated);
int hwt_apple_is_arm(bool *is_arm); /* the real CPU, under Rosetta too */

/* Whether there are counters, and this process has the privilege to use them. */
bool hwt_apple_may_use_kpc(void);

/* From options->database_path, else the system's file for this CPU, else kperfdata. */
int hwt_apple_open_catalog(hwtally_catalog **catalog, const hwtally_options *options,
                           hwtally_error *err);

/* For a kernel that has no counts to give, which nearly always means a virtual machine. */
void hwt_apple_explain_no_pmu(hwtally_error *err);
#define hwt_fail_mac_guest(err) (hwt_apple_explain_no_pmu(err), hwt_code(HWTALLY_ERR_NO_PMU))

/* The reason for a value whose read succeeded and gave nothing. */
#define HWT_ONLY_ZEROS "the kernel gave zeros instead of counts"

/* ktrace.state. A background owner, such as tailspin, gives way to any root process. */
enum { HWT_KTRACE_OFF, HWT_KTRACE_FOREGROUND, HWT_KTRACE_BACKGROUND };

/* The live process, other than this one, that keeps everyone else from the trace; or 0. */
pid_t hwt_trace_holder(char *name, size_t size);

#endif
