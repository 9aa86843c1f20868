/*
 * Puts the command on the scripted kernel, for x86.py. Each program that it starts is taken to do
 * the scripted work.
 *
 *   SCRIPTED_MACHINE   a machine's name, then any of: watchdog, user, libpfm, taken=N
 *   SCRIPTED_WORK      lines of "CPU MODE EVENT COUNT EVENT COUNT ...", where MODE is u or k
 */
#include "perf_model.h"
#include "process/launcher.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { WORK_NS = 400000000, SCRIPT_SIZE = 16384 };

static void copy_variable(char script[SCRIPT_SIZE], const char *name)
{
    const char *text = getenv(name);
    if (!text || !hwt_copy(script, SCRIPT_SIZE, text))
        abort();
}

__attribute__((constructor)) static void boot_machine(void)
{
    char script[SCRIPT_SIZE], *rest;
    copy_variable(script, "SCRIPTED_MACHINE");
    perf_model_boot(strtok_r(script, " ", &rest));
    for (const char *word; (word = strtok_r(NULL, " ", &rest));) {
        const char *taken = hwt_skip_prefix_fold(word, "taken=");
        if (taken)
            perf_model_set(PERF_MODEL_TAKEN_COUNTERS, strtol(taken, NULL, 10));
        else if (strcmp(word, "watchdog") == 0)
            perf_model_set(PERF_MODEL_WATCHDOG, 1);
        else if (strcmp(word, "user") == 0)
            perf_model_set(PERF_MODEL_ROOT, 0);
        else if (strcmp(word, "libpfm") == 0)
            perf_model_install_libpfm(dlopen("libpfm.so.4", RTLD_NOW));
        else
            abort();
    }
}

static void run_line(char *line)
{
    char *rest;
    int cpu = (int)strtol(line, &line, 10);
    perf_model_work work = {.ns = WORK_NS, .in_kernel = *strtok_r(line, " ", &rest) == 'k'};
    for (size_t i = 0; (work.does[i].event = strtok_r(NULL, " ", &rest)); i++) {
        if (i + 1 == HWT_LENGTH(work.does))
            abort();
        work.does[i].count = strtoull(rest, &rest, 10);
    }
    perf_model_run_command(launcher_pid(0), cpu, &work);
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
int __real_launcher_wait(size_t number, run_end *end, hwtally_error *err);
int __wrap_launcher_wait(size_t number, run_end *end, hwtally_error *err);

int __wrap_launcher_wait(size_t number, run_end *end, hwtally_error *err)
{
    char script[SCRIPT_SIZE], *rest = script;
    copy_variable(script, "SCRIPTED_WORK");
    for (char *line; (line = strtok_r(rest, "\n", &rest));)
        run_line(line);
    return __real_launcher_wait(number, end, err);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
