/* Three functions, each held back by something else: cache misses, wrong guesses, and sheer work.
 */
#include <stdint.h>
#include <stdlib.h>

#define APART __attribute__((noinline))

enum { LINES = 1 << 15, STEPS = 200000, LINE_WORDS = 8 };

static volatile uint64_t sink;

APART static void chase(const size_t *next)
{
    size_t at = 0;
    for (int i = 0; i < STEPS; i++)
        at = next[at];
    sink = at;
}

APART static void guess(void)
{
    uint64_t random = 1;
    for (int i = 0; i < STEPS; i++) {
        random = random * 6364136223846793005U + 1442695040888963407U;
        if (random >> 63)
            sink = random;
    }
}

APART static void add_up(void)
{
    uint64_t sum = 1;
    for (int i = 0; i < 2 * STEPS; i++)
        sum = sum * 3 + (sum >> 7);
    sink = sum;
}

int main(void)
{
    size_t *next = calloc((size_t)LINES * LINE_WORDS, sizeof *next);
    if (!next)
        return 1;
    /* One cycle through 2 MiB, so that every step is in another line. */
    for (size_t line = 0; line < LINES; line++)
        next[line * LINE_WORDS] = (line * 1029 + 12345) % LINES * LINE_WORDS;
    chase(next);
    guess();
    add_up();
    free(next);
    return 0;
}
