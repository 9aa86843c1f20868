/* bench_read_loop READS: reads a handle that many times, for the simulator to count. */
#include <hwtally.h>

#include <stdlib.h>

int main(int argc, char **argv)
{
    hwtally_counters *counters;
    if (argc != 2 || hwtally_open(&counters, "instructions", NULL, NULL) ||
        hwtally_start(counters, NULL))
        return 1;
    hwtally_snapshot snapshot;
    for (long reads = strtol(argv[1], NULL, 10); reads > 0; reads--) {
        hwtally_read(counters, &snapshot);
        HWTALLY_KEEP(&snapshot);
    }
    hwtally_close(counters);
    return 0;
}
