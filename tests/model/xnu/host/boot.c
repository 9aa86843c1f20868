/* A machine's directory: making it, joining it and deleting it. */
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../kernel/info.h"
#include "../kernel/process.h"
#include "database.h"
#include "entry.h"
#include "interpose.h"
#include "procfs.h"
#include "spec.h"

static char root[PATH_MAX];
static pid_t deleter; /* the process that deletes `root` when it is done, or 0 */

struct path {
    char text[PATH_MAX + 128];
};

static struct path in_root(const char *name)
{
    struct path path;
    snprintf(path.text, sizeof path.text, "%s/%s", root, name);
    return path;
}

static void require(bool succeeded, const char *what)
{
    if (!succeeded)
        fatal("%s: %s", what, strerror(errno));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

static void remove_tree(const char *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

/* Modes are set whatever the umask, because processes that have dropped root use these files. */
static void make_directory(const char *name)
{
    struct path path = in_root(name);
    remove_tree(path.text);
    require(mkdir(path.text, 0755) == 0 && chmod(path.text, 0755) == 0, path.text);
}

static int create_file(const char *name, mode_t mode)
{
    struct path path = in_root(name);
    unlink(path.text);
    int file = open(path.text, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    require(file >= 0 && fchmod(file, mode) == 0, path.text);
    return file;
}

static void map_machine(int file)
{
    void *memory = mmap(NULL, sizeof *machine, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    require(memory != MAP_FAILED, "mapping the machine");
    close(file);
    entry_switch_machine(memory);
}

static void create_machine(const struct platform *platform)
{
    int file = create_file("machine", 0666);
    require(ftruncate(file, sizeof *machine) == 0, "sizing the machine");
    map_machine(file);

    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&machine->lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
    machine->platform = *platform;
    machine_start();
}

static void copy_file(const char *path, FILE *destination)
{
    char block[4096];
    FILE *source = fopen(path, "rbe");
    require(source != NULL, path);
    for (size_t size; (size = fread(block, 1, sizeof block, source)) > 0;)
        fwrite(block, 1, size, destination);
    fclose(source);
}

/* The fake kperfdata also looks in builtin/, which nothing else knows about. */
static void install_database(const char *choice)
{
    make_directory("kpep");
    make_directory("builtin");
    if (strcmp(choice, "nowhere") == 0)
        return;
    bool hidden = strcmp(choice, "none") == 0;
    struct cpu_id cpu = info_native_cpu();
    char name[64];
    snprintf(name, sizeof name, "%s/cpu_%x_%x_%x.plist", hidden ? "builtin" : "kpep", cpu.type,
             cpu.subtype, cpu.family);
    FILE *file = fdopen(create_file(name, 0644), "wb");
    require(file != NULL, name);
    if (hidden || strcmp(choice, "binary") == 0 || strcmp(choice, "xml") == 0)
        database_write(file, strcmp(choice, "xml") != 0);
    else
        copy_file(choice, file);
    require(fclose(file) == 0, name);
}

static void install_framework(const char *name, const char *variant)
{
    struct path link = in_root(name);
    char target[PATH_MAX];
    unlink(link.text);
    if (strcmp(variant, "absent") == 0)
        return;
    snprintf(target, sizeof target, "%s/%s%s%s.so", XNU_FRAMEWORK_DIR, name, *variant ? "-" : "",
             variant);
    require(access(target, F_OK) == 0 && symlink(target, link.text) == 0, target);
}

static void boot(const char *directory, const char *spec_text)
{
    struct spec spec;
    spec_parse(&spec, spec_text);
    require(realpath(directory, root) != NULL && chmod(root, 0755) == 0, directory);
    create_machine(&spec.platform);
    install_database(spec.database);
    install_framework("kperf", spec.kperf);
    install_framework("kperfdata", spec.kperfdata);
    make_directory("run");
    setenv("XNU_MODEL", root, 1);

    struct entry entry;
    enter(&entry);
    for (size_t i = 0; i < spec.setting_count; i++)
        settings_apply(entry.caller, spec.settings[i]);
    leave(&entry);
}

void xnu_boot_in(const char *directory, const char *spec)
{
    char copy[PATH_MAX]; /* `directory` may be the root that is about to be forgotten */
    copy_text(copy, sizeof copy, directory);
    xnu_shutdown();
    require(mkdir(copy, 0755) == 0 || errno == EEXIST, copy);
    boot(copy, spec);
}

void xnu_boot(const char *spec)
{
    const char *parent = getenv("TMPDIR");
    char directory[PATH_MAX];
    xnu_shutdown();
    snprintf(directory, sizeof directory, "%s/xnu-XXXXXX", parent && *parent ? parent : "/tmp");
    require(mkdtemp(directory) != NULL, directory);
    deleter = getpid();
    boot(directory, spec);
}

/* The machine stays mapped, for other threads and later destructors. */
__attribute__((destructor)) static void delete_directory(void)
{
    if (deleter == getpid())
        remove_tree(root);
    deleter = 0;
}

void xnu_shutdown(void)
{
    struct machine *old = machine;
    if (!old)
        return;
    entry_switch_machine(NULL);
    munmap(old, sizeof *old);
    delete_directory();
    unsetenv("XNU_MODEL");
}

const char *xnu_model_root(void)
{
    return machine ? root : NULL;
}

/* A shell that execs its last command does so unseen, and then this is not the program expected. */
static void notice_unseen_exec(void)
{
    uint64_t program = procfs_program("/proc/self/exe");
    struct entry entry;
    enter(&entry);
    struct process *process = process_of(entry.caller);
    if (process->host_image && process->host_image != program)
        process_exec(entry.caller, procfs_process(process->pid).name);
    process->host_image = program;
    leave(&entry);
}

__attribute__((constructor)) static void join_machine(void)
{
    int saved_errno = errno;
    entry_prepare();
    interpose_prepare();
    const char *directory = getenv("XNU_MODEL");
    if (directory && realpath(directory, root)) {
        int file = open(in_root("machine").text, O_RDWR | O_CLOEXEC);
        if (file >= 0) {
            map_machine(file);
            notice_unseen_exec();
        }
    }
    errno = saved_errno;
}
