/*
 * A command whose counts are known, for tests on the real kernel. Steps, one to an argument:
 *
 *   touch=PAGES   sleeps=N   burn=MS   name=TEXT   signal=N   exit=CODE
 *   create=FILE   await=FILE
 *   threads=N     the steps that remain, in each of N threads at once
 *   describe=FILE write the arguments that remain, and all else that a process inherits
 */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#ifdef MAC_ON_MODEL
#include <xnu_model.h>
#endif

extern char **environ; /* NOLINT(readability-redundant-declaration): macOS has none */

static void touch(size_t pages)
{
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE), size = pages * page_size;
    char *memory = mmap(NULL, size + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (memory == MAP_FAILED)
        exit(70);
#ifdef MADV_NOHUGEPAGE
    madvise(memory, size, MADV_NOHUGEPAGE);
#endif
    for (size_t at = 0; at < size; at += page_size)
        *(volatile char *)(memory + at) = 1;
    munmap(memory, size + 1);
}

static void nap(long ns)
{
    nanosleep(&(struct timespec){0, ns}, NULL);
}

#ifdef MAC_ON_MODEL
/* The model samples only the mappings and stacks that it is told of. */
static void tell_model_of(void (*function)(long))
{
    extern const char __executable_start[], etext[];
    const uint64_t start = (uintptr_t)__executable_start, frame = (uintptr_t)function + 4;
    xnu_map(start, (uintptr_t)etext - start, 'x', "/proc/self/exe", 0);
    xnu_set_stack(&frame, 1, 0);
}
#endif

/* Profiles must find it by this name. */
__attribute__((noinline)) static void burn(long ms)
{
#ifdef MAC_ON_MODEL
    tell_model_of(burn);
#endif
    struct timespec start, now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    do {
        for (volatile int i = 0; i < 20000; i++)
            continue;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    } while ((now.tv_sec - start.tv_sec) * 1000 + (now.tv_nsec - start.tv_nsec) / 1000000 < ms);
}

static void name_thread(const char *name)
{
#ifdef __APPLE__
    pthread_setname_np(name);
#else
    pthread_setname_np(pthread_self(), name);
#endif
}

static void describe(const char *path, char **arguments)
{
    int descriptors[256];
    for (int fd = 0; fd < 256; fd++)
        descriptors[fd] = fcntl(fd, F_GETFL);
    FILE *out = fopen(path, "w");
    if (!out)
        exit(70);
    for (; *arguments; arguments++)
        fprintf(out, "argument %s\n", *arguments);
    for (char **variable = environ; *variable; variable++)
        fprintf(out, "variable %s\n", *variable);
    for (int fd = 0; fd < 256; fd++)
        if (descriptors[fd] >= 0)
            fprintf(out, "descriptor %d %x\n", fd, (unsigned)descriptors[fd]);
    struct rlimit limit;
    /* A byte converts to the int that macOS takes, and to glibc's unsigned enum. */
    for (unsigned char resource = 0; getrlimit(resource, &limit) == 0; resource++)
        fprintf(out, "limit %d %llu %llu\n", resource, (unsigned long long)limit.rlim_cur,
                (unsigned long long)limit.rlim_max);
    sigset_t blocked;
    struct sigaction action;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < NSIG; number++) {
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            fprintf(out, "ignored %d\n", number);
        if (sigismember(&blocked, number) == 1)
            fprintf(out, "blocked %d\n", number);
    }
    fprintf(out, "umask %o\ngroup %ld\n", (unsigned)umask(0), (long)getpgrp());
    fclose(out);
}

static void *run_steps(void *steps);

static void run_in_threads(long count, char **steps)
{
    pthread_t *threads = calloc((size_t)count, sizeof *threads);
    pthread_attr_t small_stack;
    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, 1 << 17);
    for (long i = 0; i < count; i++)
        if (!threads || pthread_create(&threads[i], &small_stack, run_steps, steps))
            exit(70);
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    free(threads);
}

static void *run_steps(void *steps)
{
    for (char **step = steps; *step; step++) {
        const char *value = *step + strcspn(*step, "=") + 1;
        long number = strtol(value, NULL, 10);
#define IS(name) (strncmp(*step, name "=", sizeof(name)) == 0)
        if (IS("threads")) {
            run_in_threads(number, step + 1);
            break;
        }
        if (IS("describe")) {
            describe(value, step + 1);
            break;
        }
        for (long i = 0; IS("sleeps") && i < number; i++)
            nap(1000000);
        while (IS("await") && access(value, F_OK) != 0)
            nap(20000000);
        if (IS("touch"))
            touch((size_t)number);
        else if (IS("burn"))
            burn(number);
        else if (IS("name"))
            name_thread(value);
        else if (IS("create"))
            close(open(value, O_WRONLY | O_CREAT, 0644));
        else if (IS("signal"))
            raise((int)number);
        else if (IS("exit"))
            exit((int)number);
        else if (!IS("sleeps") && !IS("await"))
            exit(64);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    (void)argc;
    run_steps(argv + 1);
    return 0;
}
