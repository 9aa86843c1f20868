/*
 * spin TURNS [children|threads COUNT]: a command whose instruction count is a constant plus
 * 2 * TURNS. With a COUNT, that many child processes or threads run the loop instead: each child
 * TURNS times, and the Nth thread N * TURNS times, so that the threads can be told apart. After a
 * last argument `wait`, each thread first reads a byte of input.
 */
#include "workloads.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_THREADS = 64 };

static bool threads_wait;

static int spin_in_children(uint64_t turns, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        pid_t child = fork();
        if (child == 0) {
            spin(turns);
            _exit(0);
        }
        if (child < 0 || waitpid(child, NULL, 0) != child)
            return 1;
    }
    return 0;
}

static void *run_thread(void *turns)
{
    char byte;
    if (!threads_wait || read(STDIN_FILENO, &byte, 1) == 1)
        spin(*(const uint64_t *)turns);
    return NULL;
}

static int spin_in_threads(uint64_t turns, size_t count)
{
    static pthread_t threads[MAX_THREADS];
    static uint64_t shares[MAX_THREADS];
    for (size_t i = 0; i < count; i++) {
        shares[i] = (i + 1) * turns;
        if (pthread_create(&threads[i], NULL, run_thread, &shares[i]))
            return 1;
    }
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}

int main(int argc, char **argv)
{
    uint64_t turns = argc > 1 ? strtoull(argv[1], NULL, 10) : 0;
    size_t count = argc > 3 ? strtoul(argv[3], NULL, 10) : 0;
    if (turns == 0 || count > MAX_THREADS)
        return 2;
    threads_wait = argc > 4;
    if (count == 0) {
        spin(turns);
        return 0;
    }
    return strcmp(argv[2], "threads") == 0 ? spin_in_threads(turns, count)
                                           : spin_in_children(turns, count);
}
