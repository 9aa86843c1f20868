/* Registers a baseline and a variant: PARAMETERS parameters, and a name of NAME_LENGTH bytes. */
#include <hwtally.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void turn(hwtally_bench *bench)
{
    HWTALLY_BENCH_LOOP (bench)
        HWTALLY_KEEP(bench);
}

static size_t setting(const char *variable, size_t most)
{
    const char *text = getenv(variable);
    size_t number = text ? strtoul(text, NULL, 10) : 1;
    return number < most ? number : most;
}

int main(int argc, char **argv)
{
    static char name[2048], parameters[1 << 20];
    memset(name, 'n', setting("NAME_LENGTH", sizeof name - 1));
    for (size_t i = 0, at = 0, count = setting("PARAMETERS", 100000); i < count; i++)
        at += (size_t)snprintf(parameters + at, sizeof parameters - at, "%s%zu", i ? "," : "", i);
    hwtally_benchmark benchmark = {
        .size = sizeof benchmark, .name = name, .function = turn, .parameters = parameters};
    hwtally_bench_register(&benchmark);
    benchmark.name = "variant";
    benchmark.baseline = name;
    hwtally_bench_register(&benchmark);
    return hwtally_bench_main(argc, argv);
}
