#include "base/number.h"
#include "support/fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

char *copy_input(const uint8_t *data, size_t size)
{
    char *copy = calloc(size + 1, 1);
    CHECK(copy);
    return size ? memcpy(copy, data, size) : copy;
}

uint64_t next_number(const char **text)
{
    uint64_t value = 0;
    *text += strcspn(*text, "0123456789");
    const char *end = hwt_parse_u64(*text, 0, &value);
    *text = end ? end : *text + strspn(*text, "0123456789abcdefx");
    return end || !**text ? value : UINT64_MAX;
}

const char *memory_file_fill(memory_file *file, const void *bytes, size_t size)
{
    if (!*file->path) {
        file->fd = memfd_create("fuzz", 0);
        hwt_format(file->path, sizeof file->path, "/dev/fd/%d", file->fd);
    }
    CHECK(pwrite(file->fd, bytes, size, 0) == (ssize_t)size);
    CHECK(ftruncate(file->fd, (off_t)size) == 0 && lseek(file->fd, 0, SEEK_SET) == 0);
    return file->path;
}

size_t random_below(uint64_t *state, size_t limit)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return limit ? (size_t)(*state >> 33) % limit : 0;
}

size_t next_words(const char *line, uint64_t *words, size_t capacity)
{
    size_t count = 1;
    while (count < capacity && *(line += strcspn(line, "0123456789\""))) {
        if (*line != '"') {
            words[count++] = next_number(&line);
            continue;
        }
        size_t length = strcspn(++line, "\"");
        if (length / 8 >= capacity - count)
            break;
        memcpy(words + count, line, length);
        count += length / 8 + 1;
        line += length + (line[length] == '"');
    }
    return count;
}
