/*
 * The sequences of kpc calls that take the counters, program them and put them back. They suit both
 * the kernels up to macOS 15 and those from 26.4, which apply a config only when counting starts.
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

/* Every so many events, each programmed counter fires a kperf action. A zeroed one is none. */
typedef struct hwt_kpc_overflow {
    uint64_t period;
    uint32_t action;
} hwt_kpc_overflow;

/* The counters, while this process holds them. */
typedef struct hwt_kpc {
    hwtally_kperf calls;
    bool is_intel;
    uint32_t fixed_count, configurable_count;
    hwt_kpc_overflow overflow; /* set it before programming */
    hwt_kpc_state found;       /* to be put back */
    hwt_kpc_state programmed;  /* as read back after starting */
    uint32_t words_in_use;     /* bit n: word n holds one of our events */
} hwt_kpc;

/* Whether the kernel has counters at all; this needs no root and no framework. */
int hwt_kpc_check_present(hwtally_error *err);
int hwt_kpc_check_privilege(const hwtally_kperf *kperf, hwtally_error *err);

/* Forces the counters from the power manager and saves the state. A failure changes nothing. */
int hwt_kpc_take(hwt_kpc *kpc, const hwtally_kperf *kperf, bool is_intel, hwtally_error *err);

/* Programs one word for each configurable counter and starts counting. With HWTALLY_ERR_REFUSED,
 * bit n of *refused marks word n as one that the kernel will not have. */
int hwt_kpc_program(hwt_kpc *kpc, const uint64_t *words, uint32_t *refused, hwtally_error *err);

/* Whether the kernel refuses this word on that configurable counter. It leaves no word set. */
bool hwt_kpc_refuses(const hwt_kpc *kpc, uint32_t index, uint64_t word);

/* Looks for signs that another process has changed the state since it was programmed. */
int hwt_kpc_check_undisturbed(const hwt_kpc *kpc, hwtally_error *err);

/* Puts everything back, trying every step, and returns the first errno or 0. Async-signal-safe if
 * in_signal is set. */
int hwt_kpc_give_back(const hwt_kpc *kpc, bool in_signal);

/* Whether this process holds the force flag, which a failed give-back may leave it with. */
bool hwt_kpc_is_forced(void);

/* The error for a kpc call that failed with this errno while trying to do what. */
int hwt_kpc_explain(int error, const char *what, hwtally_error *err);

/* The same for kpc_get_cpu_counters. */
int hwt_kpc_explain_read(int error, hwtally_error *err);

/* lacks_list says that the kernel refuses every event, as one older than its chip does. */
void hwt_kpc_explain_refusal(bool lacks_list, hwtally_error *err);
#define hwt_fail_refused(lacks_list, err) \
    (hwt_kpc_explain_refusal(lacks_list, err), hwt_code(HWTALLY_ERR_REFUSED))

#endif
