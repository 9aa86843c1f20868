#include "measure/simulated/programs.h"

#include "events/platform.h"
#include "process/program.h"
#include "results/file_name.h"
#include "support/invoker.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define USE_REAL_COUNTS \
    "leave out --simulate: a Mac counts real instructions with no root, as in `-e instructions`"

#ifdef __aarch64__
#define PRELOAD_NAME "vgpreload_core-arm64-linux.so"
#else
#define PRELOAD_NAME "vgpreload_core-amd64-linux.so"
#endif

static bool is_mac(void)
{
    return strcmp(hwt_platform.name, "macOS") == 0;
}

int check_machine_can_simulate(hwtally_error *err)
{
    hwtally_cpu cpu = {0};
    if (is_mac())
        hwt_platform.identify_cpu(&cpu);
    if (strcmp(cpu.architecture, "arm64") != 0)
        return HWTALLY_OK;
    return hwt_fail(err, HWTALLY_ERR_UNSUPPORTED, USE_REAL_COUNTS,
                    "--simulate needs Valgrind, which does not run on Apple Silicon");
}

/* Returns 0 or an errno. */
static int find_beside_command(const char *folder, const char *name, int access_mode,
                               hwt_arena *arena, const char **path)
{
    char own[HWT_PATH_SIZE] = "", text[HWT_PATH_SIZE];
    if (readlink("/proc/self/exe", own, sizeof own - 1) < 0)
        return errno;
    hwt_format(text, sizeof text, "%.*s%s/%s", (int)hwt_folder_length(own), own, folder, name);
    *path = hwt_arena_copy(arena, text);
    invoker_become();
    int error = faccessat(AT_FDCWD, text, access_mode, AT_EACCESS) < 0 ? errno : 0;
    invoker_leave();
    return error;
}

int find_builtin_simulator(simulator_program *found, hwt_arena *arena, hwtally_error *err)
{
    static const char *const folders[] = {"simulator", INSTALLED_SIMULATOR_FOLDER};
    if (is_mac())
        return hwt_fail(err, HWTALLY_ERR_UNSUPPORTED, USE_REAL_COUNTS,
                        "hwtally's simulator runs only on Linux");
    for (size_t i = 0; i < HWT_LENGTH(folders); i++) {
        const char *path = "";
        int error = find_beside_command(folders[i], "hwtally-simulator", X_OK, arena, &path);
        if (error == ENOENT || error == ENOTDIR)
            continue;
        found->path = path;
        if (!error)
            error = find_beside_command(folders[i], PRELOAD_NAME, R_OK, arena, &path);
        found->preload = path;
        if (arena->failed)
            return hwt_fail_no_memory(err);
        return error ? hwt_fail_errno(err, HWTALLY_ERR_SYSTEM, error,
                                      "install hwtally again, or use `--simulator callgrind`",
                                      "cannot use %.400s, which is part of the simulator", path)
                     : HWTALLY_OK;
    }
    return hwt_fail(err, HWTALLY_ERR_UNSUPPORTED,
                    "run `sudo apt install valgrind pkgconf` or `sudo dnf install "
                    "valgrind-tools-devel`, and build and install hwtally again",
                    "hwtally's simulator was not built, or is not installed with this command");
}

static const char *look_for(const char *name, hwt_arena *arena)
{
    program p = {.arguments = {&name, 1}};
    int unused_status;
    return program_find(&p, arena, &unused_status, NULL) ? NULL : p.path;
}

int find_callgrind(simulator_program *found, hwt_arena *arena, hwtally_error *err)
{
    const char *path = look_for("valgrind", arena);
    if (!path)
        return hwt_fail(err, HWTALLY_ERR_UNSUPPORTED,
                        is_mac() ? "install Valgrind, if it runs on this macOS; or " USE_REAL_COUNTS
                                 : "run `sudo apt install valgrind` or `sudo dnf install valgrind`",
                        "--simulate needs Valgrind, which is not on PATH");
    /* Debian's valgrind is a script, whose shell adds the current folder to the environment. */
    char beside[HWT_PATH_SIZE];
    hwt_format(beside, sizeof beside, "%s.bin", path);
    const char *real = look_for(beside, arena);
    *found = (simulator_program){.path = real ? real : path};
    return HWTALLY_OK;
}
