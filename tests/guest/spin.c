/*
 * spin TURNS [CHILDREN]: a command whose instruction count is a constant plus 2 * TURNS. With
 * CHILDREN, each of that many child processes runs the loop instead.
 */
#include "workloads.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    uint64_t turns = argc > 1 ? strtoull(argv[1], NULL, 10) : 0;
    if (turns == 0)
        return 2;
    if (argc == 2) {
        spin(turns);
        return 0;
    }

    for (long children = strtol(argv[2], NULL, 10); children > 0; children--) {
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
