#include "symbols/linux/image.h"

#include "base/text.h"
#include "profile/names.h"
#include "symbols/build_id.h"
#include "symbols/linux/jit.h"
#include "symbols/linux/mapped_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { MOST_SEGMENTS = 8 };

typedef struct image {
    mapped_file mapped;
    size_t segment_count;
    Elf64_Phdr segments[MOST_SEGMENTS]; /* those that hold code */
    Elf64_Phdr unwind_index;            /* .eh_frame_hdr; its size is 0 if there is none */
} image;

typedef union elf_header {
    Elf64_Ehdr wide;
    Elf32_Ehdr narrow;
} elf_header;

/* False past the last one. */
static bool read_segment(int fd, const elf_header *header, size_t index, Elf64_Phdr *segment)
{
    const Elf64_Ehdr *wide = &header->wide;
    if (wide->e_ident[EI_CLASS] == ELFCLASS64) {
        off_t at = (off_t)((wide->e_phoff + index * wide->e_phentsize) & INT64_MAX);
        return index < wide->e_phnum &&
               pread(fd, segment, sizeof *segment, at) == (ssize_t)sizeof *segment;
    }
    Elf32_Phdr s;
    off_t at = (off_t)(header->narrow.e_phoff + index * header->narrow.e_phentsize);
    if (index >= header->narrow.e_phnum || pread(fd, &s, sizeof s, at) != (ssize_t)sizeof s)
        return false;
    *segment = (Elf64_Phdr){s.p_type,  s.p_flags,  s.p_offset, s.p_vaddr,
                            s.p_paddr, s.p_filesz, s.p_memsz,  s.p_align};
    return true;
}

static bool read_header(int fd, elf_header *header)
{
    return pread(fd, header, sizeof *header, 0) == (ssize_t)sizeof *header &&
           memcmp(header->wide.e_ident, ELFMAG, SELFMAG) == 0;
}

/* Each note is a head, its owner's name and its content, and each of those is aligned. */
static void find_id_note(int fd, const Elf64_Phdr *segment, build_text *id)
{
    unsigned char notes[4096];
    ssize_t size =
        pread(fd, notes, segment->p_filesz < sizeof notes ? segment->p_filesz : sizeof notes,
              (off_t)(segment->p_offset & INT64_MAX));
    size_t mask = segment->p_align == 8 ? 7 : 3;
    Elf64_Nhdr head;
    for (size_t at = 0; size > 0 && !*id->text && at + sizeof head <= (size_t)size;) {
        memcpy(&head, notes + at, sizeof head);
        size_t owner = at + sizeof head, content = (owner + head.n_namesz + mask) & ~mask;
        if (head.n_type == NT_GNU_BUILD_ID && head.n_namesz == sizeof "GNU" &&
            content + head.n_descsz <= (size_t)size && memcmp(notes + owner, "GNU", 4) == 0)
            append_id(id, notes + content, head.n_descsz);
        at = (content + head.n_descsz + mask) & ~mask;
    }
}

void read_linker_id(int fd, build_text *id)
{
    elf_header header;
    Elf64_Phdr segment;
    bool is_elf = read_header(fd, &header);
    for (size_t i = 0; is_elf && read_segment(fd, &header, i, &segment); i++)
        if (segment.p_type == PT_NOTE)
            find_id_note(fd, &segment, id);
}

static void read_segments(image *file)
{
    elf_header header;
    if (!read_header(file->mapped.fd, &header))
        return;
    for (size_t i = 0; file->segment_count < MOST_SEGMENTS; i++) {
        Elf64_Phdr *segment = &file->segments[file->segment_count];
        if (!read_segment(file->mapped.fd, &header, i, segment))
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

static bool is_found(const module *m)
{
    return m->image && !m->image->mapped.error;
}

/* A build id is enough to know a module by. Without one the file must be opened each time. */
static size_t module_of_file(symboliser *symbols, uint64_t pid, const code_mapping *code)
{
    char path[4096];
    mapped_path(path, sizeof path, code);
    size_t index = HWT_ABSENT;
    if (code->id.size) {
        index = symboliser_module(symbols, path, hash_build_id(&code->id));
        if (index == HWT_ABSENT || is_found(&symbols->modules[index]))
            return index;
    }
    mapped_file opened = mapped_file_open(pid, code);
    if (!code->id.size)
        index = symboliser_module(symbols, path, opened.version);
    module *m = index == HWT_ABSENT ? NULL : &symbols->modules[index];
    if (m && !is_found(m) && (m->image = hwt_arena_array(&symbols->arena, 1, sizeof(image)))) {
        m->image->mapped = opened;
        read_segments(m->image);
        if (opened.fd >= 0)
            m->build_id = hwt_arena_copy(&symbols->arena, identify_build(opened.fd).text);
        mapped_file_release(&m->image->mapped, path);
    } else {
        mapped_file_close(&opened);
    }
    return index;
}

/* A JIT's map file gives whole addresses, so those stand for offsets. */
void images_note_mapping(symboliser *symbols, space *s, const code_mapping *code)
{
    bool is_jit = !code->id.size && is_made_at_run_time(code->path);
    size_t index = is_jit ? symboliser_module(symbols, JIT_MODULE, s->pid)
                          : module_of_file(symbols, s->pid, code);
    if (index != HWT_ABSENT && is_jit && !symbols->modules[index].jit)
        symbols->modules[index].jit = jit_note_process(s->pid, &symbols->arena);
    if (index != HWT_ABSENT)
        space_map(&symbols->spaces, s,
                  (mapping){code->start, code->start + code->size,
                            is_jit ? code->start : code->offset, (uint32_t)index});
}

void image_close(const module *m)
{
    if (m->image)
        mapped_file_close(&m->image->mapped);
    if (m->jit)
        jit_close(m->jit);
}

void images_close(symboliser *symbols)
{
    for (size_t i = 0; i < symbols->module_count; i++)
        image_close(&symbols->modules[i]);
}

bool image_open(const module *m, hwt_arena *arena, hwt_strings *warnings)
{
    if (!m->image)
        return false;
    mapped_file *file = &m->image->mapped;
    if (mapped_file_reopen(file, m->path) || !file->error)
        return file->fd >= 0;
    char text[512];
    if (file->error == ESTALE || file->error == ENOENT)
        hwt_format(text, sizeof text,
                   "%.255s was replaced or removed, so its code has no names; record again, and "
                   "keep the file until the recording ends",
                   base_name(m->path));
    else
        hwt_format(text, sizeof text, "%.255s could not be opened (%s), so its code has no names",
                   base_name(m->path), strerror(file->error));
    hwt_strings_add_once(arena, warnings, text);
    return false;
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
    return pread(file->mapped.fd, words, 2 * sizeof *words, at) == 2 * (ssize_t)sizeof *words;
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

int image_descriptor(const module *m)
{
    mapped_file *file = m->image && m->image->segment_count ? &m->image->mapped : NULL;
    if (!file)
        return -1;
    bool was_released = file->fd < 0;
    int fd = mapped_file_reopen(file, m->path) ? fcntl(file->fd, F_DUPFD_CLOEXEC, 0) : -1;
    if (was_released)
        mapped_file_close(file);
    return fd;
}

/* libdw looks for a debug file beside the path that it is given. */
Dwfl_Module *image_report(const libdw *dw, Dwfl *session, const module *m, uint64_t bias)
{
    int fd = image_descriptor(m);
    if (fd < 0)
        return NULL;
    int folder_fd = m->image->mapped.folder_fd;
    char inside[320];
    hwt_format(inside, sizeof inside, "/proc/self/fd/%d/%s", folder_fd, base_name(m->path));
    Dwfl_Module *reported =
        dw->dwfl_report_elf(session, m->path, folder_fd < 0 ? m->path : inside, fd, bias, true);
    if (!reported)
        close(fd);
    return reported;
}
