#include "support/source.h"

#include "base/file.h"
#include "support/invoker.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_SOURCE_SIZE = 16 << 20, LONGEST_LINE = 1000 };

/* The path comes from a file that may be anyone's, so a pipe or a device is never opened. */
static char *read_source(const char *path)
{
    hwt_bytes source = {0};
    struct stat status;
    invoker_become();
    bool is_read = stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
                   hwt_read_file(path, MAX_SOURCE_SIZE, &source) == 0 &&
                   hwt_decode_text(&source) == 0;
    invoker_leave();
    if (!is_read)
        free(source.data);
    return is_read ? source.data : NULL;
}

static const char *next_line(const char *at)
{
    return (at = strchr(at, '\n')) ? at + 1 : NULL;
}

/* FNV-1a, leaving out white space. It is saved in profiles, so it must never change. */
static uint32_t hash_line(const char *at)
{
    uint32_t hash = 2166136261U;
    for (; *at && *at != '\n'; at++)
        hash = (unsigned char)*at > ' ' ? (hash ^ (unsigned char)*at) * 16777619U : hash;
    return hash > EDITED_SOURCE ? hash : EDITED_SOURCE + 1;
}

const char *read_source_line(const char *path, uint32_t line, uint32_t hash, hwt_arena *arena)
{
    char *source = path && line ? read_source(path) : NULL;
    const char *at = source;
    for (; at && line > 1; line--)
        at = next_line(at);
    at = at && (!hash || hash == hash_line(at)) ? at + strspn(at, " \t") : "";
    size_t length = strcspn(at, "\r\n");
    char *text = length
                     ? hwt_arena_copy_part(arena, at, length < LONGEST_LINE ? length : LONGEST_LINE)
                     : NULL;
    for (char *tab = text; tab && (tab = strchr(tab, '\t'));)
        *tab = ' ';
    free(source);
    return text;
}

source_hashes hash_source_lines(const char *path, hwt_arena *arena)
{
    char *source = read_source(path);
    source_hashes all = {0};
    for (const char *at = source; at; at = next_line(at)) {
        all.of_line = hwt_arena_grow(arena, all.of_line, all.count, sizeof *all.of_line);
        if (!all.of_line)
            break;
        all.of_line[all.count++] = hash_line(at);
    }
    free(source);
    return all.of_line ? all : (source_hashes){0};
}

double time_of_change(const char *path)
{
    struct stat status;
    invoker_become();
    bool is_known = stat(path, &status) == 0;
    invoker_leave();
#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif
    return is_known ? (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec / 1e9 : 0;
}
