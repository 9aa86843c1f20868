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
#include <stdlib.h>
#include <unistd.h>

/* Keeps one thread from ending the process while another writes the report. */
static pthread_mutex_t finishing = PTHREAD_MUTEX_INITIALIZER;

static int wake_pipe[2];
static pid_t watching_process;

static void finish(void)
{
    pthread_mutex_lock(&finishing);
    hwtally_regions_finish();
    hwtally_restore();
    pthread_mutex_unlock(&finishing);
}

static void terminate(void)
{
    signal(SIGTERM, SIG_DFL);
    kill(getpid(), SIGTERM);
}

static void on_sigterm(int number)
{
    (void)number;
    int saved = errno;
    if (getpid() != watching_process || write(wake_pipe[1], "", 1) != 1)
        terminate();
    errno = saved;
}

static void *await_sigterm(void *unused)
{
    char byte;
    ssize_t size;
    while ((size = read(wake_pipe[0], &byte, 1)) < 0 && errno == EINTR)
        continue;
    /* If the program has closed the pipe, the handler ends the process by itself. */
    watching_process = size == 1 ? watching_process : 0;
    if (size == 1) {
        finish();
        terminate();
    }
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
}

/* The thread takes no signal, so those of the program still reach its own threads. */
static int start_thread(void)
{
    sigset_t all, old;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    int error = pthread_create(&thread, NULL, await_sigterm, NULL);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    return error ? error : pthread_detach(thread);
}

/* If this fails the worker carries on, and `hwtally stat` says if its regions were lost. */
static PyObject *finish_at_sigterm(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(ignored))
{
    if (!sigterm_goes_to(SIG_DFL) || pipe(wake_pipe) != 0)
        return new_none();
    fcntl(wake_pipe[0], F_SETFD, FD_CLOEXEC);
    fcntl(wake_pipe[1], F_SETFD, FD_CLOEXEC);
    watching_process = getpid();
    if (start_thread() == 0) {
        atexit(finish);
        sigaction(SIGTERM, &(struct sigaction){.sa_handler = on_sigterm, .sa_flags = SA_RESTART},
                  NULL);
    } else {
        close(wake_pipe[0]);
        close(wake_pipe[1]);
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
