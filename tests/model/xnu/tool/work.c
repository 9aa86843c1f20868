/* A scripted workload, for tests that need a command to measure. */
#include "work.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "xnu_model.h"

const char work_usage[] =
    "Steps, one to an argument:\n"
    "  EVENT=N            do N of an event, as xnu_do does: INST_BRANCH=5, cycles=9, time=125\n"
    "  EVENT:k=N          the same in kernel mode\n"
    "  stack=ADDR:ADDR... set the thread's stack, leaf first; a last /ADDR is the hint\n"
    "  cause=ADDR         until the next stack, events come from there, as xnu_set_cause says\n"
    "  map=KIND:ADDR:SIZE[:OFFSET:FILE]    add a region, as xnu_map does\n"
    "  unmap=ADDR         take away the region that starts there\n"
    "  ignore-children    ignore SIGCHLD\n"
    "  await-reader       wait until the trace has been read to its end, and then once more\n"
    "  migrate=LEVEL      move to another CPU of that performance level\n"
    "  block              be switched out\n"
    "  sleep=MS           the model sees this wait, await's, and those for threads and children\n"
    "  preempt=NS         be runnable for that long, with no CPU\n"
    "  kernel-thread      create a kernel thread\n"
    "  set=SETTING        as \"xnu set\"\n"
    "  print=TEXT         write a line to standard output; print=pid and print=root give those\n"
    "  touch=FILE         create a file\n"
    "  await=FILE         wait until a file exists\n"
    "  exec               start this program again, with the steps that remain\n"
    "  run PROGRAM ARG... exec another program, with the arguments that remain\n"
    "  failed-exec        try to exec a program that does not exist\n"
    "  exit=CODE\n"
    "  signal=N           die by that signal\n"
    "  busy               work until killed, for a minute at most\n"
    "These run the steps up to a matching \"end\", or to the last one:\n"
    "  repeat=N           N times\n"
    "  threads=N          in each of N threads, 16 at a time, and wait for them\n"
    "  background         in a thread, without waiting\n"
    "  fork[=N]           in each of N children in turn, and wait for them\n"
    "  spawn              in a child made by posix_spawn, and wait for it\n"
    "  daemon             in a child with its own session and no streams, without waiting\n";

enum { THREADS_AT_ONCE = 16, MAX_STEPS = 1024, MAX_FRAMES = 1024 };

struct block {
    char **first;
    char **end;
};

static void run_block(struct block block);

static _Noreturn void fail(const char *step)
{
    fprintf(stderr, "xnu work: %s: %s\n", step, strerror(errno));
    _exit(70);
}

/* If `step` is `name`, returns its value, which is "1" if it has none. Otherwise NULL. */
static const char *value_of(const char *step, const char *name)
{
    size_t length = strlen(name);
    if (strncmp(step, name, length) != 0)
        return NULL;
    return step[length] == '=' ? step + length + 1 : step[length] ? NULL : "1";
}

static uint64_t number_in(const char *step)
{
    const char *equals = strchr(step, '=');
    char *end;
    if (!equals)
        return 1;
    uint64_t number = strtoull(equals + 1, &end, 0);
    errno = EINVAL;
    if (end == equals + 1 || *end)
        fail(step);
    return number;
}

static void sleep_ms(uint64_t ms)
{
    struct timespec left = {(time_t)(ms / 1000), (long)(ms % 1000) * 1000000};
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

static void block_for(uint64_t ms)
{
    xnu_begin_wait();
    sleep_ms(ms);
    xnu_end_wait(ms * 1000000);
}

/* ---- Steps that run other steps ---- */

static void run_repeatedly(struct block block, uint64_t count)
{
    while (count--)
        run_block(block);
}

static void *thread_main(void *block)
{
    run_block(*(struct block *)block);
    return NULL;
}

static void run_in_threads(struct block block, uint64_t count)
{
    while (count) {
        pthread_t threads[THREADS_AT_ONCE];
        size_t started = 0;
        for (; count && started < THREADS_AT_ONCE; count--) {
            errno = pthread_create(&threads[started++], NULL, thread_main, &block);
            if (errno)
                fail("threads");
        }
        xnu_begin_wait();
        while (started)
            pthread_join(threads[--started], NULL);
        xnu_end_wait(0);
    }
}

static void *background_main(void *copy)
{
    struct block block = *(struct block *)copy;
    free(copy);
    run_block(block);
    return NULL;
}

static void run_in_background(struct block block, uint64_t count)
{
    while (count--) {
        pthread_t thread;
        struct block *copy = malloc(sizeof *copy);
        if (!copy)
            fail("background");
        *copy = block;
        errno = pthread_create(&thread, NULL, background_main, copy);
        if (errno)
            fail("background");
        pthread_detach(thread);
    }
}

static void wait_for(pid_t child)
{
    xnu_begin_wait();
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    xnu_end_wait(0);
}

static void become_daemon(void)
{
    int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
    setsid();
    for (int stream = 0; stream <= STDERR_FILENO; stream++)
        dup2(nowhere, stream);
}

static pid_t start_child(struct block block, bool daemon)
{
    pid_t child = fork();
    if (child < 0)
        fail("fork");
    if (child > 0)
        return child;
    if (daemon)
        become_daemon();
    run_block(block);
    _exit(0);
}

static void run_in_children(struct block block, uint64_t count)
{
    while (count--)
        wait_for(start_child(block, false));
}

static void run_in_daemons(struct block block, uint64_t count)
{
    while (count--)
        start_child(block, true);
}

/* The arguments for running `block` in a new copy of this program. */
static void make_command(char *argv[MAX_STEPS + 3], struct block block)
{
    size_t count = (size_t)(block.end - block.first);
    errno = E2BIG;
    if (count > MAX_STEPS)
        fail("exec");
    argv[0] = "xnu";
    argv[1] = "work";
    memcpy(argv + 2, block.first, count * sizeof *argv);
    argv[2 + count] = NULL;
}

/* By its real name, which is what the process is then called. */
static const char *this_program(char path[4096])
{
    ssize_t length = readlink("/proc/self/exe", path, 4095);
    path[length > 0 ? length : 0] = '\0';
    return path;
}

static void run_in_spawned(struct block block, uint64_t count)
{
    char *argv[MAX_STEPS + 3];
    char path[4096];
    make_command(argv, block);
    while (count--) {
        pid_t child;
        errno = posix_spawn(&child, this_program(path), NULL, NULL, argv, environ);
        if (errno)
            fail("spawn");
        wait_for(child);
    }
}

typedef void block_runner(struct block block, uint64_t count);

static block_runner *runner_for(const char *step)
{
    static const struct {
        const char *name;
        block_runner *run;
    } runners[] = {
        {"repeat", run_repeatedly}, {"threads", run_in_threads}, {"background", run_in_background},
        {"fork", run_in_children},  {"spawn", run_in_spawned},   {"daemon", run_in_daemons},
    };
    for (size_t i = 0; i < sizeof runners / sizeof *runners; i++)
        if (value_of(step, runners[i].name))
            return runners[i].run;
    return NULL;
}

static char **matching_end(struct block rest)
{
    char **step = rest.first;
    for (int depth = 1; step < rest.end; step++) {
        depth += runner_for(*step) ? 1 : strcmp(*step, "end") == 0 ? -1 : 0;
        if (depth == 0)
            break;
    }
    return step;
}

/* ---- Single steps ---- */

static _Noreturn void exec_rest(struct block rest, bool other_program)
{
    char *argv[MAX_STEPS + 3];
    char path[4096];
    make_command(argv, rest);
    if (other_program && argv[2])
        execvp(argv[2], argv + 2);
    else
        execv(this_program(path), argv);
    fail("exec");
}

static void die_by(int signal_number)
{
    sigset_t none;
    sigemptyset(&none);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(signal_number, SIG_DFL);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    raise(signal_number);
}

static void be_busy(void)
{
    static const char *const events[] = {"cycles", "instructions", "INST_BRANCH", "time"};
    for (int ms = 0; ms < 60000; ms++) {
        for (size_t i = 0; i < sizeof events / sizeof *events; i++)
            xnu_do(events[i], 1000000);
        sleep_ms(1);
    }
}

static void print(const char *text)
{
    if (strcmp(text, "pid") == 0)
        printf("%d\n", getpid());
    else if (strcmp(text, "root") == 0)
        printf("%d\n", xnu_is_root());
    else
        puts(text);
    fflush(stdout);
}

static void touch(const char *path)
{
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0)
        fail(path);
    close(file);
}

static void await(const char *path)
{
    xnu_begin_wait();
    for (int ms = 0; access(path, F_OK) != 0; ms++) {
        if (ms == 60000)
            fail(path);
        sleep_ms(1);
    }
    xnu_end_wait(0);
}

static void do_event(const char *step)
{
    char event[128];
    size_t length = strcspn(step, ":=");
    snprintf(event, sizeof event, "%.*s", (int)length, step);
    if (strncmp(step + length, ":k=", 3) == 0)
        xnu_do_in_kernel(event, number_in(step));
    else
        xnu_do(event, number_in(step));
}

static void set_stack(const char *step)
{
    uint64_t frames[MAX_FRAMES];
    size_t count = 0;
    char *end = strchr(step, '=');
    while (end && count < MAX_FRAMES && (count == 0 || *end == ':'))
        frames[count++] = strtoull(end + 1, &end, 0);
    uint64_t hint = end && *end == '/' ? strtoull(end + 1, &end, 0) : 0;
    errno = EINVAL;
    if (!end || *end)
        fail(step);
    xnu_set_stack(frames, count, hint);
}

static void map(const char *step)
{
    const char *kind = value_of(step, "map");
    uint64_t numbers[3] = {0};
    char *end = strchr(step, ':');
    for (size_t i = 0; i < 3 && end && *end == ':'; i++)
        numbers[i] = strtoull(end + 1, &end, 0);
    errno = EINVAL;
    if (!end || (*end && *end != ':'))
        fail(step);
    xnu_map(numbers[0], numbers[1], *kind, *end ? end + 1 : NULL, numbers[2]);
}

/* A reader that has come back for more has dealt with what it had. */
static void await_reader(void)
{
    struct xnu_state state = {.trace_unread = 1};
    uint64_t since = 0;
    char calls[4096] = "";
    for (int ms = 0; !strstr(calls, "kdebug.readtr"); ms++) {
        errno = ETIMEDOUT;
        if (ms == 20000)
            fail("await-reader");
        if (state.trace_unread) {
            xnu_get_state(&state);
            since = xnu_calls();
        } else {
            uint64_t now = xnu_calls();
            xnu_call_log(since, calls, sizeof calls);
            since = now;
        }
        sleep_ms(1);
    }
}

static void run_step(const char *step)
{
    if (value_of(step, "migrate"))
        xnu_migrate((unsigned)number_in(step));
    else if (value_of(step, "stack"))
        set_stack(step);
    else if (value_of(step, "cause"))
        xnu_set_cause(number_in(step));
    else if (value_of(step, "map"))
        map(step);
    else if (value_of(step, "unmap"))
        xnu_unmap(number_in(step));
    else if (value_of(step, "ignore-children"))
        signal(SIGCHLD, SIG_IGN);
    else if (value_of(step, "await-reader"))
        await_reader();
    else if (value_of(step, "block"))
        xnu_block();
    else if (value_of(step, "sleep"))
        block_for(number_in(step));
    else if (value_of(step, "preempt"))
        xnu_preempt(number_in(step));
    else if (value_of(step, "kernel-thread"))
        xnu_create_kernel_thread();
    else if (value_of(step, "set"))
        xnu_set(value_of(step, "set"));
    else if (value_of(step, "print"))
        print(value_of(step, "print"));
    else if (value_of(step, "touch"))
        touch(value_of(step, "touch"));
    else if (value_of(step, "await"))
        await(value_of(step, "await"));
    else if (value_of(step, "failed-exec"))
        execv("/nonexistent/program", (char *[]){"program", NULL});
    else if (value_of(step, "exit"))
        _exit((int)number_in(step));
    else if (value_of(step, "signal"))
        die_by((int)number_in(step));
    else if (value_of(step, "busy"))
        be_busy();
    else
        do_event(step);
}

static void run_block(struct block block)
{
    while (block.first < block.end) {
        const char *step = *block.first++;
        block_runner *run = runner_for(step);
        if (run) {
            char **end = matching_end(block);
            run((struct block){block.first, end}, number_in(step));
            block.first = end < block.end ? end + 1 : end;
        } else if (strcmp(step, "exec") == 0 || strcmp(step, "run") == 0) {
            exec_rest(block, strcmp(step, "run") == 0);
        } else {
            run_step(step);
        }
    }
}

void work_run(char **steps)
{
    char **end = steps;
    while (*end)
        end++;
    run_block((struct block){steps, end});
}
