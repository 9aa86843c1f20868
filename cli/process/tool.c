#include "process/tool.h"

#include "process/privileges.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* A tool keeps its caches in the user's home. */
static bool become_user(void)
{
    const identity *who = invoker_get();
    close_other_descriptors(-1);
    return !who ||
           (identity_assume(who) == 0 && (!*who->home || setenv("HOME", who->home, 1) == 0));
}

static tool start(char *const *arguments, bool has_own_session)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) < 0)
        return (tool){0};
    tool started = {.pid = fork()};
    if (started.pid == 0) {
        int null = open("/dev/null", O_WRONLY);
        if (null >= 0 && dup2(ends[1], STDIN_FILENO) >= 0 && dup2(ends[1], STDOUT_FILENO) >= 0 &&
            dup2(null, STDERR_FILENO) >= 0 && (!has_own_session || setsid() >= 0) && become_user())
            execvp(arguments[0], arguments);
        _exit(EXIT_FAILURE);
    }
    close(ends[1]);
    started.stream = started.pid < 0 ? NULL : fdopen(ends[0], "r");
    if (!started.stream)
        close(ends[0]);
    return started;
}

tool tool_start(char *const *arguments)
{
    return start(arguments, false);
}

tool tool_start_in_own_session(char *const *arguments)
{
    return start(arguments, true);
}

bool tool_finish(tool *t)
{
    if (t->stream)
        fclose(t->stream);
    int status = 0;
    while (t->pid > 0 && waitpid(t->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    bool has_succeeded = t->stream && status == 0;
    *t = (tool){0};
    return has_succeeded;
}
