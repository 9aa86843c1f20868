/* Event databases for tests: a small fixture, and libplist as an independent reader and writer. */
#ifndef TESTS_APPLE_DATABASES_H
#define TESTS_APPLE_DATABASES_H

#include "mac.h"

#include <plist/plist.h>

typedef struct bytes {
    char *data; /* from malloc */
    size_t size;
} bytes;

/* The fixture as XML, with the first `old` replaced by `new`. Both may be "". */
bytes fixture_with(const char *old, const char *new);

/* These free what they are given. */
bytes to_binary(bytes xml);
const char *saved(bytes contents); /* the path, on the model machine */

bytes contents_of(const char *path);

int try_catalog(hwtally_catalog **catalog, const char *path);

/* The catalogue holds just what libplist finds in the file. */
void assert_same_as_libplist(const char *path);

/* The file is refused, with its path and a cause that holds the text. */
#define assert_refused(path, text) check_refused(path, text, __FILE__, __LINE__)
void check_refused(const char *path, const char *text, const char *file, int line);

#endif
