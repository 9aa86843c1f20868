/* Reading whole files. */
#ifndef HWT_BASE_FILE_H
#define HWT_BASE_FILE_H

#include <stddef.h>

/* A malloc'ed buffer with a NUL after its last byte. */
typedef struct hwt_bytes {
    char *data;
    size_t size;
} hwt_bytes;

/* Returns 0 or an errno; EFBIG means more than limit bytes. Pipes work too. */
int hwt_read_file(const char *path, size_t limit, hwt_bytes *bytes);

/* Turns UTF-8 or UTF-16 into UTF-8 with no byte order mark. Returns 0, ENOMEM, or
 * EILSEQ if the bytes are not text. The caller frees the buffer either way. */
int hwt_decode_text(hwt_bytes *bytes);

/* Converts UTF-16; out needs three bytes for each unit. Returns the number of bytes written. */
size_t hwt_utf16_to_utf8(char *out, const unsigned char *units, size_t count, int big_endian);

#endif
