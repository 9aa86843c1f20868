/*
 * kpc is XNU's interface to the counters. "Forcing" is its word for taking the counters that the
 * power manager holds. These sequences of calls force the counters, program them and restore them.
 * They suit both the kernels up to macOS 15 and those from 26.4, which apply a config only when
 * counting starts.
 */
#ifndef HWT_APPLE_KPC_H
#define HWT_APPLE_KPC_H

#include "base/error.h"

#include <hwtally/apple.h>

enum { HWT_KPC_CLASSES = HWTALLY_KPC_FIXED | HWTALLY_KPC_CONFIGURABLE };

/* The machine-wide state. */
typedef struct hwt_kpc_state {
    uint32_t counting, thread_counting;
    uint64_t config[HWTALLY_KPC_MAX_COUNTERS];
    uint64_t periods[HWTALLY_KPC_MAX_COUNTERS];
    uint32_t actions[HWTALLY_KPC_MAX_COUNTERS];
    bool has_config, has_periods, has_actions; /* whether each could be read */
} hwt_kpc_state;

/* Each programmed counter fires the kperf action once in its period. Zeros mean no sampling. */
typedef struct hwt_kpc_overflow {
    uint64_t periods[HWTALLY_KPC_MAX_COUNTERS]; /* by configurable counter */
    uint32_t action;
} hwt_kpc_overflow;

/* The counters, while this process holds them. */
typedef struct hwt_kpc {
    hwtally_kperf calls;
    bool is_intel;
    uint32_t fixed_count, configurable_count;
    hwt_kpc_overflow overflow; /* set before hwt_kpc_program */
    hwt_kpc_state saved;       /* what hwt_kpc_restore writes back */
    hwt_kpc_state programmed;  /* as read back after starting */
    uint32_t words_in_use;     /* bit n: word n holds one of our events */
} hwt_kpc;

/* Fails unless the kernel has counters. It needs no root and no framework. */
int hwt_kpc_check_present(hwtally_error *err);
int hwt_kpc_check_privilege(const hwtally_kperf *kperf, hwtally_error *err);

/* Forces the counters and saves their state in *kpc. A failure changes nothing. */
int hwt_kpc_take(hwt_kpc *kpc, const hwtally_kperf *kperf, bool is_intel, hwtally_error *err);

/*
 * Programs one word for each configurable counter and starts counting. On HWTALLY_ERR_REFUSED, bit
 * n of *refused is set if the kernel refuses words[n].
 */
int hwt_kpc_program(hwt_kpc *kpc, const uint64_t *words, uint32_t *refused, hwtally_error *err);

/* Returns whether the kernel refuses word on configurable counter index. Clears the config. */
bool hwt_kpc_refuses(const hwt_kpc *kpc, uint32_t index, uint64_t word);

/* Gives HWTALLY_ERR_DISTURBED if another process has changed what hwt_kpc_program set. */
int hwt_kpc_check_undisturbed(const hwt_kpc *kpc, hwtally_error *err);

/*
 * Restores the saved state and clears the force flag, trying every step. Returns the first errno,
 * or 0. Async-signal-safe if in_signal is set.
 */
int hwt_kpc_restore(const hwt_kpc *kpc, bool in_signal);

/* Whether this process holds the force flag, as it still may after a failed hwt_kpc_restore. */
bool hwt_kpc_is_forced(void);

/* Fills in err for a kpc call that failed with the errno error. what completes "kpc failed to". */
int hwt_kpc_explain(int error, const char *what, hwtally_error *err);

/* Like hwt_kpc_explain, for kpc_get_cpu_counters. */
int hwt_kpc_explain_read(int error, hwtally_error *err);

/* refuses_all means that the kernel refuses every event, as one older than its chip does. */
void hwt_kpc_explain_refusal(bool refuses_all, hwtally_error *err);
#define hwt_fail_refused(refuses_all, err) \
    (hwt_kpc_explain_refusal(refuses_all, err), hwt_code(HWTALLY_ERR_REFUSED))

#endif
