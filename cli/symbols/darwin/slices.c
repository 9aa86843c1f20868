#include "symbols/darwin/slices.h"

#include <unistd.h>

enum { MOST_SLICES = 16, ENTRY_SIZE = 20, WIDE_ENTRY_SIZE = 32 };

static uint64_t big_endian(int fd, uint64_t offset, size_t size)
{
    unsigned char bytes[8];
    uint64_t number = 0;
    for (size_t i = pread(fd, bytes, size, (off_t)offset) == (ssize_t)size ? 0 : size; i < size;
         i++)
        number = number << 8 | bytes[i];
    return number;
}

/* A universal file starts with a count, and then each part's CPU, subtype, offset, size and
 * alignment. In the wide form, the offset and size have 64 bits. */
bool read_slice(int fd, size_t index, slice *part)
{
    enum { ARM64 = 0x0100000c, ARM64E = 2, X86_64H = 8 };
    uint64_t magic = big_endian(fd, 0, 4);
    bool is_wide = magic == 0xcafebabf;
    *part = (slice){0, UINT64_MAX, NULL};
    if (!is_wide && magic != 0xcafebabe)
        return index == 0;
    if (index >= MOST_SLICES || index >= big_endian(fd, 4, 4))
        return false;
    size_t width = is_wide ? 8 : 4, entry = 8 + index * (is_wide ? WIDE_ENTRY_SIZE : ENTRY_SIZE);
    uint64_t subtype = big_endian(fd, entry + 7, 1), start = big_endian(fd, entry + 8, width);
    *part = (slice){start, start + big_endian(fd, entry + 8 + width, width),
                    big_endian(fd, entry, 4) == ARM64 ? (subtype == ARM64E ? "arm64e" : "arm64")
                    : subtype == X86_64H              ? "x86_64h"
                                                      : "x86_64"};
    return true;
}

slice find_slice(int fd, uint64_t offset)
{
    slice part;
    for (size_t i = 0; read_slice(fd, i, &part); i++)
        if (offset >= part.start && offset < part.end)
            return part;
    return (slice){0, UINT64_MAX, NULL};
}
