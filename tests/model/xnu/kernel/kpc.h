/* The counters: who controls them, how they are programmed, and per-thread totals. */
#ifndef XNU_KPC_H
#define XNU_KPC_H

#include "scheduler.h"

enum { KPC_FIXED = 1, KPC_CONFIGURABLE = 2, KPC_POWER = 4, KPC_RAWPMU = 8 };

enum { X86_INTERRUPT = 1 << 20, X86_ENABLE = 1 << 22 };

/* Functions that return int give 0 or a Darwin errno. Arrays are packed as in the sysctls. */

bool kpc_forced(void);
int kpc_force(struct thread *caller, bool on);

unsigned kpc_counter_count(uint32_t classes);
unsigned kpc_config_count(uint32_t classes);

uint32_t kpc_counting(void);
void kpc_set_counting(uint32_t classes);
uint32_t kpc_thread_counting(void);
void kpc_set_thread_counting(struct thread *caller, uint32_t classes);

int kpc_get_config(uint32_t classes, uint64_t *words);
int kpc_set_config(struct thread *caller, uint32_t classes, const uint64_t *words);
void kpc_get_period(uint32_t classes, uint64_t *periods);
int kpc_set_period(uint32_t classes, const uint64_t *periods);
void kpc_get_actionid(uint32_t classes, uint32_t *ids);
void kpc_set_actionid(uint32_t classes, const uint32_t *ids);

/* Returns how many values it wrote. */
unsigned kpc_read_cpu(const struct cpu *cpu, uint32_t classes, uint64_t *values);

/* Charges `thread`, or nobody if it is NULL, with what `cpu` has counted since its snapshot. */
void kpc_update_thread(struct cpu *cpu, struct thread *thread);

/* `values` has room for MAX_VALUES. `thread` must be running. */
int kpc_read_thread(struct thread *thread, uint64_t *values, unsigned *count);

/* The selector that config word `word` is now counting in `mode`, or NONE. */
int kpc_selected(unsigned word, enum mode mode);

#endif
