/* The launcher's side. It stays small, and never uses stdio or runs exit handlers. */
#include "process/launcher_protocol.h"
#include "process/privileges.h"
#include "process/process_tree.h"
#include "process/system.h"
#include "support/errors.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ; /* NOLINT(readability-redundant-declaration): macOS has none */

/* What the child tells the launcher, through memory that they share until the exec. */
typedef struct child_state {
    uint64_t start_ns;
    hwt_os_usage usage;
    int exec_error, setup_error;
} child_state;

typedef struct launch {
    launch_request request;
    identity *who;
    const char *path, *folder, *input_path, *output_path;
    int pipe_fd; /* for OUTPUT_PIPE */
    char **arguments, **environment;
    int ready_pipe[2]; /* a held child closes it when only the exec remains */
    hwt_arena arena;
} launch;

static int socket_fd;
static child_state *shared;
static launcher_memory *memory;
static sigset_t inherited_mask;
static bool inherited_ignored_children;
static process_groups *groups; /* NULL in the first launcher, whose programs share our group */

/* A name alone removes the variable. */
static void set_variable(char **environment, char *assignment)
{
    size_t length = strcspn(assignment, "=");
    while (*environment &&
           (strncmp(*environment, assignment, length) != 0 || (*environment)[length] != '='))
        environment++;
    if (assignment[length])
        *environment = assignment;
    for (; !assignment[length] && *environment; environment++)
        *environment = environment[1];
}

/* sudo sets HOME, USER and LOGNAME to root's, whose home the invoker cannot use. */
static void set_user_variables(launch *l)
{
    const char *const variables[][2] = {
        {"HOME", l->who->home}, {"USER", l->who->name}, {"LOGNAME", l->who->name}};
    for (size_t i = 0; i < HWT_LENGTH(variables); i++) {
        size_t size = strlen(variables[i][0]) + strlen(variables[i][1]) + 2;
        char *assignment = hwt_arena_array(&l->arena, size, 1);
        if (assignment && *variables[i][1] &&
            hwt_format(assignment, size, "%s=%s", variables[i][0], variables[i][1]))
            set_variable(l->environment, assignment);
    }
}

static char *next_string(char **strings)
{
    char *string = *strings;
    *strings += strlen(string) + 1;
    return string;
}

static bool receive_launch(launch *l)
{
    const launch_request *request = &l->request;
    if (!launcher_receive(socket_fd, &l->request, sizeof l->request))
        return false;
    if (request->added_launcher)
        return true;
    size_t inherited = 0;
    while (!request->replaces_environment && environ && environ[inherited])
        inherited++;
    l->who = request->has_identity ? hwt_arena_array(&l->arena, 1, sizeof *l->who) : NULL;
    l->arguments = hwt_arena_array(&l->arena, request->argument_count + 1, sizeof(char *));
    l->environment =
        hwt_arena_array(&l->arena, inherited + request->variable_count + 4, sizeof(char *));
    char *strings = hwt_arena_array(&l->arena, request->strings_size, 1);
    if (l->arena.failed || (l->who && !launcher_receive(socket_fd, l->who, sizeof *l->who)) ||
        !launcher_receive(socket_fd, strings, request->strings_size))
        return false;

    l->path = next_string(&strings);
    l->folder = next_string(&strings);
    l->input_path = next_string(&strings);
    l->output_path = next_string(&strings);
    for (size_t i = 0; i < request->argument_count; i++)
        l->arguments[i] = next_string(&strings);
    for (size_t i = 0; i < inherited; i++)
        l->environment[i] = environ[i];
    if (l->who && !request->replaces_environment)
        set_user_variables(l);
    for (size_t i = 0; i < request->variable_count; i++)
        set_variable(l->environment, next_string(&strings));
    return !l->arena.failed;
}

/* Returns 0 or an errno. */
static int redirect(int target, const char *path, int flags)
{
    struct stat status;
    int fd = open(path, flags, 0666);
    if (fd < 0 || fstat(fd, &status) < 0)
        return errno;
    /* On macOS, a link into /dev/fd would hand over the launcher's own socket. */
    if (S_ISSOCK(status.st_mode))
        return ENXIO;
    if (dup2(fd, target) < 0)
        return errno;
    close(fd);
    return 0;
}

static int set_up_child(const launch *l)
{
    int error = l->who ? identity_assume(l->who) : 0;
    if (!error && groups) {
        error = setpgid(0, 0) < 0 ? errno : 0;
        system_die_with_parent();
        /* Outside the foreground, using the terminal would stop the program in every slice. */
        signal(SIGTTIN, SIG_IGN);
        signal(SIGTTOU, SIG_IGN);
    }
    if (!error && *l->input_path)
        error = redirect(STDIN_FILENO, l->input_path, O_RDONLY);
    /* In lockstep several programs have the file open, and must not write over each other. */
    if (!error && l->request.output == OUTPUT_FILE)
        error = redirect(STDOUT_FILENO, l->output_path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND);
    if (!error && l->request.output == OUTPUT_PIPE && dup2(l->pipe_fd, STDOUT_FILENO) < 0)
        error = errno;
    if (!error && l->request.discards_errors)
        error = redirect(STDERR_FILENO, "/dev/null", O_WRONLY);
    if (!error && *l->folder && chdir(l->folder) < 0)
        error = errno;
    if (inherited_ignored_children)
        signal(SIGCHLD, SIG_IGN);
    return error;
}

static bool is_text_file(const char *path)
{
    char start[128];
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? -1 : read(fd, start, sizeof start);
    if (fd >= 0)
        close(fd);
    if (length < 0)
        return false;
    const char *line_end = memchr(start, '\n', (size_t)length);
    return !memchr(start, '\0', (size_t)(line_end ? line_end - start : length));
}

/* As in a shell, sh runs a script that has no #! line, but not another machine's program. */
static int execute(const launch *l)
{
    execv(l->path, l->arguments);
    int error = errno;
    if (error != ENOEXEC || !is_text_file(l->path))
        return error;
    execvp(l->path, l->arguments);
    return errno;
}

static _Noreturn void exec_program(const launch *l)
{
    bool may_run = true;
    shared->setup_error = set_up_child(l);
    if (l->request.is_held)
        close(l->ready_pipe[1]);
    if (l->request.is_held && !launcher_receive(socket_fd, &may_run, sizeof may_run))
        may_run = false;
    if (!may_run || shared->setup_error)
        _exit(EXIT_OWN_FAILURE);
    hwt_os_own_usage(true, &shared->usage);
    sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
    shared->start_ns = hwt_os_now();
    shared->exec_error = execute(l);
    _exit(EXIT_CANNOT_RUN);
}

/* vfork saves most of a run's cost, but only a child with its own memory can wait or setuid. */
static pid_t start_child(const launch *l)
{
    char **own_environment = environ;
    environ = l->environment;
    *shared = (child_state){.start_ns = hwt_os_now()};
    /* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
#ifdef __linux__
    pid_t child = l->request.is_held || l->who ? fork() : vfork();
#else
    pid_t child = fork();
#endif
    if (child == 0)
        exec_program(l);
    /* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    environ = own_environment;
    return child;
}

/*
 * Reaps a child and adds its usage to *total. Returns its pid, 0 if none has ended, or -1 if none
 * is left.
 */
static pid_t reap(pid_t which, hwt_os_usage *total)
{
    struct rusage raw;
    pid_t pid = wait4(which, NULL, which > 0 ? 0 : WNOHANG, &raw);
    if (pid <= 0)
        return pid;
    hwt_os_usage usage = hwt_os_usage_from(&raw);
    total->user_ns += usage.user_ns;
    total->system_ns += usage.system_ns;
    total->minor_faults += usage.minor_faults;
    total->major_faults += usage.major_faults;
    total->context_switches += usage.context_switches;
    if (usage.peak_rss_bytes > total->peak_rss_bytes)
        total->peak_rss_bytes = usage.peak_rss_bytes;
    return pid;
}

/* The groups also have the processes that a Mac has given to another parent. */
static void kill_descendants(void)
{
    process_tree_signal(getpid(), SIGKILL);
    if (groups)
        groups_signal(groups, SIGKILL);
}

static void note_child(int number)
{
    (void)number;
}

/* hwtally says nothing during a run, so the socket wakes this only when it has died. */
static void wait_for_child_or_hwtally(void)
{
    sigset_t mask;
    fd_set sockets;
    sigfillset(&mask);
    sigdelset(&mask, SIGCHLD);
    FD_ZERO(&sockets);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-conversion" /* in musl's FD_SET */
    FD_SET(socket_fd, &sockets);
#pragma GCC diagnostic pop
    if (pselect(socket_fd + 1, &sockets, NULL, NULL, NULL, &mask) <= 0)
        return;
    /* A held child's byte may be waiting there, and stays if the child was stopped first. */
    struct pollfd peer = {socket_fd, POLLIN, 0};
    if (poll(&peer, 1, 0) > 0 && (peer.revents & POLLHUP))
        kill_descendants();
    hwt_os_sleep(100000);
}

/* Leaves the child a zombie. Orphans that end meanwhile belong to the command, and are counted. */
static void wait_for_end(pid_t child, run_end *end)
{
    siginfo_t info = {0};
    while (info.si_pid != child) {
        info = (siginfo_t){0};
        if (waitid(P_ALL, 0, &info, WEXITED | WNOWAIT | (groups ? WNOHANG : 0)) < 0 &&
            errno != EINTR)
            _exit(EXIT_OWN_FAILURE);
        bool has_ended = info.si_pid && (info.si_code == CLD_EXITED || info.si_code == CLD_KILLED ||
                                         info.si_code == CLD_DUMPED);
        if (!has_ended) {
            /* macOS reports stopped children too. */
            info.si_pid = 0;
            if (groups)
                wait_for_child_or_hwtally();
            else
                hwt_os_sleep(10000000);
        } else if (info.si_pid != child) {
            reap(info.si_pid, &end->usage);
        }
    }
    end->end_ns = hwt_os_now();
    end->start_ns = shared->start_ns;
    end->signal = info.si_code == CLD_EXITED ? 0 : info.si_status;
    end->exit_status = end->signal ? EXIT_SIGNAL_BASE + end->signal : info.si_status & 0xff;
    end->exec_error = shared->exec_error;
    end->setup_error = shared->setup_error;
}

static void subtract(uint64_t *total, uint64_t part)
{
    *total -= part < *total ? part : *total;
}

/*
 * Sleeps briefly, killing the descendants once past that time. Returns false if it is 0, or they
 * have survived SIGKILL for a second.
 */
static bool wait_for_descendants(uint64_t kill_ns)
{
    enum { POLL_NS = 2000000, KILL_TIMEOUT_NS = 1000000000 };
    uint64_t now = hwt_os_now();
    if (!kill_ns || now > kill_ns + KILL_TIMEOUT_NS)
        return false;
    if (now >= kill_ns)
        kill_descendants();
    hwt_os_sleep(POLL_NS);
    return true;
}

/* Returns whether any descendant is still running. */
static bool reap_descendants(bool kills_at_once, run_end *end)
{
    uint64_t now = hwt_os_now();
    pid_t last;
    do
        last = reap(-1, &end->usage);
    while (last > 0 || (last == 0 && wait_for_descendants(kills_at_once ? now : memory->deadline)));
    return last == 0;
}

/*
 * Some helpers end just after the program that started them. One that takes at most another 1% of
 * the run's time is waited for. Returns whether any descendant is still running.
 */
static bool reap_late_descendants(run_end *end)
{
    enum { POLL_NS = 200000, LONGEST_NS = 100000000 };
    uint64_t allowed = (end->end_ns - end->start_ns) / 100;
    uint64_t until = end->end_ns + (allowed < LONGEST_NS ? allowed : LONGEST_NS);
    while (reap_descendants(false, end)) {
        if (hwt_os_now() >= until)
            return true;
        hwt_os_sleep(POLL_NS);
    }
    return false;
}

/* The latest descendant is the likeliest to be doing the work, below any shells. */
static void name_left_process(run_end *end)
{
    pid_list left = process_tree_list(getpid());
    if (left.count)
        process_name_after_exec(left.items[left.count - 1], end->left_name);
    hwt_arena_free(&left.arena);
}

/* A Mac's orphans are not ours to reap, and live on for a moment after SIGKILL. */
static void wait_for_empty_groups(void)
{
    uint64_t now = hwt_os_now();
    while (groups_signal(groups, 0) && wait_for_descendants(now))
        continue;
}

/* Returns whether any descendant is still running. */
static bool reap_all(pid_t child, run_end *end)
{
    reap(child, &end->usage);
    bool has_running = end->left_processes = reap_late_descendants(end);
    if (has_running)
        name_left_process(end);
    if (groups) {
        end->left_processes |= groups_signal(groups, SIGKILL);
        has_running = reap_descendants(true, end);
        wait_for_empty_groups();
    }
    subtract(&end->usage.user_ns, shared->usage.user_ns);
    subtract(&end->usage.system_ns, shared->usage.system_ns);
    subtract(&end->usage.minor_faults, shared->usage.minor_faults);
    subtract(&end->usage.major_faults, shared->usage.major_faults);
    subtract(&end->usage.context_switches, shared->usage.context_switches);
    return has_running;
}

/* Leftover processes must not be counted in a later run, so a new launcher takes over. */
static void replace_launcher(void)
{
    pid_t successor = fork();
    if (successor > 0)
        _exit(0);
    system_adopt_orphans(true);
}

/* A meter reads its baseline once it has the child's pid, so this waits for the child's set-up. */
static pid_t start_held_child(launch *l)
{
    if (pipe(l->ready_pipe) < 0)
        return -1;
    fcntl(l->ready_pipe[0], F_SETFD, FD_CLOEXEC);
    pid_t child = start_child(l);
    int error = errno;
    char nothing;
    close(l->ready_pipe[1]);
    launcher_receive(l->ready_pipe[0], &nothing, 1);
    close(l->ready_pipe[0]);
    errno = error;
    return child;
}

static bool receive_pipe(launch *l)
{
    int fd;
    if (!launcher_receive_descriptor(socket_fd, &fd))
        return false;
    l->pipe_fd = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(fd);
    return true;
}

static bool run_launch(launch *l)
{
    if (l->who)
        close_other_descriptors(socket_fd);
    if (l->request.output == OUTPUT_PIPE && !receive_pipe(l))
        return false;
    launch_reply reply = {.child = l->request.is_held ? start_held_child(l) : start_child(l),
                          .launcher = getpid()};
    reply.end.setup_error = reply.child < 0 ? errno : 0;
    if (l->request.output == OUTPUT_PIPE)
        close(l->pipe_fd);
    if (groups && reply.child > 0) {
        /* The child does this too, and whichever is first lets the group be signalled. */
        setpgid(reply.child, reply.child);
        groups->items[0] = reply.child;
        groups->count = 1;
    }
    bool was_sent = launcher_send(socket_fd, &reply, sizeof reply);
    if (reply.child < 0)
        return was_sent;
    wait_for_end(reply.child, &reply.end);
    char reap_byte;
    if (l->request.is_held && launcher_send(socket_fd, &reply, sizeof reply))
        launcher_receive(socket_fd, &reap_byte, 1);
    if (reap_all(reply.child, &reply.end)) {
        replace_launcher();
        reply.launcher = getpid();
    }
    return launcher_send(socket_fd, &reply, sizeof reply);
}

static bool share_state(void)
{
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON, -1, 0);
    return shared != MAP_FAILED;
}

/* In a group of its own, it outlives a signal to hwtally's group, and can then clean up. */
static bool become_added_launcher(int fd, size_t number)
{
    struct sigaction action = {.sa_handler = note_child, .sa_flags = SA_NOCLDSTOP};
    close(socket_fd);
    socket_fd = fd;
    groups = &memory->groups[number];
    system_adopt_orphans(true);
    launch_reply reply;
    memset(&reply, 0, sizeof reply);
    reply.launcher = getpid();
    return fd < FD_SETSIZE && fcntl(fd, F_SETFD, FD_CLOEXEC) == 0 && setpgid(0, 0) == 0 &&
           sigaction(SIGCHLD, &action, NULL) == 0 && share_state() &&
           launcher_send(fd, &reply, sizeof reply);
}

/* Returns in both. The new one is made an orphan, or it would count as part of our programs. */
static bool add_launcher(size_t number)
{
    int fd;
    if (!launcher_receive_descriptor(socket_fd, &fd))
        return false;
    system_adopt_orphans(false);
    pid_t parent = fork();
    if (parent == 0 && fork() != 0)
        _exit(0);
    if (parent == 0)
        return become_added_launcher(fd, number);
    close(fd);
    if (parent > 0)
        waitpid(parent, NULL, 0);
    system_adopt_orphans(true);
    return true;
}

_Noreturn void launcher_serve(int fd, launcher_memory *shared_memory)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &inherited_mask);
    inherited_ignored_children = signal(SIGCHLD, SIG_DFL) == SIG_IGN;
    system_adopt_orphans(true);
    socket_fd = fd;
    memory = shared_memory;
    for (bool is_serving = share_state(); is_serving;) {
        launch l = {0};
        is_serving =
            receive_launch(&l) &&
            (l.request.added_launcher ? add_launcher(l.request.added_launcher) : run_launch(&l));
        hwt_arena_free(&l.arena);
    }
    _exit(0);
}
