#include "symbols/linux/jit.h"

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"
#include "os/file_time.h"
#include "support/invoker.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_MAP_LINE = 4096, CLOCK_SLACK_SECONDS = 2 };

typedef struct jit_process {
    uint64_t pid;        /* as the process knows itself */
    uint64_t started_ns; /* since 1970 */
    int folder_fd;       /* its /tmp, if that is not ours; or -1 */
} jit_process;

/* The line NSpid has the process's id in each namespace, and the innermost last. */
static uint64_t innermost_pid(uint64_t pid)
{
    char path[64];
    hwt_bytes status;
    hwt_format(path, sizeof path, "/proc/%" PRIu64 "/status", pid);
    if (hwt_read_file(path, 1 << 20, &status) != 0)
        return pid;
    const char *at = strstr(status.data, "\nNSpid:");
    for (at = at ? strchr(at, ':') + 1 : NULL; at && *at == '\t';)
        at = hwt_parse_u64(at + 1, 10, &pid);
    free(status.data);
    return pid;
}

static int open_other_folder(uint64_t pid)
{
    char path[64];
    struct stat ours, theirs;
    hwt_format(path, sizeof path, "/proc/%" PRIu64 "/root/tmp", pid);
    invoker_become();
    bool is_ours = stat("/tmp", &ours) == 0 && stat(path, &theirs) == 0 &&
                   ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;
    int fd = is_ours ? -1 : open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    invoker_leave();
    return fd;
}

/* One that has ended already was started during the recording. */
jit_process *jit_note_process(uint64_t pid, hwt_arena *arena)
{
    jit_process *process = hwt_arena_array(arena, 1, sizeof *process);
    uint64_t started = hwt_os_process_start((pid_t)pid);
    if (process)
        *process =
            (jit_process){innermost_pid(pid), started ? started : hwt_os_process_start(getpid()),
                          open_other_folder(pid)};
    return process;
}

void jit_close(jit_process *process)
{
    if (process->folder_fd >= 0)
        close(process->folder_fd);
    process->folder_fd = -1;
}

/* /tmp is everyone's, so the file is never a link, a pipe or a device. Nobody removes a map, so one
 * that is older than the process is that of another with its id. */
static FILE *open_map(const jit_process *process)
{
    char path[64];
    struct stat status;
    hwt_format(path, sizeof path, "%sperf-%" PRIu64 ".map", process->folder_fd < 0 ? "/tmp/" : "",
               process->pid);
    int fd = openat(process->folder_fd < 0 ? AT_FDCWD : process->folder_fd, path,
                    O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    bool is_own =
        fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
        status.st_mtime + CLOCK_SLACK_SECONDS >= (time_t)(process->started_ns / 1000000000);
    FILE *map = is_own ? fdopen(fd, "r") : NULL;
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

/* Code may be replaced, and then the last line about an address is taken. */
void name_jit_places(const module *m, code_place *places, size_t count, profile_builder *b)
{
    FILE *map = m->jit ? open_map(m->jit) : NULL;
    char line[MAX_MAP_LINE + 1];
    while (map && read_line(map, line, sizeof line)) {
        uint64_t start = 0, size = 0;
        line[strcspn(line, "\r")] = '\0';
        const char *name = hexadecimal(hexadecimal(line, &start), &size);
        frame_info frame = {.module = m->path, .function = name};
        for (size_t i = first_place_from(places, count, start);
             name && *name && i < count && places[i].offset - start < size; i++) {
            frame.offset = places[i].offset;
            places[i].named = single_frame(b, frame);
        }
    }
    if (map)
        fclose(map);
}
