#include "process/privileges.h"

#include "base/number.h"
#include "process/system.h"

#include <dirent.h>
#include <errno.h>
#include <unistd.h>

void close_other_descriptors(int kept)
{
    DIR *listing = opendir("/dev/fd");
    if (!listing) {
        for (int fd = STDERR_FILENO + 1, limit = getdtablesize(); fd < limit; fd++)
            if (fd != kept)
                close(fd);
        return;
    }
    for (const struct dirent *entry; (entry = readdir(listing));) {
        uint64_t fd;
        if (hwt_is_u64(entry->d_name, 10, &fd) && fd > STDERR_FILENO && (int)fd != kept &&
            (int)fd != dirfd(listing))
            close((int)fd);
    }
    closedir(listing);
}

int identity_assume(const identity *who)
{
    /* On macOS, a child forked after invoker_become has nothing of root's left to give up. */
    if (seteuid(0) == 0 && (system_set_groups(who) || setgid(who->group) || setuid(who->user)))
        return errno;
    bool is_complete = getuid() == who->user && geteuid() == who->user && getgid() == who->group &&
                       getegid() == who->group && setuid(0) != 0;
    return is_complete ? 0 : EPERM;
}
