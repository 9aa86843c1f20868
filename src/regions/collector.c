#include "regions/collector.h"

#include "os/descriptor.h"
#include "os/posix.h"
#include "os/side_stack.h"
#include "os/signal_hold.h"
#include "os/unload.h"
#include "os/user.h"
#include "regions/protocol.h"
#include "results/file_name.h"
#include "results/write.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

/* These are got at load, before the program can change its root folder. Its children keep them. */
static char shared_path[128];
static hwt_os_file shared_folder;
static uint64_t *loss_word; /* mapped, so it outlasts closefrom() too */

static void close_shared_folder(void)
{
    hwt_os_file_close(&shared_folder);
    if (loss_word)
        munmap(loss_word, sizeof *loss_word);
    loss_word = NULL;
}

static int open_shared_folder(void *unused)
{
    (void)unused;
    shared_folder = hwt_os_file_keep(open(shared_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    int fd = shared_folder.is_open
                 ? openat(shared_folder.fd, HWT_LOSS_FILE, O_RDWR | O_NOFOLLOW | O_CLOEXEC)
                 : -1;
    if (fd < 0)
        return 0;
    struct stat status;
    if (fstat(fd, &status) == 0 && status.st_size == sizeof *loss_word) {
        void *word = mmap(NULL, sizeof *loss_word, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        loss_word = word == MAP_FAILED ? NULL : word;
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

/* A file in the second folder. With neither results nor an error it is left empty. */
typedef struct shared_file {
    const char *first_path; /* of the process's file in the first folder, whose name this takes */
    const hwt_results *results;
    int error;
} shared_file;

/* Closes fd. The collector may be another user, so all may read the file. Returns 0 or an errno. */
static int fill_shared_file(int fd, const hwt_results *results)
{
    FILE *out = fchmod(fd, 0644) == 0 ? fdopen(fd, "w") : NULL;
    if (!out) {
        int error = errno;
        close(fd);
        return error;
    }
    hwt_os_signal_hold hold;
    hwt_os_hold_signals(&hold, -1, false);
    if (results)
        hwt_results_write(results, out, NULL);
    int error = hwt_os_flush_held(out);
    fclose(out);
    hwt_os_release_signals(&hold);
    return error;
}

/* An error is a symbolic link, which takes no descriptor and is under no limit on file sizes. */
static int write_shared_file(void *context)
{
    const shared_file *file = context;
    bool by_descriptor = hwt_os_file_is_intact(&shared_folder);
    int folder = by_descriptor ? shared_folder.fd : AT_FDCWD;
    char path[HWT_PATH_SIZE], number[16];
    hwt_format(path, sizeof path, "%s/%s%s", by_descriptor ? "." : shared_path,
               file->first_path + hwt_folder_length(file->first_path),
               file->error     ? HWT_ERROR_SUFFIX
               : file->results ? HWT_REPORT_SUFFIX
                               : "");
    unlinkat(folder, path, 0);
    if (file->error) {
        hwt_format(number, sizeof number, "%d", file->error);
        return symlinkat(number, folder, path) == 0 ? 0 : errno;
    }
    int fd = openat(folder, path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    int error = fd < 0 ? errno : fill_shared_file(fd, file->results);
    if (error)
        unlinkat(folder, path, 0);
    return error;
}

/* Tries the second folder after an error in the first. If that fails too, it tells the collector
 * what it can, and returns an error. results may be NULL. */
static int use_shared_folder(const char *first_path, const hwt_results *results, int first_error,
                             hwtally_error *err)
{
    int error = first_error;
    if (*shared_path) {
        error = hwt_os_as_invoker(write_shared_file, &(shared_file){first_path, results, 0});
        /* The kernel does this store, so a file that someone has truncated raises no SIGBUS. */
        if (error &&
            hwt_os_as_invoker(write_shared_file, &(shared_file){first_path, NULL, error}) &&
            loss_word)
            (void)!getentropy(loss_word, sizeof *loss_word);
    }
    if (!error)
        return HWTALLY_OK;
    const char *remedy =
        error == EMFILE || error == ENFILE ? "leave the process one free file descriptor"
        : error == EFBIG                   ? "raise the process's limit on the size of files"
        : error == ENOSPC || error == EDQUOT
            ? "make room in /tmp"
            : "keep the temporary folder that hwtally gave within the process's reach";
    return hwt_fail_errno(err, HWTALLY_ERR_SYSTEM, error, remedy,
                          "process %ld cannot hand its results to hwtally", (long)getpid());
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

static int create_collector_file(void *path)
{
    int fd = mkstemp(path);
    if (fd < 0)
        return errno;
    close(fd);
    return 0;
}

static int create_in_first_folder(const char *folder, char *path)
{
    /* The collector takes one process's files in the order of their names. */
    static atomic_uint made;
    hwt_format(path, HWT_PATH_SIZE, "%s/%ld-%06x-XXXXXX", folder, (long)getpid(), made++);
    return is_roots_collector(folder) ? create_collector_file(path)
                                      : hwt_os_as_invoker(create_collector_file, path);
}

/* The file stays empty if the process is killed, which is how the collector finds that out. */
int hwt_choose_collector_file(const char *folder, char path[HWT_PATH_SIZE], hwtally_error *err)
{
    int error = create_in_first_folder(folder, path);
    if (error == EMFILE) {
        hwt_os_file_close(&shared_folder);
        error = create_in_first_folder(folder, path);
    }
    if (!error)
        return HWTALLY_OK;
    hwt_format(path, HWT_PATH_SIZE, "%s/%ld-%" PRIx64, folder, (long)getpid(), hwt_os_now());
    return use_shared_folder(path, NULL, error, err);
}

int hwt_save_collector_file(const char *folder, const char *path, const hwt_results *results,
                            hwtally_error *err)
{
    hwt_output_mode mode =
        is_roots_collector(folder) ? HWT_REPLACE_AS_SELF : HWT_REPLACE_WHEN_WHOLE;
    int code = hwt_results_save_in_mode(results, path, mode, err);
    if (code && err->system_error == EMFILE) {
        hwt_os_file_close(&shared_folder);
        code = hwt_results_save_in_mode(results, path, mode, err);
    }
    return code && *shared_path ? use_shared_folder(path, results, err->system_error, err) : code;
}
