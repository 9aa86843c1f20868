/* Public structs that begin with their own size, so that they can grow between releases. */
#ifndef HWT_BASE_SIZED_H
#define HWT_BASE_SIZED_H

#include <hwtally/error.h>

/*
 * Copies the caller's struct, given, which may be NULL, into the library's, own. Members that given
 * lacks become zero. Members that own lacks must be zero in given, or else a request would be
 * ignored silently.
 */
int hwt_sized_import(void *own, size_t own_size, const void *given, const char *type_name,
                     hwtally_error *err);

/* Copies own into the caller's struct, given, up to the size that given declares. */
int hwt_sized_export(void *given, const void *own, size_t own_size, const char *type_name,
                     hwtally_error *err);

#endif
