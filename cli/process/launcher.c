/* hwtally's side of the launcher. */
#include "process/launcher_protocol.h"
#include "process/output_pipe.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct launcher {
    int fd;
    pid_t pid;
    bool is_busy;
} launcher;

static launcher launchers[MAX_LAUNCHERS];
static size_t launcher_count;
static pid_t first_pid;
static launcher_memory *memory;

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

/* A descriptor must travel with at least a byte of data. */
typedef struct descriptor_message {
    char byte;
    struct iovec part;
    struct msghdr head;
    _Alignas(struct cmsghdr) char control[64];
} descriptor_message;

static struct cmsghdr *prepare_message(descriptor_message *m)
{
    *m = (descriptor_message){.part = {&m->byte, 1},
                              .head = {.msg_iov = &m->part,
                                       .msg_iovlen = 1,
                                       .msg_control = m->control,
                                       .msg_controllen = CMSG_SPACE(sizeof(int))}};
    return m->head.msg_control;
}

static bool send_descriptor(int fd, int passed)
{
    descriptor_message message;
    struct cmsghdr *control = prepare_message(&message);
    control->cmsg_len = CMSG_LEN(sizeof passed);
    control->cmsg_level = SOL_SOCKET;
    control->cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(control), &passed, sizeof passed);
    return sendmsg(fd, &message.head, 0) == 1;
}

bool launcher_receive_descriptor(int fd, int *passed)
{
    descriptor_message message;
    struct cmsghdr *control = prepare_message(&message);
    if (recvmsg(fd, &message.head, 0) != 1 || control->cmsg_type != SCM_RIGHTS)
        return false;
    memcpy(passed, CMSG_DATA(control), sizeof *passed);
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

static bool make_socket(int ends[2])
{
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) < 0)
        return false;
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    return true;
}

int launcher_start(hwtally_error *err)
{
    int ends[2];
    memory = mmap(NULL, sizeof *memory, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON, -1, 0);
    if (memory == MAP_FAILED || !make_socket(ends))
        return fail_to_start(errno, err);
    pid_t pid = fork();
    int error = errno;
    close(ends[pid == 0 ? 0 : 1]);
    if (pid == 0)
        launcher_serve(ends[1], memory);
    if (pid < 0) {
        close(ends[0]);
        return fail_to_start(error, err);
    }
    first_pid = pid;
    launchers[launcher_count++] = (launcher){ends[0], pid, false};
    raise_descriptor_limit();
    return HWTALLY_OK;
}

int launcher_add(size_t *number, hwtally_error *err)
{
    int ends[2];
    if (launcher_count == MAX_LAUNCHERS || !make_socket(ends))
        return fail_to_start(launcher_count == MAX_LAUNCHERS ? EAGAIN : errno, err);
    launch_request request;
    memset(&request, 0, sizeof request);
    request.added_launcher = launcher_count;
    launch_reply reply;
    bool was_sent = launcher_send(launchers->fd, &request, sizeof request) &&
                    send_descriptor(launchers->fd, ends[1]);
    close(ends[1]);
    if (!was_sent || !launcher_receive(ends[0], &reply, sizeof reply)) {
        close(ends[0]);
        return fail_to_start(EAGAIN, err);
    }
    *number = launcher_count;
    launchers[launcher_count++] = (launcher){ends[0], reply.launcher, false};
    return HWTALLY_OK;
}

void launchers_close(void)
{
    for (size_t i = 0; i < launcher_count; i++) {
        if (launchers[i].fd >= 0)
            close(launchers[i].fd);
        launchers[i].fd = -1;
    }
}

void launchers_stop(void)
{
    launchers_close();
    if (launcher_count && !launchers->is_busy)
        waitpid(first_pid, NULL, 0);
    launcher_count = 0;
}

pid_t launcher_pid(size_t number)
{
    return launchers[number].pid;
}

process_groups *launcher_groups(size_t number)
{
    return &memory->groups[number];
}

int launcher_fd(size_t number)
{
    return launchers[number].fd;
}

static int receive_reply(const launcher *l, launch_reply *reply, hwtally_error *err)
{
    if (launcher_receive(l->fd, reply, sizeof *reply))
        return HWTALLY_OK;
    return hwt_fail(err, HWTALLY_ERR_SYSTEM, "check that the command does not kill its parent",
                    "the process that hwtally starts commands from was killed");
}

/* Returns the size of p's strings, and writes them to out unless it is NULL. */
static size_t pack_strings(const program *p, char *out)
{
    const char *paths[] = {p->path, p->folder ? p->folder : "", p->input_path ? p->input_path : "",
                           p->output_path ? p->output_path : ""};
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

static bool send_request(const launcher *l, const program *p, bool is_held)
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
    request->discards_errors = p->discards_errors;
    request->output = p->output;
    if (who)
        memcpy(request + 1, who, identity_size);
    pack_strings(p, (char *)(request + 1) + identity_size);
    /* If the launcher has died, receive_reply reports that. */
    launcher_send(l->fd, request, size);
    free(request);
    return true;
}

int launcher_run(size_t number, const program *p, bool is_held, pid_t *child, hwtally_error *err)
{
    launcher *l = &launchers[number];
    launcher_set_deadline(0);
    int pipe_fd = -1;
    int code = p->output == OUTPUT_PIPE ? output_pipe_get(&pipe_fd, err) : HWTALLY_OK;
    if (code)
        return code;
    if (!send_request(l, p, is_held))
        return hwt_fail_no_memory(err);
    /* The launcher would wait for the descriptor for ever, unless it sees the socket end. */
    if (pipe_fd >= 0 && !send_descriptor(l->fd, pipe_fd))
        shutdown(l->fd, SHUT_WR);
    launch_reply reply;
    code = receive_reply(l, &reply, err);
    if (code)
        return code;
    *child = reply.child;
    l->is_busy = reply.child > 0;
    return reply.child > 0 ? HWTALLY_OK : fail_to_start(reply.end.setup_error, err);
}

void launcher_release(size_t number, bool may_run)
{
    launcher_send(launchers[number].fd, &may_run, sizeof may_run);
}

void launcher_set_deadline(uint64_t ns)
{
    memory->deadline = ns;
}

int launcher_wait(size_t number, run_end *end, hwtally_error *err)
{
    launcher *l = &launchers[number];
    launch_reply reply;
    int code = receive_reply(l, &reply, err);
    if (code)
        return code;
    *end = reply.end;
    l->pid = reply.launcher;
    l->is_busy = false;
    return HWTALLY_OK;
}

int launcher_reap(size_t number, run_end *end, hwtally_error *err)
{
    launcher_send(launchers[number].fd, "", 1);
    return launcher_wait(number, end, err);
}
