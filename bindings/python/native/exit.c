/*
 * Reporting regions and restoring the counters in a process that never reaches exit().
 *
 * A handler of SIGTERM may not make a report, and one written in Python would not run while the
 * main thread is in a long call. So the handler wakes a thread that needs no GIL.
 */
#include "native.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Keeps one thread from ending the process while another writes the report. */
static pthread_mutex_t finishing = PTHREAD_MUTEX_INITIALIZER;

static int wake_pipe[2];
static struct stat wake_files[2];
static _Atomic pid_t watching_process;

/* The program may have closed that end, and opened a file of its own under the same number. */
static bool pipe_has_end(int end)
{
    struct stat now;
    return fstat(wake_pipe[end], &now) == 0 && S_ISFIFO(now.st_mode) &&
           now.st_dev == wake_files[end].st_dev && now.st_ino == wake_files[end].st_ino;
}

static void close_pipe(void)
{
    for (int end = 0; end < 2; end++)
        if (pipe_has_end(end))
            close(wake_pipe[end]);
}

static void finish(void)
{
    pthread_mutex_lock(&finishing);
    hwtally_regions_finish();
    hwtally_restore();
    pthread_mutex_unlock(&finishing);
}

/* Async-signal-safe. */
static void terminate(void)
{
    hwtally_restore();
    signal(SIGTERM, SIG_DFL);
    kill(getpid(), SIGTERM);
}

static void on_sigterm(int number)
{
    (void)number;
    int saved = errno;
    if (getpid() != watching_process || !pipe_has_end(1) || write(wake_pipe[1], "", 1) != 1)
        terminate();
    errno = saved;
}

/* The thread takes no signal, so those of the program still reach its own threads. */
static int start_thread(void *(*function)(void *))
{
    sigset_t all, old;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    int error = pthread_create(&thread, NULL, function, NULL);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    return error ? error : pthread_detach(thread);
}

/* A Pool sends one SIGTERM and then waits, so a report that blocks must not keep a worker alive. */
static void *terminate_after_time_limit(void *unused)
{
    enum { REPORT_SECONDS = 10 };
    sleep(REPORT_SECONDS);
    terminate();
    return unused;
}

static void *await_sigterm(void *unused)
{
    char byte;
    ssize_t size = 0;
    while (pipe_has_end(0) && (size = read(wake_pipe[0], &byte, 1)) < 0 && errno == EINTR)
        continue;
    if (size != 1) {
        /* The program has closed the pipe, so the handler ends the process by itself. */
        watching_process = 0;
        return unused;
    }
    start_thread(terminate_after_time_limit);
    finish();
    terminate();
    return unused;
}

static bool sigterm_goes_to(void (*handler)(int))
{
    struct sigaction action;
    return sigaction(SIGTERM, NULL, &action) == 0 && action.sa_handler == handler;
}

/* The child has no thread to wake. */
static void stop_watching_in_child(void)
{
    pthread_mutex_init(&finishing, NULL);
    if (sigterm_goes_to(on_sigterm))
        signal(SIGTERM, SIG_DFL);
    if (atomic_exchange(&watching_process, 0))
        close_pipe();
}

/* If this fails the worker carries on, and `hwtally stat` says if its regions were lost. */
static PyObject *finish_at_sigterm(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(ignored))
{
    if (!sigterm_goes_to(SIG_DFL) || pipe(wake_pipe) != 0)
        return new_none();
    for (int end = 0; end < 2; end++) {
        fcntl(wake_pipe[end], F_SETFD, FD_CLOEXEC);
        fstat(wake_pipe[end], &wake_files[end]);
    }
    watching_process = getpid();
    if (start_thread(await_sigterm) == 0) {
        atexit(finish);
        sigaction(SIGTERM, &(struct sigaction){.sa_handler = on_sigterm, .sa_flags = SA_RESTART},
                  NULL);
    } else {
        close_pipe();
    }
    return new_none();
}

static PyObject *finish_now(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(ignored))
{
    finish();
    return new_none();
}

int add_exit(PyObject *module)
{
    static PyMethodDef functions[] = {{"finish", finish_now, METH_NOARGS, NULL},
                                      {"finish_at_sigterm", finish_at_sigterm, METH_NOARGS, NULL},
                                      {0}};
    if (pthread_atfork(NULL, NULL, stop_watching_in_child)) {
        PyErr_NoMemory();
        return -1;
    }
    return PyModule_AddFunctions(module, functions);
}
