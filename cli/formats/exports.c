#include "formats/exports.h"

#include "formats/causes_json.h"
#include "formats/profile_writer.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/invoker.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void write_json(const export_job *job)
{
    hwt_results_write(job->results, job->out,
                      &(hwt_extra_members){write_profile, write_causes, job->scratch});
}

static bool has_wall_time(const hwt_results *results)
{
    for (size_t i = 0; i < results->measurements.count; i++) {
        const hwt_tally *wall = hwt_find_tally(&results->measurements.items[i], "wall-time");
        if (wall && wall->divisor)
            return true;
    }
    return false;
}

hwt_measurements only_profile(const hwt_results *results)
{
    hwt_measurements found = {0};
    for (size_t i = 0; i < results->measurements.count; i++) {
        hwt_measurement *m = &results->measurements.items[i];
        if (!m->profile)
            continue;
        found.items = found.count ? found.items : m;
        if (m != found.items + found.count++ || m->is_old != found.items->is_old ||
            strcmp(m->name, found.items->name) != 0)
            return (hwt_measurements){0};
    }
    return found;
}

#define FORMAT(name, option, scope, help) \
    {option, offsetof(export_paths, name##_path), write_##name, scope},

static const struct format {
    const char *option;
    size_t offset;
    export_writer *write;
    enum { ANY_RESULTS, COUNTS, WALL_TIMES, ONE_PROFILE } scope;
} formats[] = {EXPORTS(FORMAT)};

static const char *path_of(const export_paths *given, const struct format *f)
{
    return *(const char *const *)(const void *)((const char *)given + f->offset);
}

static bool starts_like_a_program(const char *path)
{
    /* A script, ELF, and Mach-O for one CPU or for several. */
    static const char *const starts[] = {"#!", "\177ELF", "\317\372\355\376", "\312\376\272\276"};
    char start[5] = "";
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    bool is_read = read(fd, start, sizeof start - 1) > 0;
    close(fd);
    for (size_t i = 0; is_read && i < HWT_LENGTH(starts); i++)
        if (strncmp(start, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

/* On some mounts every file is executable, so that alone is not held against a data file's name. */
static bool is_program(const char *path)
{
    static const char *const data_endings[] = {".json",   ".jsonl", ".csv", ".tsv",
                                               ".md",     ".html",  ".txt", ".log",
                                               ".folded", ".pprof", ".pb",  ".gz"};
    struct stat about;
    if (hwt_output_descriptor(path) >= 0 || stat(path, &about) < 0 || !S_ISREG(about.st_mode))
        return false;
    bool may_run = about.st_size > 0 && (about.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH));
    for (size_t i = 0; i < HWT_LENGTH(data_endings); i++)
        may_run &= !hwt_ends_with_fold(path, data_endings[i]);
    return may_run || starts_like_a_program(path);
}

/* `stat --json ./prog input` is an easy slip. */
static int refuse_program(const char *path, hwtally_error *err)
{
    if (!path || !is_program(path))
        return HWTALLY_OK;
    return fail_usage(err, "put a file for the results after the option, or - for standard output",
                      "'%.400s' is a program, and the results would overwrite it", path);
}

int exports_check(const export_paths *given, const char *text_path, hwtally_error *err)
{
    const char *paths[HWT_LENGTH(formats)];
    invoker_become();
    int code = refuse_program(text_path, err);
    for (size_t i = 0; i < HWT_LENGTH(formats) && !code; i++) {
        paths[i] = path_of(given, &formats[i]);
        code = refuse_program(paths[i], err);
        if (!code && paths[i] && text_path && outputs_collide(paths[i], text_path))
            code = fail_usage(err, "give each its own file", "two outputs would go to '%.400s'",
                              paths[i]);
    }
    invoker_leave();
    return code ? code : files_check(paths, HWT_LENGTH(paths), err);
}

static int check_bencher_name(const char *name, hwtally_error *err)
{
    if (name[strspn(name, " \t\r\n")])
        return HWTALLY_OK;
    return fail_usage(
        err, "measure with a name after -n; if a variable should give it, check that it is set",
        "a measurement's name is empty, and Bencher rejects that");
}

int exports_check_name(const export_paths *given, const char *name, hwtally_error *err)
{
    return given->bencher_path && name ? check_bencher_name(name, err) : HWTALLY_OK;
}

bool exports_are_wanted(const export_paths *given)
{
    for (size_t i = 0; i < HWT_LENGTH(formats); i++)
        if (path_of(given, &formats[i]))
            return true;
    return false;
}

FILE *exports_text_stream(const export_paths *given)
{
    for (size_t i = 0; i < HWT_LENGTH(formats); i++)
        if (is_standard_output(path_of(given, &formats[i])))
            return stderr;
    return stdout;
}

static int save(const struct format *f, const char *path, const hwt_results *results,
                const profile_options *shown, hwtally_error *err)
{
    if (f->scope == WALL_TIMES && !has_wall_time(results))
        return fail_usage(err, "count wall-time too",
                          "%s's format holds wall times, and these results have none", f->option);
    if (f->scope == ONE_PROFILE && !only_profile(results).count)
        return fail_usage(err, "give one file that `hwtally record` saved",
                          "--%s takes exactly one profile", f->option);
    hwt_output output;
    int code = HWTALLY_OK;
    for (size_t i = 0; f->write == write_bencher && i < results->measurements.count && !code; i++)
        if (results->measurements.items[i].path.count <= 1)
            code = check_bencher_name(results->measurements.items[i].name, err);
    if (!code)
        code = file_open(&output, path, HWT_REPLACE_WHEN_WHOLE, err);
    if (code)
        return code;
    hwt_arena scratch = {0};
    f->write(&(export_job){output.stream, results, shown, &scratch});
    output.lacked_memory = scratch.failed;
    hwt_arena_free(&scratch);
    return file_close(&output, err);
}

int exports_save(const export_paths *given, const hwt_results *results,
                 const profile_options *shown, hwtally_error *err)
{
    int first_code = results->arena.failed ? hwt_fail_no_memory(err) : HWTALLY_OK;
    for (size_t i = 0; i < HWT_LENGTH(formats) && !results->arena.failed; i++) {
        const char *path = path_of(given, &formats[i]);
        int code =
            path ? save(&formats[i], path, results, shown, first_code ? NULL : err) : HWTALLY_OK;
        first_code = first_code ? first_code : code;
    }
    return first_code;
}
