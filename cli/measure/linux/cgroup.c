#include "measure/linux/cgroup.h"

#include "base/text.h"
#include "support/errors.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <mntent.h>
#include <stdio.h>
#include <string.h>

/* perf_event uses the hierarchy of version 1 that has its controller, or else that of version 2. */
static bool find_hierarchy(char top[PATH_MAX])
{
    FILE *mounts = setmntent("/proc/self/mounts", "re");
    *top = '\0';
    for (const struct mntent *m; mounts && (m = getmntent(mounts));) {
        bool has_controller = strcmp(m->mnt_type, "cgroup") == 0 && hasmntopt(m, "perf_event");
        if (has_controller || (!*top && strcmp(m->mnt_type, "cgroup2") == 0))
            hwt_copy(top, PATH_MAX, m->mnt_dir);
        if (has_controller)
            break;
    }
    if (mounts)
        endmntent(mounts);
    return *top;
}

static bool has_parent_step(const char *name)
{
    for (const char *at = name; (at = strstr(at, "..")); at++)
        if ((at == name || at[-1] == '/') && (at[2] == '/' || !at[2]))
            return true;
    return false;
}

/* Under sudo the folder is opened as root, so the name must not lead out of the hierarchy. */
int cgroup_open(const char *name, int *fd, hwtally_error *err)
{
    char top[PATH_MAX], path[PATH_MAX];
    if (has_parent_step(name))
        return fail_usage(err,
                          "give its path from the top of the hierarchy; one outside a container "
                          "can be counted only from outside",
                          "the cgroup '%.200s' has '..' in its path", name);
    if (!find_hierarchy(top))
        return hwt_fail(err, HWTALLY_ERR_UNSUPPORTED,
                        "mount one, as in `sudo mount -t cgroup2 none /sys/fs/cgroup`",
                        "-G needs a cgroup file system that perf_event uses, and none is mounted");
    size_t length = strlen(top);
    bool is_whole_path = strncmp(name, top, length) == 0 && strchr("/", name[length]);
    errno = ENAMETOOLONG;
    *fd = hwt_format(path, sizeof path, "%s/%s", top, name + (is_whole_path ? length : 0))
              ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
              : -1;
    if (*fd >= 0)
        return HWTALLY_OK;
    return hwt_fail_errno(err, HWTALLY_ERR_ARGUMENT, errno,
                          "give its whole path, as /proc/PID/cgroup shows it for a process in it",
                          "cannot open the cgroup '%.200s' in %.100s", name, top);
}
