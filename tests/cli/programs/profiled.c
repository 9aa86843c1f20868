/*
 * profiled STEP...: a program to sample, which the tests build in several ways. Its steps:
 *
 *   split     spin three times as long in heavy() as in light()
 *   touch     fault in PAGES pages on one line
 *   threads   touch in two threads, named first and second
 *   fork      touch in a child
 *   exec      start again, with the remaining steps
 *   plugin    touch in ./plugin.so, which is this file too
 *   jit       touch from code made at run time, and name that in a map file
 *   ready     create the file ready
 *   await     wait for the file go
 *   flood     touch 100 times, then create the file flooded
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noinline))
#define INLINED __attribute__((always_inline)) inline

enum { PAGES = 500, STRIDE = 1 << 16, FLOOD_ROUNDS = 100 };

static volatile unsigned long sink;

APART static void spin(void)
{
    /* A local in memory makes GCC give even a leaf its frame. */
    for (volatile unsigned long i = 0; i < 100000; i = i + 1)
        sink = i;
}

APART static void heavy(void)
{
    spin();
    spin();
    spin();
}

APART static void light(void)
{
    spin();
}

APART static void split(void)
{
    for (int round = 0; round < 300; round++) {
        heavy();
        light();
    }
}

static char *fresh_pages(void)
{
    const size_t size = (size_t)PAGES * STRIDE;
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        exit(1);
    madvise(pages, size, MADV_NOHUGEPAGE);
    return (char *)pages;
}

INLINED static void poke(volatile char *byte)
{
    *byte = 1; /* the fault */
}

APART static void touch(void)
{
    char *pages = fresh_pages();
    for (size_t i = 0; i < PAGES; i++)
        poke(pages + i * STRIDE); /* the call */
    munmap(pages, (size_t)PAGES * STRIDE);
}

void *touch_as(void *name);
void *touch_as(void *name)
{
    if (name)
        pthread_setname_np(pthread_self(), (const char *)name);
    touch();
    return NULL;
}

static void threads(void)
{
    static char names[][8] = {"first", "second"};
    pthread_t ids[2];
    for (size_t i = 0; i < 2; i++)
        if (pthread_create(&ids[i], NULL, touch_as, names[i]))
            exit(1);
    for (size_t i = 0; i < 2; i++)
        pthread_join(ids[i], NULL);
}

static void touch_in_child(void)
{
    if (fork() == 0) {
        touch();
        _exit(0);
    }
    wait(NULL);
}

static void plugin(void)
{
    void *library = dlopen("./plugin.so", RTLD_NOW);
    void *address = library ? dlsym(library, "touch_as") : NULL, *(*function)(void *);
    if (!address)
        exit(1);
    memcpy(&function, &address, sizeof function);
    function(NULL);
    dlclose(library);
}

static void jit(void)
{
    /* Stores a byte at its argument, and returns. */
#ifdef __aarch64__
    static const unsigned code[] = {0x3900001f, 0xd65f03c0};
#else
    static const unsigned char code[] = {0xc6, 0x07, 0x01, 0xc3};
#endif
    char path[64], *pages = fresh_pages(), *copy = fresh_pages();
    void (*function)(char *);
    memcpy(copy, code, sizeof code);
    __builtin___clear_cache(copy, copy + sizeof code);
    snprintf(path, sizeof path, "/tmp/perf-%d.map", (int)getpid());
    FILE *map = fopen(path, "w");
    if (!map || mprotect(copy, STRIDE, PROT_READ | PROT_EXEC))
        exit(1);
    fprintf(map, "nonsense\n%p 8 replaced\n%p 8 JS:*made up\n", (void *)copy, (void *)copy);
    /* What follows the first 4,096 bytes is not a line of its own. */
    fprintf(map, "%4096s%p 8 overflow\n", "", (void *)copy);
    fclose(map);
    memcpy(&function, &copy, sizeof function);
    for (size_t i = 0; i < PAGES; i++)
        function(pages + i * STRIDE);
}

static void ready(void)
{
    close(creat("ready", 0644));
}

static void await(void)
{
    while (access("go", F_OK) != 0 && access("release", F_OK) != 0)
        usleep(2000);
}

static void flood(void)
{
    for (int round = 0; round < FLOOD_ROUNDS; round++)
        touch();
    close(creat("flooded", 0644));
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*take)(void);
    } steps[] = {{"split", split},         {"touch", touch},   {"threads", threads},
                 {"fork", touch_in_child}, {"plugin", plugin}, {"jit", jit},
                 {"ready", ready},         {"await", await},   {"flood", flood}};
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "exec") == 0) {
            argv[i] = argv[0];
            return execv(argv[0], argv + i);
        }
        for (size_t s = 0; s < sizeof steps / sizeof *steps; s++)
            if (strcmp(argv[i], steps[s].name) == 0)
                steps[s].take();
    }
    return 0;
}
