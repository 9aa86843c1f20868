/* C++ names as they are written in source. */
#ifndef CLI_SYMBOLS_DEMANGLE_H
#define CLI_SYMBOLS_DEMANGLE_H

/* Gives a string to free, or NULL if the name is not mangled or there is no demangler. */
char *demangle(const char *name);

/* Each system's symbols.c opens the library that has __cxa_demangle, or gives NULL. */
void *load_cxx_runtime(void);

#endif
