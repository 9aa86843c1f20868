/* hwtally's side of the launcher. */
#include "process/launcher_protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
    int fd;
    pid_t first_pid, pid;
    bool is_busy;
    _Atomic uint64_t *deadline;
} launcher = {.fd = -1};

bool launcher_send(int fd, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t sent = write(fd, (const char *)data + done, size - done);
        if (sent < 0 && errno != EINTR)
            return false;
        done += sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

bool launcher_receive(int fd, void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = read(fd, (char *)data + done, size - done);
        if (got == 0 || (got < 0 && errno != EINTR))
            return false;
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

static int fail_to_start(int error, hwtally_error *err)
{
    return hwt_fail_errno(err, HWTALLY_ERR_LIMIT, error,
                          "check the limits on processes, open files and memory, with `ulimit -a`",
                          "cannot start a process");
}

/* Each event of each thread takes a descriptor. The launcher keeps the old limit for programs. */
static void raise_descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < limit.rlim_max) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

int launcher_start(hwtally_error *err)
{
    int ends[2];
    launcher.deadline =
        mmap(NULL, sizeof *launcher.deadline, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON, -1, 0);
    if (launcher.deadline == MAP_FAILED || socketpair(AF_UNIX, SOCK_STREAM, 0, ends) < 0)
        return fail_to_start(errno, err);
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    pid_t pid = fork();
    int error = errno;
    close(ends[pid == 0 ? 0 : 1]);
    if (pid == 0)
        launcher_serve(ends[1], launcher.deadline);
    if (pid < 0) {
        close(ends[0]);
        return fail_to_start(error, err);
    }
    launcher.fd = ends[0];
    launcher.first_pid = launcher.pid = pid;
    raise_descriptor_limit();
    return HWTALLY_OK;
}

void launcher_stop(void)
{
    if (launcher.fd < 0)
        return;
    close(launcher.fd);
    launcher.fd = -1;
    if (!launcher.is_busy)
        waitpid(launcher.first_pid, NULL, 0);
}

pid_t launcher_pid(void)
{
    return launcher.pid;
}

int launcher_fd(void)
{
    return launcher.fd;
}

static int receive_reply(launch_reply *reply, hwtally_error *err)
{
    if (launcher_receive(launcher.fd, reply, sizeof *reply))
        return HWTALLY_OK;
    return hwt_fail(err, HWTALLY_ERR_SYSTEM, "check that the command does not kill its parent",
                    "the process that hwtally starts commands from was killed");
}

/* Returns the size of p's strings, and writes them to out unless it is NULL. */
static size_t pack_strings(const program *p, char *out)
{
    const char *paths[] = {p->path, p->input_path ? p->input_path : ""};
    const hwt_strings lists[] = {{paths, HWT_LENGTH(paths)}, p->arguments, p->variables};
    size_t size = 0;
    for (size_t list = 0; list < HWT_LENGTH(lists); list++) {
        for (size_t i = 0; i < lists[list].count; i++) {
            size_t length = strlen(lists[list].items[i]) + 1;
            if (out)
                memcpy(out + size, lists[list].items[i], length);
            size += length;
        }
    }
    return size;
}

static bool send_request(const program *p, bool is_held)
{
    const identity *who = invoker_get();
    size_t identity_size = who ? sizeof *who : 0, strings_size = pack_strings(p, NULL);
    size_t size = sizeof(launch_request) + identity_size + strings_size;
    launch_request *request = calloc(1, size);
    if (!request)
        return false;
    request->argument_count = p->arguments.count;
    request->variable_count = p->variables.count;
    request->strings_size = strings_size;
    request->is_held = is_held;
    request->has_identity = who != NULL;
    request->replaces_environment = p->replaces_environment;
    request->discards_output = p->discards_output;
    if (who)
        memcpy(request + 1, who, identity_size);
    pack_strings(p, (char *)(request + 1) + identity_size);
    /* If the launcher has died, receive_reply reports that. */
    launcher_send(launcher.fd, request, size);
    free(request);
    return true;
}

int launcher_run(const program *p, bool is_held, pid_t *child, hwtally_error *err)
{
    launcher_set_deadline(0);
    if (!send_request(p, is_held))
        return hwt_fail_no_memory(err);
    launch_reply reply;
    int code = receive_reply(&reply, err);
    if (code)
        return code;
    *child = reply.child;
    launcher.is_busy = reply.child > 0;
    return reply.child > 0 ? HWTALLY_OK : fail_to_start(reply.end.setup_error, err);
}

void launcher_release(bool may_run)
{
    launcher_send(launcher.fd, &may_run, sizeof may_run);
}

void launcher_set_deadline(uint64_t ns)
{
    *launcher.deadline = ns;
}

int launcher_wait(run_end *end, hwtally_error *err)
{
    launch_reply reply;
    int code = receive_reply(&reply, err);
    if (code)
        return code;
    *end = reply.end;
    launcher.pid = reply.launcher;
    launcher.is_busy = false;
    return HWTALLY_OK;
}

int launcher_reap(run_end *end, hwtally_error *err)
{
    launcher_send(launcher.fd, "", 1);
    return launcher_wait(end, err);
}
