/* What every fuzz target has. A broken property aborts, which both drivers take for a finding. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A target may have a mutator of its own, which may call the driver's. Both return the new size. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

#define CHECK(condition) ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, #condition))
_Noreturn void check_failed(const char *file, int line, const char *condition);

/* Valid UTF-8, with no control character but those allowed. */
bool is_printable(const char *text, const char *allowed_controls);

/* Both may be NULL. */
bool is_same_text(const char *a, const char *b);

/* A failure has its code, and a cause and a remedy that are each one printable line. Give each
 * call a zeroed record. Returns whether the call succeeded. */
bool succeeded(int code, const hwtally_error *err);

/* A malloc'ed copy with a NUL after it. */
char *copy_input(const uint8_t *data, size_t size);

/* Returns the next number in the text, decimal or hexadecimal, and moves past it; 0 at the end. */
uint64_t next_number(const char **text);

/* Fills words, from the second on, with the line's numbers and quoted texts. Returns the count. */
size_t next_words(const char *line, uint64_t *words, size_t capacity);

/* A file in memory. A zeroed one is made when it is first filled. */
typedef struct memory_file {
    int fd;
    char path[32];
} memory_file;

const char *memory_file_fill(memory_file *file, const void *bytes, size_t size);

/* A number below the limit, from a sequence that the state decides. */
size_t random_below(uint64_t *state, size_t limit);

#endif
