/*
 * Makes allocations fail on demand, and counts those that are outstanding.
 *
 *     for (unsigned nth = 1;; nth++) {
 *         long blocks = failing_alloc_live();
 *         failing_alloc_arm(nth);
 *         ... do the work, expecting success or HWTALLY_ERR_NO_MEMORY, and undo it ...
 *         bool failed = failing_alloc_disarm();
 *         assert_int_equal(failing_alloc_live(), blocks);
 *         if (!failed)
 *             break;
 *     }
 *
 * Link the target failing_alloc. The linker's --wrap then redirects malloc, calloc, realloc,
 * aligned_alloc, posix_memalign, strdup, strndup and free in everything that is linked statically;
 * shared libraries, libc included, are not affected. Apple's linker has no such option.
 */
#ifndef TESTS_SUPPORT_FAILING_ALLOC_H
#define TESTS_SUPPORT_FAILING_ALLOC_H

#include <stdbool.h>

/* The calling thread's nth allocation from now (1 is the next) fails with ENOMEM. */
void failing_alloc_arm(unsigned nth);

/* The same, and every one after it fails too. */
void failing_alloc_arm_from(unsigned nth);

/* Ends the failures, and says whether there was one since the thread was armed. */
bool failing_alloc_disarm(void);

/* Allocations that the calling thread has asked for, ever. */
unsigned long failing_alloc_calls(void);

/* Blocks allocated less blocks freed, by all threads. Freeing a block that a shared library
 * allocated lowers it too. */
long failing_alloc_live(void);

#endif
