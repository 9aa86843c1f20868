/* What the model's own tests share. They talk to it in raw sysctls. */
#ifndef XNU_TESTS_SUPPORT_H
#define XNU_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include <cmocka.h>

#include "xnu_model.h"

#define LENGTH(array) (sizeof(array) / sizeof *(array))

#define TEST(name) static void name(void **unused __attribute__((unused)))

/* Config words, of which the rest are zeros. */
#define WORDS(...) ((const uint64_t[8]){__VA_ARGS__})

/* Those that return int give 0 or a Darwin errno. */
int write_number(const char *name, uint32_t value);
int write_pair(const char *name, uint64_t id, uint64_t value);
int write_array(const char *name, uint64_t classes, const uint64_t *values, size_t count);
int read_array(const char *name, uint64_t classes, uint64_t values[32]);
int read_thread(uint64_t values[32]);
int kdebug(int operation, int value, void *data, size_t *size);

/* These assert that the calls succeed. */
uint32_t read_number(const char *name);
uint32_t read_count(const char *name, uint32_t classes);
void start_counting(const uint64_t words[8]);

/* What slot `slot` of the thread's totals gains while the thread does `count` of `event`. */
uint64_t gain(size_t slot, const char *event, uint64_t count);

struct xnu_state state_now(void);

/* Forks, and runs "xnu work" with the space-separated `steps`. */
pid_t start_work(const char *steps);

/* Leaves the child a zombie. */
void wait_for_death(pid_t child);

/* Returns its exit code, or 128 plus the signal. */
int reap(pid_t child);

/* Runs `body` in a forked child, which exits with its result. */
pid_t start_child(int (*body)(void));

/* Opens one of the machine's frameworks. */
void *open_framework(const char *name);

#endif
