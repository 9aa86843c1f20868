#include "support/source.h"

#include "base/file.h"
#include "base/text.h"
#include "support/invoker.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_SOURCE_SIZE = 16 << 20, LONGEST_LINE = 1000, REMEMBERED_FILES = 16 };

/* The path comes from a file that may be anyone's, so a pipe or a device is never opened. */
source_text read_source_text(const char *path, hwt_arena *arena)
{
    hwt_bytes source = {0};
    struct stat status;
    invoker_become();
    bool is_read = stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
                   hwt_read_file(path, MAX_SOURCE_SIZE, &source) == 0 &&
                   hwt_decode_text(&source) == 0;
    invoker_leave();
    source_text text = {0};
    for (char *at = is_read ? hwt_arena_copy(arena, source.data) : NULL; at && *at;) {
        if (!(text.lines = hwt_arena_grow(arena, text.lines, text.count, sizeof *text.lines)))
            break;
        char *line = text.lines[text.count++] = at;
        size_t length = strcspn(line, "\r\n");
        /* As for compilers, a lone CR ends a line too. */
        at += length + (strncmp(line + length, "\r\n", 2) == 0 ? 2 : line[length] != '\0');
        line[length] = '\0';
    }
    free(source.data);
    return text.lines ? text : (source_text){0};
}

/* FNV-1a. It is saved in profiles, so it must never change. */
uint32_t hash_line(const char *text)
{
    uint32_t hash = 2166136261U;
    for (; *text; text++)
        hash = (unsigned char)*text > ' ' ? (hash ^ (unsigned char)*text) * 16777619U : hash;
    return hash > EDITED_SOURCE ? hash : EDITED_SOURCE + 1;
}

/* Lines are asked for one by one, and most are in a few files. */
static source_text read_remembered(const char *path)
{
    static struct remembered {
        const char *path;
        double changed;
        source_text text;
        hwt_arena arena;
    } files[REMEMBERED_FILES];
    struct remembered *file = &files[hwt_hash_text(0, path) % REMEMBERED_FILES];
    double changed = time_of_change(path);
    if (!hwt_same_text(file->path, path) || file->changed != changed) {
        hwt_arena_free(&file->arena);
        file->path = hwt_arena_copy(&file->arena, path);
        file->changed = changed;
        file->text = read_source_text(path, &file->arena);
    }
    return file->text;
}

const char *read_source_line(const char *path, uint32_t line, uint32_t hash, hwt_arena *arena)
{
    source_text source = path && line ? read_remembered(path) : (source_text){0};
    const char *at = line && line <= source.count ? source.lines[line - 1] : "";
    at += strspn(at, " \t");
    char cut[LONGEST_LINE + 1];
    hwt_copy(cut, sizeof cut, at);
    char *text = *cut && line_has_hash(at, hash) ? hwt_arena_copy(arena, cut) : NULL;
    for (char *tab = text; tab && (tab = strchr(tab, '\t'));)
        *tab = ' ';
    return text;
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
