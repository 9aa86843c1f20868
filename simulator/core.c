#include "core.h"

#include "blocks.h"

#include <pub_tool_xarray.h>

#include <pub_tool_aspacemgr.h>
#include <pub_tool_clientstate.h>
#include <pub_tool_libcfile.h>
#include <pub_tool_libcprint.h>
#include <pub_tool_vki.h>

Int VG_(safe_fd)(Int fd);
Int VG_(fcntl)(Int fd, Int command, Addr argument);
void VG_(discard_translations)(Addr start, ULong size, const HChar *who);
extern UInt VG_(clo_smc_check);

void core_discard_translations(void)
{
    VG_(discard_translations)(VKI_PAGE_SIZE, ~(ULong)0 - VKI_PAGE_SIZE, "simulator");
}

/* On arm64 a program announces its changes, and the core's setting is neither of these. */
void core_check_file_code(void)
{
    enum { CHECK_ALL = 2, CHECK_ALL_BUT_FILES = 3 };
    if (VG_(clo_smc_check) != CHECK_ALL_BUT_FILES)
        return;
    VG_(clo_smc_check) = CHECK_ALL;
    core_discard_translations();
}

static const HChar *option_value(const HChar *option, const HChar *name, const HChar *suffix)
{
    SizeT length = VG_(strlen)(name), suffix_length = VG_(strlen)(suffix);
    Bool matches =
        VG_STREQN(length, option, name) && VG_STREQN(suffix_length, option + length, suffix);
    return matches ? option + length + suffix_length : NULL;
}

/* The core gives the next program the options that are in its list at the time of the exec. */
Int core_open_pipe(const HChar *name)
{
    for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_valgrind)); i++) {
        HChar **option = VG_(indexXA)(VG_(args_for_valgrind), i);
        const HChar *path = option_value(*option, name, "-file="),
                    *number = option_value(*option, name, "-fd=");
        Int fd = path     ? VG_(fd_open)(path, VKI_O_WRONLY, 0)
                 : number ? (Int)VG_(strtoll10)(number, NULL)
                          : -1;
        if (fd < 0)
            continue;
        fd = VG_(safe_fd)(fd);
        VG_(fcntl)(fd, VKI_F_SETFD, 0);
        *option = VG_(malloc)("option", VG_(strlen)(name) + sizeof "-fd=2147483647");
        VG_(sprintf)(*option, "%s-fd=%d", name, fd);
        return fd;
    }
    return -1;
}

/* The linker sends the core's calls of each NAME to __wrap_NAME. */
HChar *__real_vgPlain_getenv(const HChar *name);
HChar *__wrap_vgPlain_getenv(const HChar *name);
ULong __real_vgPlain_di_notify_mmap(Addr address, Bool is_own, Int fd);
ULong __wrap_vgPlain_di_notify_mmap(Addr address, Bool is_own, Int fd);
void __wrap_vgModuleLocal_read_debuginfo_dwarf3(void);
void __wrap_sanityCheckIRSB(void);
void __real_vgPlain_stack_limits(Addr top, Addr *lowest, Addr *highest);
void __wrap_vgPlain_stack_limits(Addr top, Addr *lowest, Addr *highest);

/*
 * The simulator is its own launcher, so it needs nothing of the system's Valgrind. The command
 * gives the folder of the preloaded library in VALGRIND_LAUNCHER, which the core hides from the
 * program.
 */
HChar *__wrap_vgPlain_getenv(const HChar *name)
{
    static HChar own_path[VKI_PATH_MAX];
    if (VG_STREQ(name, "VALGRIND_LAUNCHER")) {
        VG_(readlink)("/proc/self/exe", own_path, sizeof own_path - 1);
        return own_path;
    }
    HChar *folder =
        VG_STREQ(name, "VALGRIND_LIB") ? __real_vgPlain_getenv("VALGRIND_LAUNCHER") : NULL;
    return folder ? folder : __real_vgPlain_getenv(name);
}

/* Reading a file's tables takes most of a short run, and only stacks need them. */
ULong __wrap_vgPlain_di_notify_mmap(Addr address, Bool is_own, Int fd)
{
    return attributing ? __real_vgPlain_di_notify_mmap(address, is_own, fd) : 0;
}

/* The command finds the lines. Valgrind 3.19 would give up on clang's DWARF 5. */
void __wrap_vgModuleLocal_read_debuginfo_dwarf3(void)
{
}

/* The core checks the types in each translation twice, which takes a fifth of its time. */
void __wrap_sanityCheckIRSB(void)
{
}

/* The core unwinds only a thread's own stack. A goroutine's or a coroutine's is in the heap. */
void __wrap_vgPlain_stack_limits(Addr top, Addr *lowest, Addr *highest)
{
    __real_vgPlain_stack_limits(top, lowest, highest);
    const NSegment *memory = top > *highest ? VG_(am_find_nsegment)(top) : NULL;
    if (memory && memory->kind == SkAnonC && memory->hasR) {
        *lowest = memory->start;
        *highest = memory->end;
    }
}
