/* Apple's event databases, as catalogues. This works on any system. */
#ifndef HWT_APPLE_DATABASE_H
#define HWT_APPLE_DATABASE_H

#include "base/file.h"
#include "events/catalog.h"

/* A file that cannot be read leaves its errno in err->system_error. */
int hwt_database_read(const char *path, bool as_invoker, hwtally_catalog **catalog,
                      hwtally_error *err);

/* Takes ownership of bytes.data, even on failure. origin names the bytes in errors. */
int hwt_database_parse(hwt_bytes bytes, const char *origin, hwtally_catalog **catalog,
                       hwtally_error *err);

bool hwt_database_is_intel(const hwtally_catalog *catalog);

#endif
