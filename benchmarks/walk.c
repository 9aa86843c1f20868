/* A command whose time goes on loads that each wait for the one before: bench_walk KIB STEPS. */
#include <stdint.h>
#include <stdlib.h>

enum { LINE_SIZE = 64, LINE_WORDS = LINE_SIZE / sizeof(size_t) };

int main(int argc, char **argv)
{
    size_t lines = argc == 3 ? strtoul(argv[1], NULL, 10) * 1024 / LINE_SIZE : 0;
    size_t *next = lines ? calloc(lines, LINE_SIZE) : NULL, at = 0;
    if (!next)
        return 2;
    /* With a power of two lines, this is one cycle through them all. */
    for (size_t line = 0; line < lines; line++)
        next[line * LINE_WORDS] = (line * 1664525 + 1013904223) % lines * LINE_WORDS;
    for (uint64_t steps = strtoull(argv[2], NULL, 10); steps > 0; steps--)
        at = next[at];
    free(next);
    return at == 1;
}
