#include "failing_alloc.h"

#include <errno.h>
#include <stdatomic.h>
#include <stddef.h>

static _Thread_local unsigned long calls, first_failure, last_failure;
static atomic_long live;

void failing_alloc_arm(unsigned nth)
{
    first_failure = last_failure = calls + nth;
}

void failing_alloc_arm_from(unsigned nth)
{
    first_failure = calls + nth;
    last_failure = (unsigned long)-1;
}

bool failing_alloc_disarm(void)
{
    bool failed = first_failure != 0 && calls >= first_failure;
    first_failure = last_failure = 0;
    return failed;
}

unsigned long failing_alloc_calls(void)
{
    return calls;
}

long failing_alloc_live(void)
{
    return atomic_load(&live);
}

static bool must_fail(void)
{
    calls++;
    if (calls < first_failure || calls > last_failure)
        return false;
    errno = ENOMEM;
    return true;
}

static void *counted(void *block)
{
    if (block)
        atomic_fetch_add(&live, 1);
    return block;
}

/* The linker dictates these names. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#define WRAP(type, name, parameters) \
    type __real_##name parameters;   \
    type __wrap_##name parameters;   \
    type __wrap_##name parameters

WRAP(void *, malloc, (size_t size))
{
    return must_fail() ? NULL : counted(__real_malloc(size));
}

WRAP(void *, calloc, (size_t count, size_t size))
{
    return must_fail() ? NULL : counted(__real_calloc(count, size));
}

WRAP(void *, realloc, (void *block, size_t size))
{
    if (must_fail())
        return NULL;
    return block ? __real_realloc(block, size) : counted(__real_realloc(NULL, size));
}

WRAP(void *, aligned_alloc, (size_t alignment, size_t size))
{
    return must_fail() ? NULL : counted(__real_aligned_alloc(alignment, size));
}

WRAP(int, posix_memalign, (void **block, size_t alignment, size_t size))
{
    int error = must_fail() ? ENOMEM : __real_posix_memalign(block, alignment, size);
    if (!error)
        counted(*block);
    return error;
}

WRAP(char *, strdup, (const char *text))
{
    return must_fail() ? NULL : counted(__real_strdup(text));
}

WRAP(char *, strndup, (const char *text, size_t length))
{
    return must_fail() ? NULL : counted(__real_strndup(text, length));
}

WRAP(void, free, (void *block))
{
    if (block)
        atomic_fetch_sub(&live, 1);
    __real_free(block);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
