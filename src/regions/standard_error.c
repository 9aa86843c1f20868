#include "regions/standard_error.h"

#include "os/descriptor.h"
#include "os/unload.h"
#include "os/user.h"
#include "regions/protocol.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static hwt_os_file original_stderr, stderr_copy;

static void close_stderr_copy(void)
{
    hwt_os_file_close(&stderr_copy);
}

static void copy_stderr(void)
{
    if (!hwt_os_file_is_intact(&stderr_copy) && hwt_os_file_is_intact(&original_stderr))
        stderr_copy = hwt_os_file_keep(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3));
}

static void note_stderr(void)
{
    original_stderr = hwt_os_file_of(STDERR_FILENO);
}

static void note_stderr_once(void)
{
    static pthread_once_t noted = PTHREAD_ONCE_INIT;
    pthread_once(&noted, note_stderr);
}

/* A program may put a file of its own at descriptor 2 before its first mark. */
__attribute__((constructor)) static void note_stderr_at_load(void)
{
    if (hwt_os_trusted_variable(HWT_EVENTS_VARIABLE) || hwt_os_trusted_variable(HWT_JSON_VARIABLE))
        note_stderr_once();
}

/* The reader of a pipe or a terminal may be waiting for the program to close it, so only a file is
 * held from now on. The others are copied at exit, ahead of the handlers that exist by now. */
void hwt_keep_stderr(void)
{
    struct stat status;
    note_stderr_once();
    hwt_os_on_unload(close_stderr_copy);
    if (fstat(STDERR_FILENO, &status) == 0 && S_ISREG(status.st_mode))
        copy_stderr();
    hwt_os_at_exit(copy_stderr);
}

int hwt_original_stderr(void)
{
    note_stderr_once();
    return hwt_os_file_is_intact(&original_stderr) ? STDERR_FILENO
           : hwt_os_file_is_intact(&stderr_copy)   ? stderr_copy.fd
                                                   : -1;
}

void hwt_complain(const char *format, ...)
{
    char text[sizeof(hwtally_error) + 128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    int fd = hwt_original_stderr();
    if (fd >= 0)
        hwt_os_write_all(fd, text, strlen(text));
}

void hwt_complain_of(const hwtally_error *err)
{
    hwt_complain("hwtally: %s\n    fix: %s\n", err->cause, err->remedy);
}
