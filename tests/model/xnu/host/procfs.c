#include "procfs.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Uses bare system calls, because libc's would let a thread be cancelled with the lock held. */
static bool read_start(const char *path, char *text, size_t size)
{
    long file = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    memset(text, 0, size);
    long length = syscall(SYS_read, file, text, size - 1);
    syscall(SYS_close, file);
    return length >= 0;
}

/* Appends text and a number that is not negative. snprintf would take 2 KiB of the stack of the
 * program, which a real kernel does not use. Returns the new end. */
static char *append_numbered(char *end, const char *text, int number)
{
    end = stpcpy(end, text);
    unsigned value = (unsigned)number, power = 1;
    while (value / power >= 10)
        power *= 10;
    for (; power; power /= 10)
        *end++ = (char)('0' + value / power % 10);
    return end;
}

/* Numbered as in proc(5). `after_name` is the space before field 3. */
static uint64_t stat_field(const char *after_name, int number)
{
    for (int field = 3; after_name && field < number; field++)
        after_name = strchr(after_name + 1, ' ');
    return after_name ? strtoull(after_name, NULL, 10) : 0;
}

struct host_process procfs_process(int pid)
{
    char path[32];
    char text[1024];
    stpcpy(append_numbered(path, "/proc/", pid), "/stat");
    char *name = read_start(path, text, sizeof text) ? strchr(text, '(') : NULL;
    char *name_end = name ? strrchr(name, ')') : NULL;
    if (!name_end) {
        /* Being out of descriptors says nothing about the process. */
        bool gone = syscall(SYS_kill, pid, 0) != 0 && errno == ESRCH;
        return (struct host_process){.state = gone ? HOST_GONE : HOST_UNKNOWN};
    }

    *name_end = '\0';
    const char *fields = name_end + 1;
    struct host_process process = {
        .state = HOST_ALIVE,
        .parent = (int)stat_field(fields, 4),
        .start_time = stat_field(fields, 22),
        .ignores_children = stat_field(fields, 33) >> (SIGCHLD - 1) & 1,
        .is_stopped = fields[1] == 'T',
    };
    copy_text(process.name, sizeof process.name, name + 1);
    /* A main thread that has left before the others also shows as a zombie. */
    if (fields[1] == 'X' || (fields[1] == 'Z' && stat_field(fields, 20) <= 1))
        process.state = HOST_ZOMBIE;
    return process;
}

uint64_t procfs_cpu_ns(int pid, int thread)
{
    char path[64];
    char text[96];
    stpcpy(append_numbered(append_numbered(path, "/proc/", pid), "/task/", thread), "/schedstat");
    return read_start(path, text, sizeof text) ? strtoull(text, NULL, 10) : 0;
}

long procfs_blocks(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

static uint64_t executable_file(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || faccessat(AT_FDCWD, path, X_OK, AT_EACCESS) != 0)
        return 0;
    errno = EACCES;
    return S_ISREG(status.st_mode) ? status.st_ino : 0;
}

uint64_t procfs_program(const char *path)
{
    char head[256];
    uint64_t inode = executable_file(path);
    if (!inode || !read_start(path, head, sizeof head) || strncmp(head, "\177ELF", 4) == 0)
        return inode;
    errno = ENOEXEC;
    if (strncmp(head, "#!", 2) != 0)
        return 0;
    char *interpreter = head + 2 + strspn(head + 2, " \t");
    interpreter[strcspn(interpreter, " \t\n")] = '\0';
    return executable_file(interpreter);
}
