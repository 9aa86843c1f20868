#include "results/destination.h"

#include "base/number.h"
#include "base/text.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

size_t hwt_folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

void hwt_make_absolute(char path[HWT_PATH_SIZE])
{
    char whole[HWT_PATH_SIZE];
    if (!*path || *path == '/' || strcmp(path, "-") == 0)
        return;
    if (!getcwd(whole, sizeof whole))
        hwt_copy(whole, sizeof whole, ".");
    if (hwt_append(whole, sizeof whole, "/%s", path))
        hwt_copy(path, HWT_PATH_SIZE, whole);
}

int hwt_descriptor_named(const char *path)
{
    static const char *const streams[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    for (size_t i = 0; i < HWT_LENGTH(streams); i++)
        if (strcmp(path, streams[i]) == 0)
            return (int)i;
    for (size_t i = 0; i < HWT_LENGTH(folders); i++) {
        const char *number = hwt_skip_prefix_fold(path, folders[i]);
        uint64_t fd;
        if (number && hwt_is_u64(number, 10, &fd) && fd <= INT32_MAX)
            return (int)fd;
    }
    return -1;
}

bool hwt_names_descriptor(const char *path)
{
    return hwt_descriptor_named(path) >= 0;
}

int hwt_stat_folder_of(const char *path, struct stat *folder)
{
    char name[HWT_PATH_SIZE + 1];
    hwt_format(name, sizeof name, "%.*s.", (int)hwt_folder_length(path), path);
    return stat(name, folder);
}

int hwt_follow_links(const char *path, char target[HWT_PATH_SIZE])
{
    enum { MAX_LINKS = 40 };
    if (!hwt_copy(target, HWT_PATH_SIZE, path))
        return ENAMETOOLONG;
    for (int links = 0; links < MAX_LINKS; links++) {
        char next[HWT_PATH_SIZE];
        ssize_t length =
            hwt_names_descriptor(target) ? -1 : readlink(target, next, sizeof next - 1);
        if (length < 0)
            return 0;
        next[length] = '\0';
        size_t kept = next[0] == '/' ? 0 : hwt_folder_length(target);
        if (!hwt_copy(target + kept, HWT_PATH_SIZE - kept, next))
            return ENAMETOOLONG;
    }
    return ELOOP;
}

int hwt_output_descriptor(const char *path)
{
    char target[HWT_PATH_SIZE];
    if (strcmp(path, "-") == 0)
        return STDOUT_FILENO;
    return hwt_follow_links(path, target) ? -1 : hwt_descriptor_named(target);
}
