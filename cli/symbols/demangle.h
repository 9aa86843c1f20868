/* C++ and Rust names as their source has them. The C++ runtime and c++filt do the work. */
#ifndef CLI_SYMBOLS_DEMANGLE_H
#define CLI_SYMBOLS_DEMANGLE_H

#include "process/tool.h"
#include "profile/intern.h"
#include "results/results.h"

/* A zeroed one is ready. It starts c++filt for the first name of Rust's that it meets. */
typedef struct demangler {
    tool filter;
    bool has_left_rust; /* some name of Rust's is still mangled, wholly or in part */
    hwt_arena arena;
    interner mangled;
    const char **plain; /* by the number of the mangled name */
} demangler;

/* Gives the name itself if it cannot be demangled. Any other lasts until demangler_finish. */
const char *demangle(demangler *d, const char *name);

/* Frees it, and warns if names stayed mangled for want of a tool. */
void demangler_finish(demangler *d, hwt_arena *arena, hwt_strings *warnings);

/* Each system's symbols.c has these. The library is the one with __cxa_demangle, or NULL. */
void *load_cxx_runtime(void);
tool start_rust_filter(void);
extern const char rust_filter_warning[];

#endif
