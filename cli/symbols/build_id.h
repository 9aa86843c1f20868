/* Telling one build of a file of code from another. */
#ifndef CLI_SYMBOLS_BUILD_ID_H
#define CLI_SYMBOLS_BUILD_ID_H

#include <stdbool.h>
#include <stddef.h>

/* In hexadecimal, and cut short if need be. Profiles save it, so its form must never change. */
typedef struct build_text {
    char text[129];
} build_text;

/* The linker's id, or failing that "content:" and a hash. Empty if the file cannot be read. */
build_text identify_build(int fd);

/* Each system has its own, for ELF's build id or Mach-O's UUID. It calls append_id. */
void read_linker_id(int fd, build_text *id);
void append_id(build_text *id, const unsigned char *bytes, size_t size);

/* Opens a plain file as the invoker. Opening a device can have effects, so any other gives -1. */
int open_code_file(const char *path);

#endif
