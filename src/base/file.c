#include "base/file.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int read_to_end(int fd, size_t limit, hwt_bytes *bytes)
{
    struct stat status;
    if (fstat(fd, &status) < 0)
        return errno;
    if ((uint64_t)status.st_size > limit)
        return EFBIG;
    size_t capacity = 0;
    for (;;) {
        if (bytes->size + 1 >= capacity) {
            capacity = capacity ? 2 * capacity : (size_t)status.st_size + 4096;
            char *larger = realloc(bytes->data, capacity);
            if (!larger)
                return ENOMEM;
            bytes->data = larger;
        }
        ssize_t got = read(fd, bytes->data + bytes->size, capacity - 1 - bytes->size);
        if (got < 0 && errno != EINTR)
            return errno;
        bytes->size += got > 0 ? (size_t)got : 0;
        bytes->data[bytes->size] = '\0';
        if (bytes->size > limit)
            return EFBIG;
        if (got == 0)
            return 0;
    }
}

static int open_for_reading(const char *path)
{
    /* Opening it again would need permission, and fails for a socket. */
    if (strcmp(path, "/dev/stdin") == 0)
        return fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
    return open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
}

int hwt_read_file(const char *path, size_t limit, hwt_bytes *bytes)
{
    *bytes = (hwt_bytes){0};
    int fd = open_for_reading(path);
    if (fd < 0)
        return errno;
    int error = read_to_end(fd, limit, bytes);
    close(fd);
    if (error) {
        free(bytes->data);
        *bytes = (hwt_bytes){0};
    }
    return error;
}

static uint32_t unit_at(const unsigned char *units, size_t index, int big_endian)
{
    const unsigned char *unit = units + 2 * index;
    return (uint32_t)unit[big_endian ? 0 : 1] << 8 | unit[big_endian ? 1 : 0];
}

size_t hwt_utf16_to_utf8(char *out, const unsigned char *units, size_t count, int big_endian)
{
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t code_point = unit_at(units, i, big_endian);
        uint32_t next = i + 1 < count ? unit_at(units, i + 1, big_endian) : 0;
        if ((code_point & 0xfc00) == 0xd800 && (next & 0xfc00) == 0xdc00) {
            code_point = 0x10000 + ((code_point & 0x3ff) << 10 | (next & 0x3ff));
            i++;
        } else if ((code_point & 0xf800) == 0xd800) {
            code_point = 0xfffd;
        }
        length += hwt_utf8_encode(out + length, code_point);
    }
    return length;
}

static int decode_utf16(hwt_bytes *bytes, int big_endian)
{
    if (bytes->size % 2)
        return EILSEQ;
    char *text = malloc(bytes->size / 2 * 3 + 1);
    if (!text)
        return ENOMEM;
    bytes->size =
        hwt_utf16_to_utf8(text, (const unsigned char *)bytes->data, bytes->size / 2, big_endian);
    text[bytes->size] = '\0';
    free(bytes->data);
    bytes->data = text;
    return 0;
}

int hwt_decode_text(hwt_bytes *bytes)
{
    if (bytes->size >= 2) {
        /* With no mark, the zero byte of a first ASCII character shows the byte order. */
        bool little = memcmp(bytes->data, "\xff\xfe", 2) == 0 || bytes->data[1] == 0;
        bool big = memcmp(bytes->data, "\xfe\xff", 2) == 0 || bytes->data[0] == 0;
        int error = little || big ? decode_utf16(bytes, big) : 0;
        if (error)
            return error;
    }
    if (strncmp(bytes->data, "\xef\xbb\xbf", 3) == 0) {
        bytes->size -= 3;
        memmove(bytes->data, bytes->data + 3, bytes->size + 1);
    }
    return memchr(bytes->data, '\0', bytes->size) ? EILSEQ : 0;
}
