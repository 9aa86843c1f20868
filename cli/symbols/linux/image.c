#include "symbols/linux/image.h"

#include "base/text.h"
#include "support/invoker.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_SEGMENTS = 8 };

typedef struct image {
    int fd; /* or -1 */
    size_t segment_count;
    Elf64_Phdr segments[MOST_SEGMENTS]; /* those that hold code */
    Elf64_Phdr unwind_index;            /* .eh_frame_hdr; its size is 0 if there is none */
} image;

/* Every 64-bit process has the same one, and its section headers come last. */
static int copy_own_vdso(void)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    int fd = header ? memfd_create("vdso", MFD_CLOEXEC) : -1;
    size_t size = header ? header->e_shoff + (size_t)header->e_shnum * header->e_shentsize : 0;
    if (fd < 0 || write(fd, header, size) == (ssize_t)size)
        return fd;
    close(fd);
    return -1;
}

/* A file that has been replaced since would give wrong names. Overlays change both numbers. */
static int open_if_same(const char *path, const code_mapping *code)
{
    struct stat status;
    if (stat(path, &status) < 0 || !S_ISREG(status.st_mode) ||
        (code->inode && status.st_dev == code->device && status.st_ino != code->inode))
        return -1;
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

static int open_file(uint64_t pid, const code_mapping *code)
{
    if (strcmp(code->path, "[vdso]") == 0)
        return code->start > UINT32_MAX ? copy_own_vdso() : -1;
    if (*code->path != '/')
        return -1;
    /* The process may be in a container. */
    char path[4200];
    hwt_format(path, sizeof path, "/proc/%" PRIu64 "/root%s", pid, code->path);
    invoker_become();
    int fd = open_if_same(path, code);
    fd = fd >= 0 ? fd : open_if_same(code->path, code);
    invoker_leave();
    return fd;
}

static void read_segments(image *file)
{
    Elf64_Ehdr header;
    if (pread(file->fd, &header, sizeof header, 0) != (ssize_t)sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64)
        return;
    for (size_t i = 0; i < header.e_phnum && file->segment_count < MOST_SEGMENTS; i++) {
        Elf64_Phdr *segment = &file->segments[file->segment_count];
        off_t at = (off_t)((header.e_phoff + i * header.e_phentsize) & INT64_MAX);
        if (pread(file->fd, segment, sizeof *segment, at) != (ssize_t)sizeof *segment)
            return;
        if (segment->p_type == PT_GNU_EH_FRAME)
            file->unwind_index = *segment;
        file->segment_count += segment->p_type == PT_LOAD && (segment->p_flags & PF_X);
    }
}

static bool is_made_at_run_time(const char *path)
{
    static const char *const prefixes[] = {"//anon", "/memfd:", "/dev/zero", "/anon_hugepage",
                                           "[anon",  "[heap]",  "[stack"};
    for (size_t i = 0; i < HWT_LENGTH(prefixes); i++)
        if (hwt_skip_prefix_fold(path, prefixes[i]))
            return true;
    return !*path;
}

/* A JIT's map file gives whole addresses, so those stand for offsets. */
void images_note_mapping(symboliser *symbols, space *s, const code_mapping *code)
{
    bool is_jit = is_made_at_run_time(code->path);
    size_t index = is_jit ? symboliser_module(symbols, JIT_MODULE, s->pid)
                          : symboliser_module(symbols, code->path, code->inode);
    if (index == HWT_ABSENT)
        return;
    module *m = &symbols->modules[index];
    if (!is_jit && !m->image && (m->image = hwt_arena_array(&symbols->arena, 1, sizeof(image)))) {
        image *file = m->image;
        file->fd = open_file(s->pid, code);
        read_segments(file);
    }
    space_map(&symbols->spaces, s,
              (mapping){code->start, code->start + code->size, is_jit ? code->start : code->offset,
                        (uint32_t)index});
}

void images_close(symboliser *symbols)
{
    for (size_t i = 0; i < symbols->module_count; i++) {
        const image *file = symbols->modules[i].image;
        if (file && file->fd >= 0)
            close(file->fd);
    }
}

/* A mapping starts at a page's edge, which may be before its segment does. */
bool image_address_of(const module *m, uint64_t offset, uint64_t *address)
{
    const image *file = m->image;
    for (size_t i = 0; file && i < file->segment_count; i++) {
        const Elf64_Phdr *segment = &file->segments[i];
        if (offset < segment->p_offset + segment->p_filesz) {
            *address = offset - segment->p_offset + segment->p_vaddr;
            return true;
        }
    }
    return false;
}

/* Reads two words that lie this far from the start of the unwind table's index. */
static bool read_unwind_words(const image *file, int64_t distance, int32_t words[2])
{
    off_t at = (off_t)((file->unwind_index.p_offset + (uint64_t)distance) & INT64_MAX);
    return pread(file->fd, words, 2 * sizeof *words, at) == 2 * (ssize_t)sizeof *words;
}

/*
 * libdw gives the ranges of the table's rows, but not of its functions. Every linker writes the
 * index in one form: a head of 12 bytes, and then each function's start and entry, in order. An
 * entry has the function's start and size from its 9th byte on.
 */
address_span image_function_at(const module *m, uint64_t address)
{
    static const unsigned char usual_head[] = {1, 0x1b, 0x03, 0x3b};
    const image *file = m->image;
    int32_t head[2], words[2], found[2] = {0};
    if (!file->unwind_index.p_filesz || !read_unwind_words(file, 0, head) ||
        memcmp(head, usual_head, sizeof usual_head) != 0 || !read_unwind_words(file, 4, head))
        return (address_span){0};
    uint64_t base = file->unwind_index.p_vaddr;
    for (int64_t low = 0, high = head[1]; low < high;) {
        int64_t middle = low + (high - low) / 2;
        if (!read_unwind_words(file, 12 + 8 * middle, words) ||
            base + (uint64_t)words[0] > address) {
            high = middle;
        } else {
            memcpy(found, words, sizeof found);
            low = middle + 1;
        }
    }
    uint64_t start = base + (uint64_t)found[0];
    bool is_inside = found[1] && read_unwind_words(file, found[1] + INT64_C(8), words) &&
                     address - start < (uint32_t)words[1];
    return is_inside ? (address_span){start, start + (uint32_t)words[1]} : (address_span){0};
}

Dwfl_Module *image_report(const libdw *dw, Dwfl *session, const module *m, uint64_t bias)
{
    const image *file = m->image;
    int fd = file && file->segment_count ? fcntl(file->fd, F_DUPFD_CLOEXEC, 0) : -1;
    Dwfl_Module *reported =
        fd < 0 ? NULL : dw->dwfl_report_elf(session, m->path, m->path, fd, bias, true);
    if (!reported && fd >= 0)
        close(fd);
    return reported;
}
