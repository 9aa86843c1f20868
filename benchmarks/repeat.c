/* The least that running a command many times can cost: bench_repeat TIMES COMMAND. */
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>

extern char **environ; /* NOLINT(readability-redundant-declaration): macOS has none */

int main(int argc, char **argv)
{
    for (unsigned long times = argc > 2 ? strtoul(argv[1], NULL, 10) : 0; times > 0; times--) {
        pid_t child;
        if (posix_spawnp(&child, argv[2], NULL, NULL, argv + 2, environ) != 0 ||
            waitpid(child, NULL, 0) < 0)
            return EXIT_FAILURE;
    }
    return argc > 2 ? EXIT_SUCCESS : EXIT_FAILURE;
}
