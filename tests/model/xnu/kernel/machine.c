/* Power-on state, and the few services that every part of the kernel uses. */
#include "machine.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "kperf.h"
#include "process.h"

struct machine *machine;

/* Large, different for every seed, and the same on every run. */
static uint64_t leftover(unsigned seed)
{
    return ((seed + UINT64_C(1)) * UINT64_C(0x9e3779b97f4a7c15) >> 22) | UINT64_C(1) << 42;
}

void machine_start(void)
{
    unsigned seed = 0;
    for (unsigned i = 0; i < CPU_COUNT; i++) {
        struct cpu *cpu = &machine->cpus[i];
        /* The slowest CPUs have the lowest numbers. */
        cpu->level = (CPU_COUNT - 1 - i) * machine->platform.levels / CPU_COUNT;
        cpu->running = NONE;
        for (unsigned k = 0; k < XNU_MAX_COUNTERS; k++) {
            cpu->counter[k] = cpu->at_reload[k] = leftover(seed++);
            cpu->snapshot[0][k] = leftover(seed++) / 4;
            cpu->snapshot[1][k] = leftover(seed++) / 4;
        }
    }
    for (size_t i = 0; i < LENGTH(machine->kpc.scratch); i++)
        machine->kpc.scratch[i] = leftover(seed++);
    machine->kpc.force_holder = NONE;
    machine->faults.miscount_percent = 100;
    machine->faults.miscount_selector = NONE;
    machine->last_thread_id = UINT64_C(1) << 32; /* catches ids that are kept in 32 bits */
    kperf_reset();
    process_start_system();
}

void fatal(const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    dprintf(STDERR_FILENO, "xnu model: %s\n", text);
    _exit(70);
}

void violation(const struct thread *culprit, const char *format, ...)
{
    struct journal *journal = &machine->journal;
    if (!process_of(culprit)->real)
        return;
    if (journal->violations < LENGTH(journal->violation_text)) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(journal->violation_text[journal->violations], sizeof *journal->violation_text,
                  format, arguments);
        va_end(arguments);
    }
    journal->violations++;
}

void copy_text(char *destination, size_t size, const char *text)
{
    size_t length = strnlen(text, size - 1);
    memcpy(destination, text, length);
    destination[length] = '\0';
}

uint64_t ticks_from_ns(uint64_t ns)
{
    if (!machine || is_intel() || machine->platform.rosetta)
        return ns;
    return ns / 125 * 3 + ns % 125 * 3 / 125;
}

uint64_t ns_from_ticks(uint64_t ticks)
{
    if (is_intel() || machine->platform.rosetta)
        return ticks;
    return ticks / 3 * 125 + (ticks % 3 * 125 + 2) / 3;
}

uint64_t ticks_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return ticks_from_ns((uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec);
}
