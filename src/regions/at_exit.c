/* The report that the environment asks for. */
#include "regions/regions.h"

#include "os/user.h"
#include "report/region_tree.h"
#include "results/file_name.h"
#include "results/write.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/*
 * Children inherit the environment, and would all write the one file. So a process locks a byte of
 * the folder, chosen by the file's name, for as long as it lives. That leaves nothing behind.
 * Returns EEXIST if another has the name.
 */
static int claim_name(void *context)
{
    const char *path = context;
#ifdef F_OFD_SETLK
    enum { SET_LOCK = F_OFD_SETLK, GET_LOCK = F_OFD_GETLK };
#else
    enum { SET_LOCK = F_SETLK, GET_LOCK = F_GETLK };
#endif
    char folder[HWT_PATH_SIZE];
    const char *name = strrchr(path, '/') + 1;
    hwt_copy_part(folder, sizeof folder, path, (size_t)(name - path));
    int fd = open(folder, O_RDONLY | O_CLOEXEC);
    struct flock mine = {
        .l_type = F_RDLCK, .l_start = (off_t)(hwt_hash_text(0, name) >> 34), .l_len = 1};
    struct flock other = mine;
    other.l_type = F_WRLCK;
    bool is_taken = fd >= 0 && fcntl(fd, SET_LOCK, &mine) == 0 &&
                    fcntl(fd, GET_LOCK, &other) == 0 && other.l_type != F_UNLCK;
    if (is_taken)
        close(fd);
    return is_taken ? EEXIST : 0;
}

/* out.json becomes out.1234.json. */
static void add_pid(char path[HWT_PATH_SIZE])
{
    size_t stem = strlen(path) - (hwt_ends_with_fold(path, ".json") ? strlen(".json") : 0);
    char ending[8];
    hwt_copy(ending, sizeof ending, path + stem);
    hwt_format(path + stem, HWT_PATH_SIZE - stem, ".%ld%s", (long)getpid(), ending);
}

/* The path is made absolute now, since the program may change its folder before it exits. */
static int choose_own_file(hwt_region_process *process, hwtally_error *err)
{
    char name[HWT_PATH_SIZE], folder[HWT_PATH_SIZE], *path = process->output_path;
    int code = hwt_expand_file_name(name, process->setup->json_path, err);
    if (code)
        return code;
    if (*name == '/' || strcmp(name, "-") == 0)
        hwt_copy(path, HWT_PATH_SIZE, name);
    else
        hwt_format(path, HWT_PATH_SIZE, "%s/%s", getcwd(folder, sizeof folder) ? folder : ".",
                   name);
    if (strlen(path) + sizeof ".4294967295" > HWT_PATH_SIZE)
        return hwt_fail(err, HWTALLY_ERR_LIMIT, "choose a shorter one",
                        "the path '%.60s...' is too long", path);
    bool is_file = strchr(path, '/') && !hwt_skip_prefix_fold(path, "/dev/std") &&
                   strcmp(path, "/dev/null") != 0;
    bool is_own = !process->forked_from || strstr(process->setup->json_path, "%p");
    if (is_file && (!is_own || hwt_os_as_invoker(claim_name, path) == EEXIST))
        add_pid(path);
    return hwt_output_check(path, err);
}

/* Under --keep-root the folder is root's. The variable cannot send root to any other. */
static bool is_roots_collector(const char *folder)
{
    size_t length = strlen(HWT_OWN_FOLDER_PREFIX);
    struct stat status;
    return folder && strncmp(folder, HWT_OWN_FOLDER_PREFIX, length) == 0 &&
           !strchr(folder + length, '/') && lstat(folder, &status) == 0 &&
           S_ISDIR(status.st_mode) && status.st_uid == 0 && !(status.st_mode & 077);
}

static int create_collector_file(void *path)
{
    int fd = mkstemp(path);
    if (fd < 0)
        return errno;
    close(fd);
    return 0;
}

/* The file stays empty if the process is killed, which is how the collector finds that out. */
static int choose_collector_file(hwt_region_process *process, hwtally_error *err)
{
    hwt_format(process->output_path, HWT_PATH_SIZE, "%s/%ld-XXXXXX", process->setup->collector,
               (long)getpid());
    int error = is_roots_collector(process->setup->collector)
                    ? create_collector_file(process->output_path)
                    : hwt_os_as_invoker(create_collector_file, process->output_path);
    if (error)
        return hwt_fail_errno(err, HWTALLY_ERR_SYSTEM, error,
                              "keep the user and the temporary folder that hwtally gave",
                              "process %ld cannot hand its regions to hwtally stat",
                              (long)getpid());
    return HWTALLY_OK;
}

/* With no file that it can write, the process prints its report instead. */
void hwt_choose_output(hwt_region_process *process)
{
    hwtally_error err;
    const hwt_region_setup *setup = process->setup;
    int code = setup->collector   ? choose_collector_file(process, &err)
               : setup->json_path ? choose_own_file(process, &err)
                                  : HWTALLY_OK;
    if (code) {
        hwt_print_error(&err);
        process->output_path[0] = '\0';
    }
}

int hwt_print_region_report(const hwt_results *results, FILE *out, hwtally_error *err)
{
    /* Standard error has no buffer, and other processes may be printing too. */
    char *text = NULL;
    size_t size = 0;
    hwt_page page = hwt_page_on(out);
    page.out = open_memstream(&text, &size);
    if (!page.out)
        return hwt_fail_no_memory(err);
    hwt_notes notes = {0};
    putc('\n', page.out);
    hwt_print_regions(&page, results, &notes);
    hwt_notes_gather_warnings(&notes, &results->warnings);
    bool is_whole = !notes.arena.failed;
    hwt_notes_print(&notes, &page);
    is_whole &= fclose(page.out) == 0;
    hwt_os_signal_hold hold;
    hwt_os_hold_signals(&hold, fileno(out), false);
    int error = is_whole && fwrite(text, 1, size, out) < size ? errno : 0;
    int flush_error = hwt_os_flush_held(out);
    error = error ? error : flush_error;
    hwt_os_release_signals(&hold);
    free(text);
    if (!is_whole)
        return hwt_fail_no_memory(err);
    if (error)
        return hwt_fail_errno(err, HWTALLY_ERR_SYSTEM, error, "check where the stream leads",
                              "the regions could not be printed");
    return HWTALLY_OK;
}

static int save_at_exit(const hwt_region_process *process, const hwt_results *results,
                        hwtally_error *err)
{
    hwt_output_mode mode = is_roots_collector(process->setup->collector) ? HWT_REPLACE_AS_SELF
                                                                         : HWT_REPLACE_WHEN_WHOLE;
    return hwt_results_save_in_mode(results, process->output_path, mode, err);
}

static int report(const hwt_region_process *process, const hwt_results *results, hwtally_error *err)
{
    int code = *process->output_path ? save_at_exit(process, results, err) : HWTALLY_OK;
    if ((code || !*process->output_path) && !process->setup->refusal.code) {
        int printed = hwt_print_region_report(results, stderr, code ? NULL : err);
        code = code ? code : printed;
    }
    return code;
}

void hwt_report_at_exit(hwt_region_process *process)
{
    hwt_region_thread *thread = hwt_suspend_regions();
    if (thread && thread->process == process)
        hwt_close_open_regions(thread, "the program ended");
    hwt_results results = {0};
    hwtally_error err;
    int code = hwt_collect_regions(process, true, &results, &err);
    bool has_news = !code && results.measurements.count + results.warnings.count > 0;
    if (has_news || (!code && (!process->forked_from || process->setup->collector)))
        code = report(process, &results, &err);
    hwt_os_signal_hold hold;
    hwt_os_hold_signals(&hold, STDERR_FILENO, false);
    if (code)
        hwt_print_error(&err);
    hwt_os_release_signals(&hold);
    hwt_arena_free(&results.arena);
    hwt_resume_regions(thread);
}
