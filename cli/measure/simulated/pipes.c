#include "measure/simulated/pipes.h"

#include "base/error.h"
#include "results/file_name.h"
#include "support/invoker.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CAPACITY = 1 << 20 };

void pipes_drain(const pipes *p, pipe_reader *reader, void *context)
{
    char bytes[1 << 16];
    ssize_t size;
    for (size_t i = 0; *p->folder && i < PIPE_COUNT; i++)
        for (size_t total = 0;
             total < CAPACITY && (size = read(p->fds[i], bytes, sizeof bytes)) > 0;
             total += (size_t)size)
            reader(context, i, bytes, (size_t)size);
}

/* Each run has a new folder, which processes left by an earlier run do not know. */
static int make_pipes(pipes *p, const char *preload)
{
    static const char *const names[] = {[PIPE_COUNTS] = "counts", [PIPE_LOG] = "log"};
    char folder[] = HWT_OWN_FOLDER_PREFIX "XXXXXX";
    if (!mkdtemp(folder))
        return errno;
    hwt_copy(p->folder, sizeof p->folder, folder);
    for (size_t i = 0; i < PIPE_COUNT; i++) {
        hwt_format(p->paths[i], sizeof p->paths[i], "%s/%s", folder, names[i]);
        /* Opening for writing too avoids an end of file between two writers. */
        if (mkfifo(p->paths[i], 0600) < 0 ||
            (p->fds[i] = open(p->paths[i], O_RDWR | O_NONBLOCK | O_CLOEXEC)) < 0)
            return errno;
    }
#ifdef F_SETPIPE_SZ
    /* Callgrind's writes are split, and so mixed up, only when the pipe is full. */
    fcntl(p->fds[PIPE_COUNTS], F_SETPIPE_SZ, CAPACITY);
#endif
    if (!preload)
        return 0;
    /* A program may become another user before it executes one that loads the link. */
    hwt_format(p->link, sizeof p->link, "%s/%s", folder, preload + hwt_folder_length(preload));
    return symlink(preload, p->link) < 0 || chmod(folder, 0711) < 0 ? errno : 0;
}

int pipes_open(pipes *p, const char *preload, hwtally_error *err)
{
    *p = (pipes){.fds = {-1, -1}};
    invoker_become();
    int error = make_pipes(p, preload);
    invoker_leave();
    if (!error)
        return HWTALLY_OK;
    pipes_close(p);
    return hwt_fail_errno(err, HWTALLY_ERR_SYSTEM, error,
                          "make /tmp writable, and check the limits of `ulimit -a`",
                          "cannot set up pipes in /tmp for Valgrind");
}

void pipes_close(pipes *p)
{
    if (!*p->folder)
        return;
    /* Unlink first, since a process that opened a pipe with no reader would wait for ever. */
    invoker_become();
    for (size_t i = 0; i < PIPE_COUNT; i++)
        unlink(p->paths[i]);
    unlink(p->link);
    rmdir(p->folder);
    invoker_leave();
    for (size_t i = 0; i < PIPE_COUNT; i++)
        if (p->fds[i] >= 0)
            close(p->fds[i]);
    *p = (pipes){0};
}
