#include "case.h"

#include "regions/collect.h"
#include "regions/process.h"

#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct job {
    void (*body)(void);
    char folder[HWT_PATH_SIZE];
} job;

static hwt_results report;

static int run_in_folder(void *argument)
{
    const job *given = argument;
    /* cmocka catches these, and would carry on with the other cases in this child. */
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};
    for (size_t i = 0; i < LENGTH(crashes); i++)
        signal(crashes[i], SIG_DFL);
    setvbuf(stdout, NULL, _IONBF, 0);
    unsetenv(HWT_EVENTS_VARIABLE);
    unsetenv(HWT_JSON_VARIABLE);
    unsetenv("SUDO_UID");
    assert_int_equal(chdir(given->folder), 0);
    given->body();
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

void run_case(void (*body)(void))
{
    job given = {.body = body};
    const char *parent = getenv("TMPDIR");
    snprintf(given.folder, sizeof given.folder, "%s/hwtally-XXXXXX", parent ? parent : "/tmp");
    assert_non_null(mkdtemp(given.folder));
    int status = in_child(run_in_folder, &given);
    assert_int_equal(nftw(given.folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
    if (status == 77)
        skip();
    assert_int_equal(status, 0);
}

static int run_to_exit(void *argument)
{
    int fd = open("stderr", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    assert_int_equal(dup2(fd, STDERR_FILENO), STDERR_FILENO);
    ((const job *)argument)->body();
    exit(0);
}

const char *run_program(void (*body)(void))
{
    int status = in_child(run_to_exit, &(job){.body = body});
    if (status)
        print_error("%s", text_of("stderr"));
    assert_int_equal(status, 0);
    return text_of("stderr");
}

const char *text_of(const char *path)
{
    static char text[1 << 16];
    FILE *file = fopen(path, "r");
    if (!file)
        return NULL;
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

void enable(const char *events)
{
    assert_ok(hwtally_regions_enable(events, NULL, &err));
}

typedef struct worker {
    pthread_t thread;
    void (*body)(size_t number);
    size_t number;
} worker;

static void *run_worker(void *argument)
{
    const worker *self = argument;
    self->body(self->number);
    return NULL;
}

void in_threads(size_t count, void (*body)(size_t number))
{
    worker workers[32];
    assert_true(count <= LENGTH(workers));
    for (size_t i = 0; i < count; i++) {
        workers[i] = (worker){.body = body, .number = i};
        assert_int_equal(pthread_create(&workers[i].thread, NULL, run_worker, &workers[i]), 0);
    }
    for (size_t i = 0; i < count; i++)
        assert_int_equal(pthread_join(workers[i].thread, NULL), 0);
}

const hwt_results *take_report(void)
{
    hwt_arena_free(&report.arena);
    hwt_region_process *process = hwt_region_process_get();
    assert_non_null(process);
    assert_ok(hwt_collect_regions(process, false, &report, &err));
    return &report;
}

const hwt_measurement *region(const char *path)
{
    for (size_t i = 0; i < report.measurements.count; i++)
        if (strcmp(hwt_full_name(&report.arena, &report.measurements.items[i]), path) == 0)
            return &report.measurements.items[i];
    print_error("there is no region '%s'\n", path);
    abort();
}

const hwt_tally *tally_of(const hwt_measurement *measurement, const char *event)
{
    const hwt_tally *tally = hwt_find_tally(measurement, event);
    assert_non_null(tally);
    return tally;
}

const hwtally_metric *metric_of(const hwt_measurement *measurement, const char *name)
{
    const hwtally_metric *metric = hwt_find_metric(measurement, name);
    assert_non_null(metric);
    return metric;
}

bool has_warning(const char *part)
{
    for (size_t i = 0; i < report.warnings.count; i++)
        if (strstr(report.warnings.items[i], part))
            return true;
    return false;
}

void check_tally(const hwt_measurement *measurement, const char *event, uint64_t total,
                 uint64_t self, const char *file, int line)
{
    const hwt_tally *tally = tally_of(measurement, event);
    hwtally_value value = hwt_tally_get(tally);
    check_exact(&value, total, file, line);
    _assert_int_equal((uint64_t)tally->self_sum, self, file, line);
}
