/*
 * Stands in front of libc's ways to start a thread, a process or a program, so that the model sees
 * them. Deaths of processes need nothing here: they are looked for whenever someone asks.
 *
 * A sanitizer's own interceptors come first and call these, so this file runs where a sanitizer is
 * not ready for instrumented code, and is built without one.
 */
#include "interpose.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "../kernel/knote.h"
#include "../kernel/process.h"
#include "entry.h"
#include "procfs.h"

enum { MAX_ARGUMENTS = 256 };

typedef int create_function(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
typedef int spawn_function(pid_t *, const char *, const posix_spawn_file_actions_t *,
                           const posix_spawnattr_t *, char *const[], char *const[]);

__attribute__((weak)) void __tsan_init(void);

static create_function *real_pthread_create;
static pid_t (*real_fork)(void);
static int (*real_execve)(const char *, char *const[], char *const[]);
static spawn_function *real_posix_spawn;
static spawn_function *real_posix_spawnp;

/* ---- Threads ---- */

struct launch {
    void *(*start)(void *);
    void *argument;
    struct identity identity;
    int destructor_rounds;
};

static pthread_key_t exit_key;
static struct launch main_thread;

/*
 * Waits for the third of the four rounds of destructors: the program's own may still read the
 * thread's counters in the first two, and sanitizers let go of the thread in the last.
 */
static void thread_is_exiting(void *value)
{
    struct launch *launch = value;
    if (++launch->destructor_rounds < PTHREAD_DESTRUCTOR_ITERATIONS - 1) {
        pthread_setspecific(exit_key, launch);
        return;
    }
    identity_retire();
    if (launch != &main_thread)
        free(launch);
}

static void *run_thread(void *value)
{
    struct launch *launch = value;
    identity_assume(launch->identity);
    if (machine && machine->faults.host_work) {
        struct entry entry;
        enter(&entry); /* so that others can find its clock */
        leave(&entry);
    }
    pthread_setspecific(exit_key, launch);
    return launch->start(launch->argument);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attr, void *(*start_routine)(void *),
                   void *arg)
{
    /* ThreadSanitizer gives attributes to all threads but its own, which may come very early. */
    if (__tsan_init && !attr) {
        create_function *create;
        *(void **)&create = dlsym(RTLD_NEXT, "pthread_create");
        return create(thread, attr, start_routine, arg);
    }
    struct entry entry;
    struct identity identity = {0};
    struct launch *launch = malloc(sizeof *launch);
    if (!launch)
        return EAGAIN;
    if (machine) {
        enter(&entry);
        identity = identity_of(thread_create(entry.caller, process_of(entry.caller)));
        process_of(entry.caller)->threaded = true;
        leave(&entry);
    }
    *launch = (struct launch){start_routine, arg, identity, 0};
    int error = real_pthread_create(thread, attr, run_thread, launch);
    if (!error)
        return 0;
    free(launch);
    if (identity.id) {
        enter(&entry);
        thread_exit(&machine->threads[identity.slot]);
        leave(&entry);
    }
    return error;
}

/* ---- Processes ---- */

/* Parent and child race to record the birth. The child does so when it first needs the model. */
pid_t fork(void)
{
    struct entry entry;
    if (!machine)
        return real_fork();
    enter(&entry); /* so that the child inherits an identity to name as its creator */
    leave(&entry);
    pid_t pid = real_fork();
    if (pid > 0) {
        enter(&entry);
        notice_child(entry.caller, pid);
        leave(&entry);
    }
    return pid;
}

/* As on macOS. */
pid_t vfork(void)
{
    return fork();
}

static const char *last_component(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

static int record_spawn(int error, pid_t child, const char *path, pid_t *pid)
{
    if (!error && pid)
        *pid = child;
    if (!machine)
        return error;
    struct entry entry;
    enter(&entry);
    knote_post(process_of(entry.caller), NOTE_FORK); /* even for a spawn that failed */
    struct process *process = error ? NULL : notice_child(entry.caller, child);
    if (process) {
        process->host_image = 0;
        process_load(process, last_component(path));
    }
    leave(&entry);
    return error;
}

int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *file_actions,
                const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])
{
    pid_t child = 0;
    int error = real_posix_spawn(&child, path, file_actions, attrp, argv, envp);
    return record_spawn(error, child, path, pid);
}

int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *file_actions,
                 const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])
{
    pid_t child = 0;
    int error = real_posix_spawnp(&child, file, file_actions, attrp, argv, envp);
    return record_spawn(error, child, file, pid);
}

/* ---- Programs ---- */

/* XNU gives the new program a new account, without the children that were waited for so far. */
static void forget_children(struct process *process)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    process->child_correction =
        (struct wait_usage){-usage.ru_utime.tv_sec * 1000000000 - usage.ru_utime.tv_usec * 1000,
                            -usage.ru_stime.tv_sec * 1000000000 - usage.ru_stime.tv_usec * 1000,
                            -usage.ru_minflt, -usage.ru_majflt};
}

/* How long this launch of a program waits for the system to scan it. */
static uint32_t scan_ms(uint64_t program)
{
    for (unsigned i = 0; i < machine->scanned_count; i++)
        if (machine->scanned[i] == program)
            return 0;
    if (machine->faults.launch_scan_ms && machine->scanned_count < LENGTH(machine->scanned))
        machine->scanned[machine->scanned_count++] = program;
    return machine->faults.launch_scan_ms;
}

/* The new program may know nothing of the model, so the outcome is foreseen and recorded first. */
int execve(const char *path, char *const argv[], char *const envp[])
{
    if (!machine)
        return real_execve(path, argv, envp);
    uint64_t program = procfs_program(path);
    struct entry entry;
    enter(&entry);
    struct process *process = process_of(entry.caller);
    notice_deaths(entry.caller);
    uint32_t delay_ms = program ? scan_ms(program) : 0;
    if (program) {
        forget_children(process);
        process_exec(entry.caller, last_component(path));
        process->host_image = program;
    } else {
        process_fail_exec(entry.caller);
    }
    leave(&entry);
    if (delay_ms)
        usleep(delay_ms * 1000);
    return real_execve(path, argv, envp);
}

int execv(const char *path, char *const argv[])
{
    return execve(path, argv, environ);
}

/* A file that is no program is given to the shell. */
static void exec_program_or_script(const char *path, char *const argv[], char *const envp[])
{
    execve(path, argv, envp);
    if (errno != ENOEXEC)
        return;
    char *shell_argv[MAX_ARGUMENTS + 2] = {"sh", (char *)path};
    for (size_t i = 1; argv[0] && argv[i] && i < MAX_ARGUMENTS; i++)
        shell_argv[i + 1] = argv[i];
    execve("/bin/sh", shell_argv, envp);
}

/* libc's own search would not come through execve, and each miss must leave its record. */
int execvpe(const char *file, char *const argv[], char *const envp[])
{
    if (!*file || strchr(file, '/')) {
        exec_program_or_script(file, argv, envp);
        return -1;
    }
    const char *directory = getenv("PATH");
    bool denied = false;
    for (directory = directory ? directory : "/usr/bin:/bin";; directory++) {
        char path[PATH_MAX];
        int length = (int)strcspn(directory, ":");
        snprintf(path, sizeof path, "%.*s%s%s", length, directory, length ? "/" : "", file);
        exec_program_or_script(path, argv, envp);
        denied |= errno == EACCES;
        if (errno != EACCES && errno != ENOENT && errno != ENOTDIR)
            return -1;
        directory += length;
        if (!*directory)
            break;
    }
    errno = denied ? EACCES : ENOENT;
    return -1;
}

int execvp(const char *file, char *const argv[])
{
    return execvpe(file, argv, environ);
}

static void gather(char *argv[MAX_ARGUMENTS], const char *first, va_list rest)
{
    argv[0] = (char *)first;
    for (size_t i = 1; argv[i - 1]; i++) {
        if (i == MAX_ARGUMENTS)
            fatal("more than %d arguments to execl", MAX_ARGUMENTS);
        argv[i] = va_arg(rest, char *);
    }
}

int execl(const char *path, const char *arg, ...)
{
    char *argv[MAX_ARGUMENTS];
    va_list rest;
    va_start(rest, arg);
    gather(argv, arg, rest);
    va_end(rest);
    return execv(path, argv);
}

int execlp(const char *file, const char *arg, ...)
{
    char *argv[MAX_ARGUMENTS];
    va_list rest;
    va_start(rest, arg);
    gather(argv, arg, rest);
    va_end(rest);
    return execvp(file, argv);
}

void interpose_prepare(void)
{
    *(void **)&real_pthread_create = dlsym(RTLD_NEXT, "pthread_create");
    *(void **)&real_fork = dlsym(RTLD_NEXT, "fork");
    *(void **)&real_execve = dlsym(RTLD_NEXT, "execve");
    *(void **)&real_posix_spawn = dlsym(RTLD_NEXT, "posix_spawn");
    *(void **)&real_posix_spawnp = dlsym(RTLD_NEXT, "posix_spawnp");
    pthread_key_create(&exit_key, thread_is_exiting);
    pthread_setspecific(exit_key, &main_thread);
}
