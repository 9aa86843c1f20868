#include "symbols/linux/mapped_file.h"

#include "base/text.h"
#include "support/invoker.h"
#include "symbols/build_id.h"

#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATH_SIZE = 4200 };

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

uint64_t hash_build_id(const build_id *id)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < id->size; i++)
        hash = mix(hash, id->bytes[i]);
    return hash;
}

static uint64_t version_of(const struct stat *status)
{
    uint64_t hash = mix(mix(0, status->st_ino), (uint64_t)status->st_size);
    return mix(mix(hash, (uint64_t)status->st_mtim.tv_sec), (uint64_t)status->st_mtim.tv_nsec);
}

/* Linkers put the note right after the program headers, in either class of ELF. */
static bool has_build_id(int fd, const build_id *id)
{
    struct {
        Elf64_Nhdr head;
        char owner[4];
        uint8_t bytes[sizeof id->bytes];
    } note = {{sizeof note.owner, id->size, NT_GNU_BUILD_ID}, "GNU", {0}};
    memcpy(note.bytes, id->bytes, id->size);
    size_t note_size = sizeof note - sizeof note.bytes + id->size;
    char start[16 << 10];
    ssize_t size = pread(fd, start, sizeof start, 0);
    if (size > 0 && memmem(start, (size_t)size, &note, note_size))
        return true;
    /* patchelf and some linker scripts move it. */
    struct stat status;
    void *whole = fstat(fd, &status) < 0
                      ? MAP_FAILED
                      : mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (whole == MAP_FAILED)
        return false;
    bool is_found = memmem(whole, (size_t)status.st_size, &note, note_size) != NULL;
    munmap(whole, (size_t)status.st_size);
    return is_found;
}

/* Every 64-bit process has the same one, and its section headers come last. */
static int copy_own_vdso(void)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    int fd = header ? memfd_create("vdso", MFD_CLOEXEC) : -1;
    size_t size = header ? header->e_shoff + (size_t)header->e_shnum * header->e_shentsize : 0;
    if (fd < 0 || write(fd, header, size) == (ssize_t)size)
        return fd;
    close(fd);
    return -1;
}

void mapped_path(char *path, size_t size, const code_mapping *code)
{
    static const char mark[] = " (deleted)";
    size_t length = strlen(code->path), kept = length - strlen(mark);
    bool is_marked = length > strlen(mark) && strcmp(code->path + kept, mark) == 0;
    hwt_copy_part(path, size, code->path, is_marked ? kept : length);
}

/* An overlay changes both the device and the inode, so by its own path a file may differ in both.
 */
static bool try_path(mapped_file *file, const char *path, const code_mapping *code,
                     bool is_own_path)
{
    struct stat status;
    int fd = open_code_file(path);
    if (fd >= 0 && fstat(fd, &status) == 0 &&
        (code->id.size
             ? has_build_id(fd, &code->id)
             : status.st_ino == code->inode || (is_own_path && status.st_dev != code->device))) {
        *file = (mapped_file){fd, -1, 0, code->id, version_of(&status)};
        return true;
    }
    if (is_own_path)
        file->error = fd >= 0 ? ESTALE : errno;
    if (fd >= 0)
        close(fd);
    return false;
}

static bool is_at_path(const mapped_file *file, const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && version_of(&status) == file->version;
}

static bool open_in_container(mapped_file *file, uint64_t pid, const code_mapping *code)
{
    char path[PATH_SIZE];
    hwt_format(path, sizeof path, "/proc/%" PRIu64 "/root%s", pid, code->path);
    if (!try_path(file, path, code, true))
        return false;
    if (!is_at_path(file, code->path)) {
        strrchr(path, '/')[1] = '\0';
        file->folder_fd = open(path, O_PATH | O_CLOEXEC);
    }
    return true;
}

/* A library that was loaded from a memfd, or removed, may still be open in its process. */
static bool open_through_descriptor(mapped_file *file, uint64_t pid, const code_mapping *code)
{
    char folder[64], link[384], target[PATH_SIZE];
    hwt_format(folder, sizeof folder, "/proc/%" PRIu64 "/fd", pid);
    DIR *list = opendir(folder);
    size_t length = strlen(code->path);
    bool is_found = false;
    for (const struct dirent *entry; list && !is_found && (entry = readdir(list));) {
        hwt_format(link, sizeof link, "%s/%s", folder, entry->d_name);
        is_found = readlink(link, target, sizeof target) >= (ssize_t)length &&
                   memcmp(target, code->path, length) == 0 && try_path(file, link, code, false);
    }
    if (list)
        closedir(list);
    return is_found;
}

/* These links lead to a file that has been removed. The first needs CAP_SYS_ADMIN. */
static bool open_through_process(mapped_file *file, uint64_t pid, const code_mapping *code)
{
    char program[64], range[96];
    hwt_format(program, sizeof program, "/proc/%" PRIu64 "/exe", pid);
    hwt_format(range, sizeof range, "/proc/%" PRIu64 "/map_files/%" PRIx64 "-%" PRIx64, pid,
               code->start, code->start + code->size);
    return try_path(file, range, code, false) || try_path(file, program, code, false) ||
           open_through_descriptor(file, pid, code);
}

mapped_file mapped_file_open(uint64_t pid, const code_mapping *code)
{
    mapped_file file = {.fd = -1, .folder_fd = -1, .version = code->inode};
    if (strcmp(code->path, "[vdso]") == 0 && code->start > UINT32_MAX)
        file.fd = copy_own_vdso();
    if (*code->path != '/')
        return file;
    invoker_become();
    if (!open_in_container(&file, pid, code) && !try_path(&file, code->path, code, true))
        open_through_process(&file, pid, code);
    invoker_leave();
    return file;
}

void mapped_file_close(mapped_file *file)
{
    if (file->fd >= 0)
        close(file->fd);
    if (file->folder_fd >= 0)
        close(file->folder_fd);
    file->fd = file->folder_fd = -1;
}

/* Descriptors are given out lowest first, so a high one shows that few are left. */
void mapped_file_release(mapped_file *file, const char *path)
{
    struct rlimit limit;
    if (file->fd >= 0 && getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
        (rlim_t)file->fd > limit.rlim_cur / 2 && is_at_path(file, path))
        mapped_file_close(file);
}

bool mapped_file_reopen(mapped_file *file, const char *path)
{
    if (file->error || *path != '/')
        return file->fd >= 0;
    struct stat status;
    if (file->fd < 0 && (file->fd = open_code_file(path)) < 0)
        file->error = errno;
    if (file->fd >= 0 &&
        !(file->id.size ? has_build_id(file->fd, &file->id)
                        : fstat(file->fd, &status) == 0 && version_of(&status) == file->version)) {
        mapped_file_close(file);
        file->error = ESTALE;
    }
    return file->fd >= 0;
}
