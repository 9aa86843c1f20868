/* Stands for Darwin's <sys/sysctl.h>. */
#ifndef XNU_SDK_SYS_SYSCTL_H
#define XNU_SDK_SYS_SYSCTL_H

#include <stddef.h>
#include <sys/types.h>

#define CTL_KERN 1
#define KERN_KDEBUG 24

#define KERN_KDEFLAGS 1
#define KERN_KDDFLAGS 2
#define KERN_KDENABLE 3
#define KERN_KDSETBUF 4
#define KERN_KDGETBUF 5
#define KERN_KDSETUP 6
#define KERN_KDREMOVE 7
#define KERN_KDSETREG 8
#define KERN_KDREADTR 10
#define KERN_KDPIDTR 11
#define KERN_KDTHRMAP 12
#define KERN_KDREADCURTHRMAP 21
#define KERN_KDSET_TYPEFILTER 22
#define KERN_KDBUFWAIT 23

int sysctl(int *name, unsigned int depth, void *old, size_t *old_size, void *new_value,
           size_t new_size);
int sysctlbyname(const char *name, void *old, size_t *old_size, void *new_value, size_t new_size);

#endif
