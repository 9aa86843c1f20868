/*
 * The version, and how functions are exported. A program built with these headers keeps working,
 * with no rebuild, on every later library.
 */
#ifndef HWTALLY_VERSION_H
#define HWTALLY_VERSION_H

#define HWTALLY_VERSION "1.1.0"
#define HWTALLY_VERSION_NUMBER 10100 /* major * 10000 + minor * 100 + patch */

#ifdef __cplusplus
#define HWTALLY_API extern "C" __attribute__((visibility("default")))
#else
#define HWTALLY_API extern __attribute__((visibility("default")))
#endif

/* The version of the library in use; HWTALLY_VERSION is that of the headers. */
HWTALLY_API const char *hwtally_version(void);

#endif
