/* Public structs that begin with their own size, so that they can grow between releases. */
#ifndef HWT_BASE_SIZED_H
#define HWT_BASE_SIZED_H

#include <hwtally/error.h>

/* Takes the caller's struct, which may be NULL. Members that it lacks become zero; members that we
 * lack must be zero, or a request would be dropped unseen. */
int hwt_sized_import(void *ours, size_t our_size, const void *theirs, const char *type_name,
                     hwtally_error *err);

/* Fills as much of the caller's struct as it has. */
int hwt_sized_export(void *theirs, const void *ours, size_t our_size, const char *type_name,
                     hwtally_error *err);

#endif
