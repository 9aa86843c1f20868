/* Rust's names as rustc prints them, in both of its manglings. Binutils' c++filt does the work. */
#ifndef CLI_SYMBOLS_LINUX_RUST_NAMES_H
#define CLI_SYMBOLS_LINUX_RUST_NAMES_H

#include "process/tool.h"
#include "profile/intern.h"

/* A zeroed one is ready. It starts c++filt for the first name of Rust's that it meets. */
typedef struct rust_names {
    tool filter;
    bool has_failed;
    hwt_arena arena;
    interner mangled;
    const char **plain; /* by the number of the mangled name */
} rust_names;

/* Lasts until rust_names_free. NULL if the name is not Rust's, or c++filt does not know it. */
const char *rust_demangle(rust_names *names, const char *name);

void rust_names_free(rust_names *names);

#endif
