#include "measure/simulated/pipes.h"

#include "base/error.h"
#include "results/file_name.h"
#include "support/invoker.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CAPACITY = 1 << 20, POLL_MS = 20 };

/* Reads at most one pipe's worth, so that a process left running cannot keep this loop going. */
static void drain(pipes *p, size_t which)
{
    char bytes[1 << 15];
    ssize_t size;
    for (size_t total = 0;
         total < CAPACITY && (size = read(p->fds[which], bytes, sizeof bytes)) > 0;
         total += (size_t)size)
        (which == PIPE_DUMPS ? callgrind_read_dumps : callgrind_read_log)(p->reader, bytes,
                                                                          (size_t)size);
}

static void *keep_empty(void *context)
{
    pipes *p = context;
    for (bool is_last = false; !is_last;) {
        struct pollfd fds[] = {{p->fds[PIPE_DUMPS], POLLIN, 0}, {p->fds[PIPE_LOG], POLLIN, 0}};
        poll(fds, PIPE_COUNT, POLL_MS);
        is_last = p->is_closing;
        for (size_t i = 0; i < PIPE_COUNT; i++)
            drain(p, i);
    }
    callgrind_finish(p->reader);
    return NULL;
}

/* Each run has a new folder, which processes left by an earlier run do not know. */
static int make_pipes(pipes *p)
{
    static const char *const names[] = {[PIPE_DUMPS] = "dumps", [PIPE_LOG] = "log"};
    char folder[] = HWT_OWN_FOLDER_PREFIX "XXXXXX";
    if (!mkdtemp(folder))
        return errno;
    hwt_copy(p->folder, sizeof p->folder, folder);
    for (size_t i = 0; i < PIPE_COUNT; i++) {
        hwt_format(p->paths[i], sizeof p->paths[i], "%s/%s", folder, names[i]);
        /* Opening for writing too avoids an end of file between two dumps. */
        if (mkfifo(p->paths[i], 0600) < 0 ||
            (p->fds[i] = open(p->paths[i], O_RDWR | O_NONBLOCK | O_CLOEXEC)) < 0)
            return errno;
    }
#ifdef F_SETPIPE_SZ
    /* Writes are split, and so mixed up, only when the pipe is full. */
    fcntl(p->fds[PIPE_DUMPS], F_SETPIPE_SZ, CAPACITY);
#endif
    return 0;
}

/* The thread blocks all signals, so that the main thread gets them. */
static int start_thread(pipes *p)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&p->thread, NULL, keep_empty, p);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    p->has_thread = !error;
    return error;
}

int pipes_open(pipes *p, callgrind_reader *reader, hwtally_error *err)
{
    *p = (pipes){.fds = {-1, -1}, .reader = reader};
    invoker_become();
    int error = make_pipes(p);
    invoker_leave();
    if (!error)
        error = start_thread(p);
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
    rmdir(p->folder);
    invoker_leave();
    p->is_closing = true;
    if (p->has_thread)
        pthread_join(p->thread, NULL);
    for (size_t i = 0; i < PIPE_COUNT; i++)
        if (p->fds[i] >= 0)
            close(p->fds[i]);
    *p = (pipes){0};
}
