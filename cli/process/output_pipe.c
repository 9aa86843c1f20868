#include "process/output_pipe.h"

#include "support/errors.h"
#include "support/invoker.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static int ends[2];
static bool is_made;

static void *discard_all(void *unused)
{
    static char bytes[1 << 16];
    while (read(ends[0], bytes, sizeof bytes) > 0 || errno == EINTR)
        continue;
    return unused;
}

/* Returns 0 or an errno. Signals stay with the main thread. */
static int start_reader(void)
{
    sigset_t all, old;
    pthread_t reader;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    int error = pthread_create(&reader, NULL, discard_all, NULL);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    return error ? error : pthread_detach(reader);
}

/* Returns 0 or an errno. Linux lets only the pipe's owner open it again, as /dev/stdout. */
static int make_pipe(void)
{
    invoker_become();
    int error = pipe(ends) < 0 ? errno : 0;
    invoker_leave();
    if (error)
        return error;
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    return start_reader();
}

int output_pipe_get(int *fd, hwtally_error *err)
{
    int error = is_made ? 0 : make_pipe();
    if (error)
        return hwt_fail_errno(err, HWTALLY_ERR_LIMIT, error,
                              "check the limits on processes and open files, with `ulimit -a`",
                              "cannot make a pipe for the command's output");
    is_made = true;
    *fd = ends[1];
    return HWTALLY_OK;
}
