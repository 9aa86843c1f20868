/* XNU's two ways to set a process's groups. The change itself is Linux's. */
#include <dlfcn.h>
#include <grp.h>

#include "entry.h"

enum { MAX_GROUPS = 16 };

/* Darwin has no public header for it. */
int __initgroups(unsigned count, gid_t *groups, int member);

static int set_host_groups(size_t count, const gid_t *groups)
{
    int (*real_setgroups)(size_t, const gid_t *);
    *(void **)&real_setgroups = dlsym(RTLD_NEXT, "setgroups");
    return real_setgroups(count, groups);
}

int __initgroups(unsigned count, gid_t *groups, int member)
{
    (void)member;
    struct entry entry;
    enter(&entry);
    return call_end(&entry, count > MAX_GROUPS ? XNU_EINVAL : 0) ? -1
                                                                 : set_host_groups(count, groups);
}

int setgroups(size_t n, const gid_t *groups)
{
    if (machine) {
        struct entry entry;
        enter(&entry);
        violation(entry.caller, "setgroups turned off the directory's list of groups");
        leave(&entry);
    }
    return set_host_groups(n, groups);
}
