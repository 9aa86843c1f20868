#include "sample/linux/running.h"

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"
#include "os/linux.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>

enum { MAX_COMMAND_SIZE = 64 << 10 };

/* Takes a number and the character after it. Gives NULL from the first mistake on. */
static const char *field(const char *at, unsigned base, uint64_t *number)
{
    at = at ? hwt_parse_u64(at, base, number) : NULL;
    return at && *at ? at + 1 : at;
}

/* START-END rwxp OFFSET MAJOR:MINOR INODE PATH */
static bool parse_mapping(const char *line, code_mapping *code)
{
    uint64_t end = 0, major_number = 0, minor_number = 0;
    const char *at = field(field(line, 16, &code->start), 16, &end);
    if (!at || strlen(at) < 5 || at[2] != 'x')
        return false;
    at = field(field(field(at + 5, 16, &code->offset), 16, &major_number), 16, &minor_number);
    at = field(at, 10, &code->inode);
    code->size = end - code->start;
    code->device = makedev((unsigned)major_number, (unsigned)minor_number);
    code->path = at ? at + strspn(at, " ") : NULL;
    return at != NULL;
}

typedef struct maps_reader {
    symboliser *symbols;
    space *process;
} maps_reader;

/* A thread that has ended shows no mappings, even the main one. Then the next is tried. */
static bool read_maps_of_thread(const char *thread, void *context)
{
    const maps_reader *r = context;
    char path[96], *line = NULL;
    size_t room = 0;
    hwt_format(path, sizeof path, "/proc/%" PRIu64 "/task/%s/maps", r->process->pid, thread);
    FILE *maps = fopen(path, "re");
    bool is_empty = true;
    while (maps && getline(&line, &room, maps) > 0) {
        code_mapping code = {0};
        line[strcspn(line, "\n")] = '\0';
        if (parse_mapping(line, &code))
            images_note_mapping(r->symbols, r->process, &code);
        is_empty = false;
    }
    free(line);
    if (maps)
        fclose(maps);
    return is_empty;
}

void running_read_mappings(symboliser *symbols, space *s)
{
    char folder[64];
    hwt_format(folder, sizeof folder, "/proc/%" PRIu64 "/task", s->pid);
    hwt_os_list_directory(folder, read_maps_of_thread, &(maps_reader){symbols, s});
}

void running_read_name(record_reader *r, pid_t pid, pid_t thread)
{
    char path[64], name[64];
    hwt_format(path, sizeof path, "/proc/%d/task/%d/comm", (int)pid, (int)thread);
    if (hwt_os_read_text(path, name, sizeof name) >= 0)
        records_name_thread(r, (uint64_t)thread, name);
}

/* Each word ends with a 0, unless the process has written over them. */
hwt_strings running_read_command(uint64_t pid, hwt_arena *arena)
{
    char path[64];
    hwt_bytes words = {0};
    hwt_strings command = {0};
    hwt_format(path, sizeof path, "/proc/%" PRIu64 "/cmdline", pid);
    if (hwt_read_file(path, MAX_COMMAND_SIZE, &words) == 0)
        for (size_t at = 0; at < words.size; at += strlen(words.data + at) + 1)
            hwt_strings_add(arena, &command, words.data + at);
    free(words.data);
    return command;
}
