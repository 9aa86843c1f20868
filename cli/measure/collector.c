#include "measure/collector.h"

#include "metrics/derived.h"
#include "results/cores.h"
#include "results/file_name.h"
#include "support/invoker.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *events_variable(const hwt_event_list *events, hwt_arena *arena)
{
    size_t size = sizeof HWT_EVENTS_VARIABLE + 1 + events->count * (HWT_MAX_EVENT_NAME + 3);
    char *text = hwt_arena_array(arena, size, 1);
    for (size_t i = 0; text && i < events->count; i++) {
        const hwt_event *event = &events->items[i];
        bool opens = event->group && (i == 0 || event[-1].group != event->group);
        bool closes = event->group && (i + 1 == events->count || event[1].group != event->group);
        hwt_append(text, size, "%s%s%s%s", i ? "," : HWT_EVENTS_VARIABLE "=", opens ? "{" : "",
                   event->name, closes ? "}" : "");
    }
    return text;
}

static bool is_removed(const char *folder)
{
    return !*folder || rmdir(folder) == 0 || errno == ENOENT;
}

static bool remove_shared_folder(const collector *c)
{
    char path[sizeof c->shared + sizeof HWT_LOSS_FILE];
    if (!*c->shared)
        return true;
    hwt_format(path, sizeof path, "%s/" HWT_LOSS_FILE, c->shared);
    unlink(path);
    hwt_copy_part(path, sizeof path, c->shared, hwt_folder_length(c->shared));
    return is_removed(c->shared) && is_removed(path);
}

/* Only the command learns its name. The caller has the command's rights, and only a command that is
 * root can become another user, who must then be able to write there. */
static bool make_shared_folder(collector *c)
{
    char outer[] = HWT_OWN_FOLDER_PREFIX "XXXXXX", path[sizeof c->shared + 16];
    uint64_t secret[2];
    if (getentropy(secret, sizeof secret) != 0 || !mkdtemp(outer))
        return false;
    hwt_format(c->shared, sizeof c->shared, "%s/%016" PRIx64 "%016" PRIx64, outer, secret[0],
               secret[1]);
    hwt_format(path, sizeof path, "%s/" HWT_LOSS_FILE, c->shared);
    int fd = mkdir(c->shared, 0700) == 0 ? open(path, O_WRONLY | O_CREAT | O_EXCL, 0600) : -1;
    if (fd < 0)
        return false;
    bool is_made =
        ftruncate(fd, sizeof c->loss_word) == 0 &&
        (geteuid() != 0 || invoker_get() ||
         (fchmod(fd, 0666) == 0 && chmod(c->shared, 01777) == 0 && chmod(outer, 0711) == 0));
    close(fd);
    return is_made;
}

/* A process that is still running may add a file between the two steps. */
static void remove_folder(collector *c)
{
    for (int attempt = 0; attempt < 8; attempt++) {
        collector_discard_run(c);
        invoker_become();
        bool is_gone = remove_shared_folder(c);
        is_gone &= is_removed(c->folder);
        invoker_leave();
        if (is_gone)
            return;
    }
}

/* A signal handler cannot list a folder, so a process waits for hwtally to end, however it does. */
static void start_cleaner(collector *c)
{
    int ends[2];
    if (pipe(ends) < 0)
        return;
    sigset_t all, old_mask;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &old_mask);
    pid_t pid = fork();
    if (pid == 0) {
        char byte;
        setsid();
        close(ends[1]);
        if (read(ends[0], &byte, 1) == 0)
            remove_folder(c);
        _exit(0);
    }
    sigprocmask(SIG_SETMASK, &old_mask, NULL);
    close(ends[0]);
    if (pid < 0) {
        close(ends[1]);
        return;
    }
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    c->cleaner = pid;
    c->cleaner_pipe = ends[1];
}

int collector_open(collector *c, request *r, program *p, results_reader *reader, hwtally_error *err)
{
    *c = (collector){.read = reader, .request = r};
    if (r->events.count > HWTALLY_MAX_EVENTS)
        return hwt_fail(err, HWTALLY_ERR_LIMIT, "count fewer, and run again for the rest",
                        "regions count at most %d events, and this is %zu", HWTALLY_MAX_EVENTS,
                        r->events.count);
    /* Not TMPDIR: the length of the path would move simulated counts. */
    char folder[] = HWT_OWN_FOLDER_PREFIX "XXXXXX",
         variable[sizeof c->shared + sizeof HWT_SHARED_COLLECTOR_VARIABLE];
    invoker_become();
    bool is_made =
        mkdtemp(folder) && hwt_copy(c->folder, sizeof c->folder, folder) && make_shared_folder(c);
    invoker_leave();
    if (!is_made)
        return hwt_fail_errno(err, HWTALLY_ERR_SYSTEM, errno,
                              "make /tmp writable, or run the program alone with " HWT_JSON_VARIABLE
                              "=FILE",
                              "cannot make a folder in /tmp for the regions");
    start_cleaner(c);
    hwt_format(variable, sizeof variable, HWT_COLLECTOR_VARIABLE "=%s", folder);
    hwt_arena *arena = &r->events.arena;
    const char *events = events_variable(&r->events, arena);
    hwt_strings_add(arena, &p->variables, variable);
    hwt_format(variable, sizeof variable, HWT_SHARED_COLLECTOR_VARIABLE "=%s", c->shared);
    hwt_strings_add(arena, &p->variables, variable);
    hwt_strings_add(arena, &p->variables, events ? events : "");
    return arena->failed ? hwt_fail_no_memory(err) : HWTALLY_OK;
}

/* What one run's processes reported. */
typedef struct run_reports {
    results_reader *read;
    const meter *meter;
    hwt_merger sum;
    bool has_gap;
    bool has_unreachable; /* some process could use neither folder */
} run_reports;

static void read_report(run_reports *h, const char *path, pid_t pid)
{
    hwt_results *sum = &h->sum.results, one = {0};
    hwtally_error err;
    struct stat status;
    bool is_written = lstat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
    char number[16] = "";
    if (readlink(path, number, sizeof number - 1) > 0)
        hwt_fail(&err, HWTALLY_ERR_SYSTEM, "", "it could not save them: %s",
                 strerror((int)strtol(number, NULL, 10)));
    else if (!is_written)
        hwt_fail(&err, HWTALLY_ERR_SYSTEM, "",
                 "it %swas killed, called _exit or exec, or is still running",
                 h->has_unreachable ? "could not reach hwtally's folder, " : "");
    if (is_written && h->read(path, &one, &err) == HWTALLY_OK) {
        if (h->meter->ops->amend_regions)
            h->meter->ops->amend_regions(h->meter, pid, &one);
        hwt_merger_add_results(&h->sum, &one, NULL);
        sum->arena.failed |= one.arena.failed;
        h->has_gap |= one.has_lost_regions;
    } else {
        char text[sizeof err.cause + 64];
        hwt_format(text, sizeof text, "the regions of process %d are lost: %s", (int)pid,
                   err.cause);
        hwt_add_warning_from(&sum->arena, &sum->warnings, NULL, text);
        h->has_gap = true;
    }
    hwt_arena_free(&one.arena);
}

/* A process that is killed while it saves leaves a file of another name. */
static bool is_report(const char *name)
{
    return hwt_is_digit(*name) && !strchr(name, '.');
}

/* The order in which processes were born is the nearest thing to the program's order. */
static int by_pid(const struct dirent **a, const struct dirent **b)
{
    long left = strtol((*a)->d_name, NULL, 10), right = strtol((*b)->d_name, NULL, 10);
    return (left > right) - (left < right);
}

/* A process that outlives its run fills its file later, when it would pass for another run's. */
static bool is_of_earlier_run(collector *c, const char *name)
{
    uint64_t key = hwt_hash_text(0, name);
    if (hwt_map_get(&c->seen, key) != HWT_ABSENT)
        return true;
    c->runs.results.arena.failed |= !hwt_map_put(&c->seen, key, 0);
    return false;
}

/* Moves the second folder's files to the first, less their suffix. An empty one replaces nothing.
 */
static void gather_shared_files(const collector *c)
{
    DIR *shared = *c->shared ? opendir(c->shared) : NULL;
    for (const struct dirent *entry; shared && (entry = readdir(shared));) {
        const char *name = entry->d_name;
        char path[sizeof c->folder + 256];
        struct stat status;
        if (*name == '.' || fstatat(dirfd(shared), name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        hwt_format(path, sizeof path, "%s/%.*s", c->folder, (int)strcspn(name, "."), name);
        bool is_wanted = (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode)) &&
                         (status.st_size > 0 || lstat(path, &status) != 0);
        if (!is_wanted || renameat(dirfd(shared), name, AT_FDCWD, path) != 0)
            unlinkat(dirfd(shared), name, 0);
    }
    if (shared)
        closedir(shared);
}

static void note_lost_processes(collector *c, run_reports *h)
{
    char path[sizeof c->shared + sizeof HWT_LOSS_FILE];
    hwt_format(path, sizeof path, "%s/" HWT_LOSS_FILE, c->shared);
    uint64_t earlier = c->loss_word;
    int fd = *c->shared ? open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK) : -1;
    if (fd < 0)
        return;
    /* A file that has been cut short can no longer rule a loss out. */
    bool is_whole = read(fd, &c->loss_word, sizeof earlier) == sizeof earlier;
    close(fd);
    if (!h || (is_whole && c->loss_word == earlier))
        return;
    hwt_strings_add_once(
        &h->sum.results.arena, &h->sum.results.warnings,
        is_whole ? "the regions of a process are lost: it could not reach hwtally's folder "
                   "in /tmp, as after closing all descriptors and changing its root folder"
                 : "a file of hwtally's in /tmp was truncated, so it cannot tell whether regions "
                   "are lost");
    h->has_gap = h->has_unreachable = true;
}

/* The files are read first unless h is NULL. */
static void empty_folder(collector *c, run_reports *h)
{
    struct dirent **entries = NULL;
    invoker_become();
    gather_shared_files(c);
    note_lost_processes(c, h);
    int count = *c->folder ? scandir(c->folder, &entries, NULL, by_pid) : 0;
    if (h && count < 0) {
        hwt_strings_add_once(
            &h->sum.results.arena, &h->sum.results.warnings,
            "the regions of a run are lost: their folder in /tmp could not be read");
        h->has_gap = true;
    }
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        char path[sizeof c->folder + 256];
        hwt_format(path, sizeof path, "%s/%s", c->folder, name);
        if (is_report(name) && !is_of_earlier_run(c, name) && h)
            read_report(h, path, (pid_t)strtol(name, NULL, 10));
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            unlink(path);
        free(entries[i]);
    }
    invoker_leave();
    free(entries);
}

void collector_discard_run(collector *c)
{
    empty_folder(c, NULL);
}

void collector_close(collector *c)
{
    if (*c->folder)
        remove_folder(c);
    if (c->cleaner) {
        kill(c->cleaner, SIGKILL);
        waitpid(c->cleaner, NULL, 0);
        close(c->cleaner_pipe);
    }
    hwt_map_free(&c->seen);
    hwt_map_free(&c->runs.by_key);
    hwt_arena_free(&c->runs.results.arena);
    *c = (collector){0};
}

/* A region that a run never entered counted 0 in it. */
static void pad_runs(hwt_arena *arena, hwt_tally *tally, hwtally_value like, size_t run_count)
{
    like.count = like.efficiency_count = 0;
    while (tally->run_count < run_count && !arena->failed)
        hwt_tally_add_run(arena, tally, &like);
}

static void add_run(collector *c, const hwt_measurement *region)
{
    hwt_arena *arena = &c->runs.results.arena;
    size_t index = hwt_merger_place_like(&c->runs, region);
    if (index == HWT_ABSENT)
        return;
    hwt_measurement *all = &c->runs.results.measurements.items[index];
    if (!all->events) {
        all->events = hwt_arena_array(arena, region->event_count, sizeof *all->events);
        all->event_count = all->events ? region->event_count : 0;
    }
    for (size_t i = 0; i < all->event_count && i < region->event_count; i++) {
        hwt_tally *tally = &all->events[i];
        const hwt_tally *part = &region->events[i];
        if (!tally->name)
            *tally = (hwt_tally){.name = hwt_arena_copy(arena, part->name),
                                 .native = hwt_arena_copy(arena, part->native),
                                 .unit = part->unit,
                                 .empty_cost = part->empty_cost};
        hwtally_value value = hwt_tally_get(part);
        if (tally->name && strcmp(tally->name, part->name) != 0)
            value = (hwtally_value){.reason = "a run counted other events",
                                    .remedy = "do not set " HWT_EVENTS_VARIABLE " in the command"};
        pad_runs(arena, tally, value, c->run_count);
        hwt_tally_add_run(arena, tally, &value);
        if (value.status != HWTALLY_UNAVAILABLE)
            hwt_tally_add_cores_of(arena, tally, part);
        tally->self_sum += value.status == HWTALLY_UNAVAILABLE ? 0 : part->self_sum;
    }
    all->calls += region->calls;
    all->items += region->items;
    if (region->thread_count > all->thread_count)
        all->thread_count = region->thread_count;
    for (size_t i = 0; c->run_count == 0 && i < region->threads.count; i++)
        hwt_copy_row(arena, &all->threads, &region->threads.items[i]);
}

void collector_take_run(collector *c, const meter *m)
{
    run_reports h = {.read = c->read, .meter = m};
    empty_folder(c, &h);
    hwt_results run = hwt_merger_finish(&h.sum), *all = &c->runs.results;
    for (size_t i = 0; i < run.measurements.count && !run.arena.failed; i++)
        add_run(c, &run.measurements.items[i]);
    c->run_count++;
    c->has_gap |= h.has_gap;
    for (size_t i = 0; i < run.warnings.count; i++)
        hwt_add_warning_from(&all->arena, &all->warnings, NULL, run.warnings.items[i]);
    all->arena.failed |= run.arena.failed;
    hwt_arena_free(&run.arena);
}

/* Rounds up, so that a region that was entered has a call. Past 1% that gets a warning. */
static void take_mean(const collector *c, hwt_arena *arena, hwt_measurement *region,
                      uint64_t *total, const char *what)
{
    uint64_t sum = *total;
    *total = (sum + c->run_count - 1) / c->run_count;
    if (*total * c->run_count - sum <= sum / 100)
        return;
    char mean[HWT_NUMBER_SIZE];
    hwt_format_mean(mean, sum, c->run_count);
    hwt_warn(arena, region,
             "'%.200s' has %s %ss a run on average; that is rounded up, so its counts per %s are "
             "too low",
             region->name, mean, what, what);
}

static void finish_region(const collector *c, hwt_arena *arena, hwt_measurement *region)
{
    for (size_t i = 0; i < region->event_count; i++)
        pad_runs(arena, &region->events[i], hwt_tally_get(&region->events[i]), c->run_count);
    if (c->has_gap)
        hwt_mark_incomplete(region);
    region->run_count = c->run_count;
    take_mean(c, arena, region, &region->calls, "call");
    take_mean(c, arena, region, &region->items, "item");
    /* Each run had threads of its own. */
    if (c->run_count > 1)
        region->threads.count = 0;
    const hwtally_metrics *metrics = c->request->metrics;
    for (size_t i = 0; metrics && i < metrics->count; i++) {
        hwtally_metric metric = hwt_metric_of(metrics, i, region);
        if (!metrics->items[i].is_hidden)
            hwt_add_metric(arena, region, &metric);
    }
    region->asked_metric_count = region->metric_count;
}

int collector_check_strict(const schedule *s, hwtally_error *err)
{
    for (size_t i = 0; i < s->request->events.count; i++) {
        const hwt_event *event = schedule_event(s, i);
        if (event->backend || event->is_left_to_regions)
            continue;
        int code = hwt_pass_error(err, &event->why_not);
        hwt_prefix_cause(err, event->name);
        hwt_prefix_cause(err, "--strict");
        return code;
    }
    return HWTALLY_OK;
}

void collector_finish(collector *c, const series *whole, hwt_results *results)
{
    /* The results point into this arena, so the collector keeps it until it is closed. */
    hwt_results regions = hwt_merger_finish(&c->runs);
    for (size_t i = 0; i < regions.measurements.count && !regions.arena.failed; i++)
        finish_region(c, &regions.arena, &regions.measurements.items[i]);
    if (!regions.arena.failed)
        hwt_derive_metrics(&regions);
    c->runs.results.arena = regions.arena;
    results->arena.failed |= regions.arena.failed;
    results->has_lost_regions = c->has_gap;

    /* With no region to show them, the events stay, and say why they were not counted. */
    if (regions.measurements.count > 0)
        series_drop_region_events(whole, results->measurements.items);
    for (size_t i = 0; i < regions.measurements.count; i++) {
        hwt_measurement *place =
            hwt_measurements_add(&results->arena, &results->measurements, NULL);
        if (place)
            *place = regions.measurements.items[i];
    }
    for (size_t i = 0; i < regions.warnings.count; i++)
        hwt_strings_add(&results->arena, &results->warnings, regions.warnings.items[i]);
    if (regions.measurements.count + regions.warnings.count == 0)
        hwt_strings_add(
            &results->arena, &results->warnings,
            "the command marked no regions. Call hwtally_begin and hwtally_end in it, and "
            "check that it is not set-uid and does not clear its environment");
}
