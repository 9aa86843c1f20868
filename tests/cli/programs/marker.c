/*
 * A command with regions whose counts are known. Steps, one to an argument:
 *
 *   begin=NAME   end=NAME   items=N (of the next end)
 *   work=N       N times the scale: fresh pages or, on the XNU model, branches
 *   threads=N    the steps that remain, in N threads at once, at scales 1 to N
 *   forks=N      the steps that remain, in N children in turn and then in this process
 *   repeat       the steps that remain, as many times as the scale, each at scale 1
 *   level=N      on the XNU model, move to a core of that kind
 *   rank         the scale is the MPI rank plus 1
 *   tally=FILE   the scale is how many times this step has been taken, by any process
 *   only=N       stop here unless the scale is N
 *   child-signal=N   signal=N   exit=CODE   _exit=CODE   create=FILE   await=FILE
 */
#include <hwtally/regions.h>

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef ON_XNU_MODEL
#include "xnu_model.h"
#endif

enum { MOST_THREADS = 64, MOST_PAGES = 8192 };

typedef struct script {
    char **steps;
    uint64_t scale, items;
    volatile char *fresh;
    size_t page_size;
    bool is_child;
} script;

static void work(script *s, uint64_t amount)
{
#ifdef ON_XNU_MODEL
    (void)s;
    xnu_do("INST_BRANCH", amount);
    xnu_do("instructions", 6 * amount);
    xnu_do("cycles", 3 * amount);
#else
    for (; amount > 0; amount--, s->fresh += s->page_size)
        *s->fresh = 1;
#endif
}

static void *run(void *argument);

static void run_in_threads(const script *s, uint64_t count)
{
    pthread_t threads[MOST_THREADS];
    script scripts[MOST_THREADS];
    for (uint64_t i = 0; i < count; i++) {
        scripts[i] = (script){.steps = s->steps, .scale = i + 1};
        if (pthread_create(&threads[i], NULL, run, &scripts[i]))
            exit(70);
    }
    for (uint64_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void fork_children(script *s, uint64_t count)
{
    for (uint64_t i = 0; i < count && !s->is_child; i++) {
        pid_t child = fork();
        s->is_child = child == 0;
        if (child != 0 && waitpid(child, NULL, 0) != child)
            exit(70);
    }
}

static uint64_t tally(const char *path)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND, 0666);
    if (fd < 0 || write(fd, "x", 1) != 1)
        exit(70);
    off_t size = lseek(fd, 0, SEEK_CUR);
    close(fd);
    return (uint64_t)size;
}

static uint64_t rank(void)
{
    const char *text = getenv("OMPI_COMM_WORLD_RANK");
    return text ? strtoull(text, NULL, 10) : 0;
}

#define IS(name) (strncmp(step, name, strlen(name)) == 0)

static void take_step(script *s, const char *step, const char *value, uint64_t number)
{
    if (IS("begin="))
        hwtally_begin(value);
    else if (IS("end="))
        hwtally_end_items(value, s->items);
    else if (IS("work="))
        work(s, number * s->scale);
    else if (IS("forks="))
        fork_children(s, number);
#ifdef ON_XNU_MODEL
    else if (IS("level="))
        xnu_migrate((unsigned)number);
#endif
    else if (IS("rank"))
        s->scale = rank() + 1;
    else if (IS("tally="))
        s->scale = tally(value);
    else if (IS("create="))
        close(open(value, O_WRONLY | O_CREAT, 0644));
    else if (IS("signal=") || (IS("child-signal=") && s->is_child))
        raise((int)number);
    else if (IS("exit="))
        exit((int)number);
    else if (IS("_exit="))
        _exit((int)number);
    while (IS("await=") && access(value, F_OK) != 0)
        nanosleep(&(struct timespec){0, 5000000}, NULL);
    s->items = IS("items=") ? number * s->scale : 0;
}

static void *run(void *argument)
{
    script *s = argument;
    s->page_size = (size_t)sysconf(_SC_PAGESIZE);
    size_t size = MOST_PAGES * s->page_size;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (memory == MAP_FAILED)
        exit(70);
#ifdef MADV_NOHUGEPAGE
    madvise(memory, size, MADV_NOHUGEPAGE);
#endif
    s->fresh = memory;
    while (*s->steps) {
        const char *step = *s->steps++, *value = strchr(step, '=') ? strchr(step, '=') + 1 : "";
        uint64_t number = strtoull(value, NULL, 10);
        if (IS("threads="))
            run_in_threads(s, number);
        for (uint64_t i = 0; IS("repeat") && i < s->scale; i++)
            run(&(script){.steps = s->steps, .scale = 1});
        if (IS("threads=") || IS("repeat") || (IS("only=") && number != s->scale))
            break;
        take_step(s, step, value, number);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    (void)argc;
    run(&(script){.steps = argv + 1, .scale = 1});
    return 0;
}
