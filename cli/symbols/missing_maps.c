#include "symbols/missing_maps.h"

#include "base/text.h"
#include "profile/names.h"
#include "symbols/symboliser.h"

#include <string.h>

#define NOTABLE_SHARE 0.1

static const struct runtime {
    const char *module;  /* its file's name, without "lib" or a version */
    bool is_interpreter; /* so its programs run without any code being made */
    const char *warning;
} runtimes[] = {
    {"", false,
     "some code was made at run time, and has no names; most JITs have an option that writes them "
     "to /tmp/perf-PID.map"},
    {"node", false, "JavaScript's functions have no names; run `node --perf-basic-prof`"},
    {"jvm", false,
     "Java's methods have no names; give Java 17 or later `-XX:+UnlockDiagnosticVMOptions "
     "-XX:+DumpPerfMapAtExit -XX:+PreserveFramePointer`"},
    {"coreclr", false, ".NET's methods have no names; set DOTNET_PerfMapEnabled=1"},
    {"python", true,
     "these are the interpreter's functions; for Python's own, run `python3 -X perf`, which needs "
     "3.12 or later"},
    {"ruby", true,
     "these are the interpreter's functions; for Ruby's own, run `ruby --yjit-perf`, which needs "
     "3.3 or later"},
};

/* 0 if the module is no runtime that is known here. */
static size_t runtime_of(const char *path)
{
    const char *name = base_name(path);
    name += strncmp(name, "lib", 3) == 0 ? 3 : 0;
    for (size_t i = 1; i < HWT_LENGTH(runtimes); i++) {
        const char *rest = hwt_skip_prefix_fold(name, runtimes[i].module);
        if (rest && !hwt_is_letter(*rest) && *rest != '_')
            return i;
    }
    return 0;
}

typedef struct process_code {
    size_t runtime;
    double in_runtime, unnamed; /* the values of the stacks that have such a frame */
    bool has_names;
} process_code;

static void add_stack(const hwt_profile *p, const profile_stack *stack,
                      const size_t *runtime_by_module, process_code *process)
{
    bool is_in_runtime = false, is_unnamed = false;
    for (size_t i = 0; i < stack->depth; i++) {
        const profile_function *f = function_of(p, stack->frames[i]);
        size_t runtime = runtime_by_module[f->module];
        if (runtime == HWT_ABSENT) {
            is_unnamed |= !f->name;
            process->has_names |= f->name != NULL;
        } else if (runtime) {
            is_in_runtime = true;
            process->runtime = runtime;
        }
    }
    process->in_runtime += is_in_runtime ? (double)stack->weights->value : 0;
    process->unnamed += is_unnamed ? (double)stack->weights->value : 0;
}

void warn_of_missing_maps(const hwt_profile *p, hwt_arena *arena, hwt_strings *warnings)
{
    size_t *by_module = hwt_arena_array(arena, p->module_count, sizeof *by_module);
    process_code *processes = hwt_arena_array(arena, p->process_count, sizeof *processes);
    if (!by_module || !processes)
        return;
    for (size_t i = 0; i < p->module_count; i++) {
        const char *path = p->modules[i].path;
        by_module[i] = strcmp(path, JIT_MODULE) == 0 ? HWT_ABSENT : runtime_of(path);
    }
    double total = 0, missing[HWT_LENGTH(runtimes)] = {0};
    for (size_t i = 0; i < p->stack_count; i++) {
        const profile_stack *stack = &p->stacks[i];
        add_stack(p, stack, by_module, &processes[p->threads[stack->thread].process]);
        total += (double)stack->weights->value;
    }
    for (size_t i = 0; i < p->process_count; i++) {
        const process_code *one = &processes[i];
        bool is_interpreted = reads_jit_maps && runtimes[one->runtime].is_interpreter;
        if (!one->has_names)
            missing[one->runtime] += is_interpreted ? one->in_runtime : one->unnamed;
    }
    for (size_t i = 0; i < HWT_LENGTH(runtimes); i++)
        if (missing[i] > NOTABLE_SHARE * total)
            hwt_strings_add_once(arena, warnings,
                                 reads_jit_maps ? runtimes[i].warning
                                                : "some code was made at run time, and only on "
                                                  "Linux can that be named");
}
