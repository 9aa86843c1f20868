#include "sample/linux/running.h"

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"
#include "os/linux.h"
#include "os/posix.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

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

/* The file says "running", or ends with the stack pointer and the instruction. Returns an errno. */
static int read_blocked_registers(thread_info thread, stack_copy *copy)
{
    char path[96], text[256];
    hwt_format(path, sizeof path, "/proc/%" PRIu64 "/task/%" PRIu64 "/syscall", thread.pid,
               thread.id);
    int result = hwt_os_read_text(path, text, sizeof text);
    if (result < 0)
        return -result;
    for (const char *at = text; (at = strstr(at, " 0x"));) {
        copy->stack_pointer = copy->instruction;
        at += strlen(" 0x");
        hwt_parse_u64(at, 16, &copy->instruction);
    }
    return copy->stack_pointer ? 0 : EBUSY;
}

void running_read_thread(record_reader *r, pid_t pid, pid_t id)
{
    char path[64], status[512];
    hwt_format(path, sizeof path, "/proc/%d/task/%d/stat", (int)pid, (int)id);
    char *name = hwt_os_read_text(path, status, sizeof status) < 0 ? NULL : strchr(status, '(');
    char *end = name ? strrchr(name, ')') : NULL;
    if (!end)
        return;
    *end = '\0';
    thread_info thread = {(uint64_t)pid, (uint64_t)id,
                          records_name_thread(r, (uint64_t)id, name + 1)};
    if (r->waits.sink && end[1] && !strchr("RZX", end[2]))
        waits_begin(&r->waits, thread, hwt_os_now(), false);
}

static int look_at(record_reader *r, thread_info thread)
{
    unsigned char bytes[LARGEST_STACK_COPY];
    stack_copy copy = {.bytes = bytes};
    uint64_t begun_ns = hwt_os_now();
    int error = read_blocked_registers(thread, &copy);
    if (error)
        return error;
    char path[64];
    hwt_format(path, sizeof path, "/proc/%" PRIu64 "/mem", thread.id);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size =
        fd < 0 ? 0 : pread(fd, bytes, sizeof bytes, (off_t)(copy.stack_pointer & INT64_MAX));
    if (fd >= 0)
        close(fd);
    copy.size = size > 0 ? (size_t)size : 0;
    records_queue_look(r, thread, begun_ns, &copy);
    return 0;
}

bool running_look_at_waits(record_reader *r)
{
    bool is_allowed = true;
    uint64_t now = hwt_os_now();
    for (size_t i = 0; i < r->waits.count; i++) {
        waiting_thread *t = &r->waits.threads[i];
        if (!waits_want_look(&r->waits, t, now))
            continue;
        int error = look_at(r, t->thread);
        t->is_unreadable = error == EACCES || error == EPERM;
        is_allowed &= !t->is_unreadable;
    }
    return is_allowed;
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
