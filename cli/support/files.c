#include "support/files.h"

#include "support/errors.h"
#include "support/fatal_signal.h"
#include "support/invoker.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

int file_read_text(const char *path, size_t limit, hwt_bytes *text)
{
    invoker_become();
    int error = hwt_read_file(path, limit, text);
    invoker_leave();
    return error ? error : hwt_decode_text(text);
}

/* A file that does not exist yet is known by its folder and its name there. */
typedef struct file_identity {
    struct stat status;
    char name[HWT_PATH_SIZE];
} file_identity;

static bool identify_file(const char *path, file_identity *found)
{
    char target[HWT_PATH_SIZE];
    int fd = hwt_output_descriptor(path);
    found->name[0] = '\0';
    if (fd >= 0)
        return fstat(fd, &found->status) == 0;
    if (stat(path, &found->status) == 0)
        return true;
    return hwt_follow_links(path, target) == 0 && hwt_stat_folder_of(target, &found->status) == 0 &&
           hwt_copy(found->name, sizeof found->name, target + hwt_folder_length(target));
}

/* Two descriptors lead to one place only if the user has joined them, as with 2>&1. */
bool outputs_collide(const char *a, const char *b)
{
    int a_fd = hwt_output_descriptor(a), b_fd = hwt_output_descriptor(b);
    if (a_fd >= 0 && b_fd >= 0)
        return a_fd == b_fd;
    file_identity first, second;
    return identify_file(a, &first) && identify_file(b, &second) &&
           !S_ISCHR(first.status.st_mode) && first.status.st_dev == second.status.st_dev &&
           first.status.st_ino == second.status.st_ino && strcmp(first.name, second.name) == 0;
}

int file_check(const char *path, hwt_output_mode mode, hwtally_error *err)
{
    if (!path)
        return HWTALLY_OK;
    /* With something to save, a reader of the text that leaves early must not kill us first. */
    signal(SIGPIPE, SIG_IGN);
    invoker_become();
    /* A descriptor that closes on exec was not inherited, so it is one of hwtally's own. */
    int fd = hwt_output_descriptor(path);
    int code = fd >= 0 && fcntl(fd, F_GETFD) != 0
                   ? fail_usage(err, "open that descriptor for writing, or name a file",
                                "cannot write %.400s: descriptor %d is not open", path, fd)
                   : hwt_output_check_for(path, mode, err);
    invoker_leave();
    return code;
}

int files_check(const char *const *paths, size_t count, hwtally_error *err)
{
    int code = HWTALLY_OK;
    invoker_become();
    for (size_t i = 0; i < count && !code; i++) {
        code = file_check(paths[i], HWT_REPLACE_WHEN_WHOLE, err);
        for (size_t j = 0; paths[i] && j < i && !code; j++)
            if (paths[j] && outputs_collide(paths[i], paths[j]))
                code = fail_usage(err, "give each its own file", "two outputs would go to '%.400s'",
                                  paths[i]);
    }
    invoker_leave();
    return code;
}

int file_open(hwt_output *output, const char *path, hwt_output_mode mode, hwtally_error *err)
{
    invoker_become();
    int code = hwt_output_open(output, path, mode, err);
    invoker_leave();
    return code;
}

int file_close(hwt_output *output, hwtally_error *err)
{
    output->fatal_handler = fatal_signal_handler;
    invoker_become();
    int code = hwt_output_close(output, err);
    invoker_leave();
    return code;
}

int file_save(const char *path, file_writer *write, const void *data, hwtally_error *err)
{
    if (!path)
        return HWTALLY_OK;
    hwt_output output;
    int code = file_open(&output, path, HWT_REPLACE_WHEN_WHOLE, err);
    if (code)
        return code;
    write(data, output.stream);
    return file_close(&output, err);
}

int flush_standard_error(hwtally_error *err)
{
    if (fflush(stderr) == 0 && !ferror(stderr))
        return HWTALLY_OK;
    int error = errno;
    /* Whoever closed it did not want what goes there. */
    if (hwt_output_check("/dev/stderr", NULL))
        return HWTALLY_OK;
    return hwt_fail_errno(err, HWTALLY_ERR_SYSTEM, error, "check where it leads, or save to a file",
                          "cannot write to standard error");
}

bool is_standard_output(const char *path)
{
    return path && hwt_output_descriptor(path) == STDOUT_FILENO;
}
