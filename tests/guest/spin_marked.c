/* spin_marked TURNS: spins once outside any region, once in "outer" and twice in "inner". */
#include "workloads.h"

#include <hwtally/regions.h>

#include <stdlib.h>

int main(int argc, char **argv)
{
    uint64_t turns = argc > 1 ? strtoull(argv[1], NULL, 10) : 0;
    if (turns == 0)
        return 2;
    spin(turns);
    hwtally_begin("outer");
    spin(turns);
    hwtally_begin("inner");
    spin(2 * turns);
    hwtally_end("inner");
    hwtally_end("outer");
    return 0;
}
