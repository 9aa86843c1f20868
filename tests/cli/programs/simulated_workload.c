/* Known numbers of instructions, for the tests of --simulate: simulated_workload MODE TURNS */
#include <hwtally/regions.h>

#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ; /* NOLINT(readability-redundant-declaration): macOS has none */

static uint64_t turns;
static char *plain_run[] = {"", "spin", "", NULL};

/* Two instructions a turn, one of them a branch. */
static void spin(void)
{
    uint64_t left = turns;
#if defined(__x86_64__)
    __asm__ volatile("1: decq %0\n jnz 1b" : "+r"(left) : : "cc");
#else
    __asm__ volatile("1: subs %0, %0, #1\n b.ne 1b" : "+r"(left) : : "cc");
#endif
}

static void spin_in(const char *region)
{
    hwtally_begin(region);
    spin();
    hwtally_end(region);
}

static void *work(void *unused)
{
    spin_in("work");
    return unused;
}

static void threads(void)
{
    pthread_t others[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&others[i], NULL, work, NULL);
    for (int i = 0; i < 2; i++)
        pthread_join(others[i], NULL);
}

static void spin_around(pid_t (*split)(void))
{
    spin();
    pid_t child = split();
    spin();
    if (child == 0)
        _exit(0);
    wait(NULL);
}

static void forks(void)
{
    spin_around(fork);
}

static void execs(void)
{
    spin();
    execv("/absent", plain_run);
    execv(plain_run[0], plain_run);
}

static void spawns(void)
{
    pid_t child;
    spin();
    if (posix_spawn(&child, plain_run[0], NULL, NULL, plain_run, environ) == 0)
        wait(NULL);
    if (posix_spawnp(&child, plain_run[0], NULL, NULL, plain_run, environ) == 0)
        wait(NULL);
}

static void kills(void)
{
    spin();
    pid_t child = fork();
    if (child == 0)
        pause();
    if (child > 0 && kill(child, SIGKILL) == 0)
        wait(NULL);
}

static void nested(void)
{
    hwtally_begin("outer");
    spin();
    spin_in("inner");
    spin_in("inner");
    hwtally_end("outer");
    spin();
}

static void fork_in_region(void)
{
    hwtally_begin("outer");
    forks();
    hwtally_end("outer");
}

static void threads_then_fork(void)
{
    threads();
    forks();
}

static void left_open(void)
{
    spin_in("closed");
    hwtally_begin("open");
    spin();
}

static void many_marks(void)
{
    for (int i = 0; i < 200; i++)
        spin_in("often");
}

#ifdef __linux__

#include <sys/syscall.h>

static pid_t fork_directly(void)
{
    return (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
}

static void raw_fork(void)
{
    spin_around(fork_directly);
}

static void raw_exec(void)
{
    spin();
    syscall(SYS_execve, plain_run[0], plain_run, environ);
}

#endif

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {
        {"spin", spin},
        {"threads", threads},
        {"fork", forks},
        {"exec", execs},
        {"spawn", spawns},
        {"kill", kills},
        {"nested", nested},
        {"fork-in-region", fork_in_region},
        {"threads-then-fork", threads_then_fork},
        {"left-open", left_open},
        {"many-marks", many_marks},
#ifdef __linux__
        {"raw-fork", raw_fork},
        {"raw-exec", raw_exec},
#endif
    };
    for (size_t i = 0; argc == 3 && argv[0] && i < sizeof modes / sizeof *modes; i++) {
        if (strcmp(argv[1], modes[i].name) != 0)
            continue;
        turns = strtoull(argv[2], NULL, 10);
        plain_run[0] = argv[0];
        plain_run[2] = argv[2];
        modes[i].run();
        return 0;
    }
    fputs("usage: simulated_workload MODE TURNS\n", stderr);
    return 2;
}
