#include "measure/report_folder.h"

#include "base/text.h"
#include "regions/protocol.h"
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

static bool is_removed(const char *folder)
{
    return !*folder || rmdir(folder) == 0 || errno == ENOENT;
}

static bool remove_shared_folder(const report_folder *c)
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
static bool make_shared_folder(report_folder *c)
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
static void remove_folder(report_folder *c)
{
    for (int attempt = 0; attempt < 8; attempt++) {
        report_folder_empty(c, NULL);
        invoker_become();
        bool is_gone = remove_shared_folder(c);
        is_gone &= is_removed(c->folder);
        invoker_leave();
        if (is_gone)
            return;
    }
}

/* A signal handler cannot list a folder, so a process waits for hwtally to end, however it does. */
static void start_cleaner(report_folder *c)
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

/* Not in TMPDIR: the length of the path would move simulated counts. */
bool report_folder_open(report_folder *c)
{
    char folder[] = HWT_OWN_FOLDER_PREFIX "XXXXXX";
    invoker_become();
    bool is_made =
        mkdtemp(folder) && hwt_copy(c->folder, sizeof c->folder, folder) && make_shared_folder(c);
    invoker_leave();
    if (is_made)
        start_cleaner(c);
    return is_made;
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
    return left == right ? strcmp((*a)->d_name, (*b)->d_name) : (left > right) - (left < right);
}

/* A process that outlives its run fills its file later, when it would pass for another run's. */
static bool is_of_earlier_run(report_folder *c, const char *name)
{
    uint64_t key = hwt_hash_text(0, name);
    if (hwt_map_get(&c->seen, key) != HWT_ABSENT)
        return true;
    c->is_out_of_memory |= !hwt_map_put(&c->seen, key, 0);
    return false;
}

/* Moves the second folder's files to the first, less their suffix. An empty one replaces nothing.
 */
static void gather_shared_files(const report_folder *c)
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

static void note_lost_processes(report_folder *c, report_visitor *visitor)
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
    if (visitor && (!is_whole || c->loss_word != earlier))
        visitor->on_loss(visitor, is_whole ? LOSS_UNREACHABLE : LOSS_UNKNOWN);
}

void report_folder_empty(report_folder *c, report_visitor *visitor)
{
    struct dirent **entries = NULL;
    invoker_become();
    gather_shared_files(c);
    note_lost_processes(c, visitor);
    int count = *c->folder ? scandir(c->folder, &entries, NULL, by_pid) : 0;
    if (visitor && count < 0)
        visitor->on_loss(visitor, LOSS_UNREADABLE);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        char path[sizeof c->folder + 256];
        hwt_format(path, sizeof path, "%s/%s", c->folder, name);
        if (is_report(name) && !is_of_earlier_run(c, name) && visitor)
            visitor->on_report(visitor, path, (pid_t)strtol(name, NULL, 10));
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            unlink(path);
        free(entries[i]);
    }
    invoker_leave();
    free(entries);
}

void report_folder_close(report_folder *c)
{
    if (*c->folder)
        remove_folder(c);
    if (c->cleaner) {
        kill(c->cleaner, SIGKILL);
        waitpid(c->cleaner, NULL, 0);
        close(c->cleaner_pipe);
    }
    hwt_map_free(&c->seen);
    *c = (report_folder){0};
}
