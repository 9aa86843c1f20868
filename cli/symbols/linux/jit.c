#include "symbols/linux/jit.h"

#include "base/number.h"
#include "base/text.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_MAP_LINE = 4096 };

/* /tmp is everyone's, so the file is never a link, a pipe or a device. */
static FILE *open_map(uint64_t pid)
{
    char path[64];
    struct stat status;
    hwt_format(path, sizeof path, "/tmp/perf-%" PRIu64 ".map", pid);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    FILE *map =
        fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode) ? fdopen(fd, "r") : NULL;
    if (!map && fd >= 0)
        close(fd);
    return map;
}

/* The rest of a line that does not fit is dropped. */
static bool read_line(FILE *map, char *line, size_t size)
{
    size_t length = 0;
    int c;
    while ((c = getc_unlocked(map)) != EOF && c != '\n')
        if (length + 1 < size)
            line[length++] = (char)c;
    line[length] = '\0';
    return c != EOF || length > 0;
}

static const char *hexadecimal(const char *at, uint64_t *number)
{
    const char *digits = at ? hwt_skip_prefix_fold(at, "0x") : NULL;
    at = at ? hwt_parse_u64(digits ? digits : at, 16, number) : NULL;
    return at && (*at == ' ' || *at == '\t') ? at + strspn(at, " \t") : NULL;
}

static size_t first_from(const code_place *places, size_t count, uint64_t address)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (places[middle].offset < address)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* Code may be replaced, and then the last line about an address is taken. */
void name_jit_places(const module *m, code_place *places, size_t count, profile_builder *b)
{
    FILE *map = open_map(m->identity);
    char line[MAX_MAP_LINE + 1];
    while (map && read_line(map, line, sizeof line)) {
        uint64_t start = 0, size = 0;
        line[strcspn(line, "\r")] = '\0';
        const char *name = hexadecimal(hexadecimal(line, &start), &size);
        frame_info frame = {.module = m->path, .function = name};
        for (size_t i = first_from(places, count, start);
             name && *name && i < count && places[i].offset - start < size; i++) {
            frame.offset = places[i].offset;
            places[i].named = single_frame(b, frame);
        }
    }
    if (map)
        fclose(map);
}
