/* Handing the regions to `hwtally stat --regions`, through the folders of environment.h. */
#include "regions/regions.h"

#include "os/side_stack.h"
#include "os/unload.h"
#include "os/user.h"
#include "results/file_name.h"
#include "results/write.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* These are got at load, before the program can change its root folder. Its children keep them. */
static char shared_path[128];
static hwt_os_file shared_folder;
static _Atomic uint64_t *lost_count; /* mapped, so it outlasts closefrom() too */

static void close_shared_folder(void)
{
    hwt_os_file_close(&shared_folder);
    if (lost_count)
        munmap((void *)lost_count, sizeof *lost_count);
    lost_count = NULL;
}

static int open_shared_folder(void *unused)
{
    (void)unused;
    shared_folder = hwt_os_file_keep(open(shared_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    int fd = shared_folder.is_open
                 ? openat(shared_folder.fd, HWT_LOST_COUNT_FILE, O_RDWR | O_NOFOLLOW | O_CLOEXEC)
                 : -1;
    if (fd < 0)
        return 0;
    struct stat status;
    if (fstat(fd, &status) == 0 && status.st_size == sizeof *lost_count) {
        void *word = mmap(NULL, sizeof *lost_count, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        lost_count = word == MAP_FAILED ? NULL : word;
    }
    close(fd);
    return 0;
}

static int find_shared_folder(void *path)
{
    hwt_os_on_unload(close_shared_folder);
    return hwt_copy(shared_path, sizeof shared_path, path)
               ? hwt_os_as_invoker(open_shared_folder, NULL)
               : ENAMETOOLONG;
}

__attribute__((constructor)) static void find_shared_folder_at_load(void)
{
    const char *path = hwt_os_trusted_variable(HWT_SHARED_COLLECTOR_VARIABLE);
    if (path && *path && hwt_os_trusted_variable(HWT_COLLECTOR_VARIABLE))
        hwt_os_on_side_stack(find_shared_folder, (void *)path);
}

typedef struct shared_file {
    const char *path;           /* in the first folder; the name is the same in both */
    const hwt_results *results; /* NULL leaves the file empty */
} shared_file;

/* The collector may be another user. What is cut short does not parse, and so counts as lost. */
static int write_shared_file(void *context)
{
    const shared_file *file = context;
    const char *name = file->path + hwt_folder_length(file->path);
    char path[HWT_PATH_SIZE];
    hwt_format(path, sizeof path, "%s/%s", shared_path, name);
    const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    bool by_descriptor = hwt_os_file_is_intact(&shared_folder);
    int folder = by_descriptor ? shared_folder.fd : AT_FDCWD;
    if (file->results)
        unlinkat(folder, by_descriptor ? name : path, 0);
    int fd = openat(folder, by_descriptor ? name : path, flags, 0644);
    FILE *out = fd < 0 || fchmod(fd, 0644) != 0 ? NULL : fdopen(fd, "w");
    if (!out) {
        int error = errno;
        if (fd >= 0)
            close(fd);
        return error;
    }
    hwt_os_signal_hold hold;
    hwt_os_hold_signals(&hold, -1, false);
    if (file->results)
        hwt_results_write(file->results, out);
    int error = hwt_os_flush_held(out);
    fclose(out);
    hwt_os_release_signals(&hold);
    return error;
}

static bool use_shared_folder(const char *path, const hwt_results *results)
{
    return *shared_path && hwt_os_as_invoker(write_shared_file, &(shared_file){path, results}) == 0;
}

/* Under --keep-root the folder is root's. The variable cannot send root to any other. */
static bool is_roots_collector(const char *folder)
{
    size_t length = strlen(HWT_OWN_FOLDER_PREFIX);
    struct stat status;
    return strncmp(folder, HWT_OWN_FOLDER_PREFIX, length) == 0 && !strchr(folder + length, '/') &&
           lstat(folder, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == 0 &&
           !(status.st_mode & 077);
}

static int create_collector_file(void *context)
{
    hwt_region_process *process = context;
    hwt_format(process->output_path, HWT_PATH_SIZE, "%s/%ld-XXXXXX", process->setup->collector,
               (long)getpid());
    int fd = mkstemp(process->output_path);
    if (fd < 0)
        return errno;
    close(fd);
    return 0;
}

static int create_in_first_folder(hwt_region_process *process)
{
    return is_roots_collector(process->setup->collector)
               ? create_collector_file(process)
               : hwt_os_as_invoker(create_collector_file, process);
}

/* The file stays empty if the process is killed, which is how the collector finds that out. */
int hwt_choose_collector_file(hwt_region_process *process, hwtally_error *err)
{
    int error = create_in_first_folder(process);
    if (error == EMFILE) {
        hwt_os_file_close(&shared_folder);
        error = create_in_first_folder(process);
    }
    if (!error)
        return HWTALLY_OK;
    hwt_format(process->output_path, HWT_PATH_SIZE, "%s/%ld-%" PRIx64, process->setup->collector,
               (long)getpid(), hwt_os_now());
    if (use_shared_folder(process->output_path, NULL))
        return HWTALLY_OK;
    if (lost_count)
        ++*lost_count;
    return hwt_fail_errno(err, HWTALLY_ERR_SYSTEM, error,
                          "keep the temporary folder that hwtally gave within the process's reach",
                          "process %ld cannot hand its regions to hwtally stat", (long)getpid());
}

int hwt_save_collector_file(const hwt_region_process *process, const hwt_results *results,
                            hwtally_error *err)
{
    const char *path = process->output_path;
    hwt_output_mode mode = is_roots_collector(process->setup->collector) ? HWT_REPLACE_AS_SELF
                                                                         : HWT_REPLACE_WHEN_WHOLE;
    int code = hwt_results_save_in_mode(results, path, mode, err);
    if (code && err->system_error == EMFILE) {
        hwt_os_file_close(&shared_folder);
        code = hwt_results_save_in_mode(results, path, mode, err);
    }
    return code && use_shared_folder(path, results) ? HWTALLY_OK : code;
}
