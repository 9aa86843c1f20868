/*
 * Telling a process from its forked children with one load. Each process that asks gets a mark that
 * none of its ancestors had, in a word that reads 0 in a new child.
 */
#ifndef HWT_OS_PROCESS_MARK_H
#define HWT_OS_PROCESS_MARK_H

#include <stdatomic.h>
#include <stdint.h>

/* Marks leave this many low bits clear, so a thread's number can be added to one. */
#define HWT_MARK_SHIFT 44

/* Marks the process if need be, and returns the word; NULL if memory ran out. */
const _Atomic uint64_t *hwt_process_mark(void);

/* The mark, or 0 if this process has not asked for one. Async-signal-safe. */
uint64_t hwt_process_mark_peek(void);

#endif
