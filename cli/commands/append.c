#include "commands/append.h"

#include "formats/results_file.h"
#include "results/file_name.h"
#include "support/errors.h"

#include <errno.h>
#include <string.h>

static const hwt_measurement *find_named(const hwt_measurements *all, const char *name)
{
    for (size_t i = 0; i < all->count; i++)
        if (strcmp(all->items[i].name, name) == 0)
            return &all->items[i];
    return NULL;
}

static void drop_program(hwt_results *results, const char *program)
{
    hwt_measurements *all = &results->measurements;
    size_t kept = 0;
    for (size_t i = 0; i < all->count; i++)
        if (strcmp(*all->items[i].command.items, program) != 0)
            all->items[kept++] = all->items[i];
    all->count = kept;
    kept = 0;
    for (size_t i = 0; i < results->comparison_count; i++)
        if (find_named(all, results->comparisons[i].candidate))
            results->comparisons[kept++] = results->comparisons[i];
    results->comparison_count = kept;
}

int append_read(hwt_results *earlier, const char *json_path, const char *program,
                hwtally_error *err)
{
    *earlier = (hwt_results){0};
    char path[HWT_PATH_SIZE];
    int code = hwt_expand_file_name(path, json_path, err);
    if (code)
        return code;
    if (hwt_output_descriptor(path) >= 0)
        return fail_usage(err, "give --json a file", "--append cannot add to a stream");
    code = results_file_read(path, earlier, err);
    if (code)
        return err->system_error == ENOENT ? HWTALLY_OK : code;
    const hwt_measurements *all = &earlier->measurements;
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i].kind != HWT_BENCHMARK || !all->items[i].command.count ||
            all->items[i].is_old)
            return fail_usage(err, "remove it, or name another file",
                              "%.400s was not saved by `stat --benchmarks --append`", path);
    drop_program(earlier, program);
    return HWTALLY_OK;
}

static bool is_same_machine(const hwt_machine *a, const hwt_machine *b)
{
    if (a->simulator || b->simulator)
        return hwt_same_text(a->simulator, b->simulator) &&
               hwt_same_text(a->architecture, b->architecture);
    return hwt_same_text(a->cpu, b->cpu);
}

/* A command's warnings go with its benchmarks, so that measuring it again replaces them too. */
static void add_benchmark(hwt_results *into, const hwt_measurement *m, const hwt_strings *command,
                          const hwt_strings *warnings)
{
    hwt_measurement *copy = hwt_measurements_add(&into->arena, &into->measurements, NULL);
    if (!copy)
        return;
    *copy = *m;
    copy->command = *command;
    copy->warnings = (hwt_strings){0};
    for (size_t i = 0; i < m->warnings.count; i++)
        hwt_strings_add(&into->arena, &copy->warnings, m->warnings.items[i]);
    for (size_t i = 0; i < warnings->count; i++)
        hwt_strings_add_once(&into->arena, &copy->warnings, warnings->items[i]);
}

int append_results(hwt_results *earlier, const hwt_results *added, const hwt_strings *command,
                   hwtally_error *err)
{
    if (earlier->measurements.count && !is_same_machine(&earlier->machine, &added->machine))
        return fail_usage(err, "remove it, and measure them all alike",
                          "the file to append to is from another CPU, or another simulator");
    earlier->machine = added->machine;
    earlier->created = added->created;
    const hwt_measurements *all = &added->measurements;
    for (const hwt_measurement *m = all->items; m < all->items + all->count; m++) {
        if (m->kind != HWT_BENCHMARK)
            continue;
        const hwt_measurement *namesake = find_named(&earlier->measurements, m->name);
        if (namesake)
            return fail_usage(
                err, "give each benchmark a name of its own, or remove the file if it is stale",
                "the file to append to already has '%.150s', from %.280s", m->name,
                *namesake->command.items);
        add_benchmark(earlier, m, command, &added->warnings);
    }
    for (size_t i = 0; i < added->comparison_count; i++) {
        hwt_comparison *grown = hwt_arena_grow(&earlier->arena, earlier->comparisons,
                                               earlier->comparison_count, sizeof *grown);
        if (!grown)
            break;
        earlier->comparisons = grown;
        grown[earlier->comparison_count++] = added->comparisons[i];
    }
    return earlier->arena.failed || added->arena.failed ? hwt_fail_no_memory(err) : HWTALLY_OK;
}
