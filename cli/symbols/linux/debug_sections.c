#include "symbols/linux/debug_sections.h"

#include "base/text.h"
#include "os/system_library.h"

#include <string.h>

enum { COMPRESSED_WITH_ZSTD = 2, MOST_COMPRESSION = 1032 };

/* What follows ".debug_" or ".zdebug_" in the section's name, or NULL. */
static const char *short_name(const libdw *dw, Elf *elf, Elf_Scn *section, GElf_Shdr *head)
{
    size_t names;
    const char *name = dw->elf_getshdrstrndx(elf, &names) == 0 && dw->gelf_getshdr(section, head)
                           ? dw->elf_strptr(elf, names, head->sh_name)
                           : NULL;
    const char *rest = name ? hwt_skip_prefix_fold(name, ".debug_") : NULL;
    return rest || !name ? rest : hwt_skip_prefix_fold(name, ".zdebug_");
}

byte_range debug_section(const libdw *dw, Elf *elf, const char *name)
{
    GElf_Shdr head = {0};
    for (Elf_Scn *section = NULL; (section = dw->elf_nextscn(elf, section));) {
        if (!hwt_same_text(short_name(dw, elf, section, &head), name))
            continue;
        const Elf_Data *data = dw->elf_getdata(section, NULL);
        if (data && data->d_buf && !(head.sh_flags & SHF_COMPRESSED))
            return (byte_range){data->d_buf, data->d_size};
    }
    return (byte_range){0};
}

/* NULL if libdeflate is not installed, or the bytes do not inflate to the size. */
static void *inflate_quickly(byte_range packed, size_t size, hwt_arena *arena)
{
    static int (*decompress)(void *, const void *, size_t, void *, size_t, size_t *);
    static void *decompressor;
    static bool has_tried;
    if (!has_tried) {
        void *library = hwt_os_load_system_library("libdeflate.so.0"), *(*allocate)(void);
        if (hwt_os_bind(library, "libdeflate_alloc_decompressor", &allocate) &&
            hwt_os_bind(library, "libdeflate_zlib_decompress", &decompress))
            decompressor = allocate();
        has_tried = true;
    }
    void *bytes = decompressor && size / MOST_COMPRESSION <= packed.size
                      ? hwt_arena_array(arena, size, 1)
                      : NULL;
    return bytes && !decompress(decompressor, packed.data, packed.size, bytes, size, NULL) ? bytes
                                                                                           : NULL;
}

/* NULL if libzstd is not installed, or the bytes do not expand to the size. */
static void *expand_zstd(byte_range packed, size_t size, hwt_arena *arena)
{
    static size_t (*decompress)(void *, size_t, const void *, size_t);
    if (!decompress)
        hwt_os_bind(hwt_os_load_system_library("libzstd.so.1"), "ZSTD_decompress", &decompress);
    void *bytes = decompress && size / MOST_COMPRESSION <= packed.size
                      ? hwt_arena_array(arena, size, 1)
                      : NULL;
    return bytes && decompress(bytes, size, packed.data, packed.size) == size ? bytes : NULL;
}

static bool is_unused(const char *name)
{
    static const char *const unused[] = {"loc",      "loclists", "macro",        "macinfo",
                                         "aranges",  "pubnames", "gnu_pubnames", "gnu_pubtypes",
                                         "pubtypes", "names",    "frame"};
    for (size_t i = 0; i < HWT_LENGTH(unused); i++)
        if (strcmp(name, unused[i]) == 0)
            return true;
    return false;
}

void prepare_debug_sections(const libdw *dw, Elf *elf, hwt_arena *arena)
{
    size_t head_size = dw->gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
    GElf_Shdr head;
    GElf_Chdr packing;
    for (Elf_Scn *section = NULL; (section = dw->elf_nextscn(elf, section));) {
        const char *name = short_name(dw, elf, section, &head);
        Elf_Data *data =
            name && dw->gelf_getchdr(section, &packing) ? dw->elf_getdata(section, NULL) : NULL;
        if (!data || data->d_size < head_size)
            continue;
        byte_range packed = {(unsigned char *)data->d_buf + head_size, data->d_size - head_size};
        size_t size = is_unused(name) ? 0 : packing.ch_size;
        void *bytes = !size ? data->d_buf
                      : packing.ch_type == COMPRESSED_WITH_ZSTD
                          ? expand_zstd(packed, size, arena)
                          : inflate_quickly(packed, size, arena);
        head.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
        head.sh_size = size;
        if (!bytes || !dw->gelf_update_shdr(section, &head))
            continue;
        data->d_buf = bytes;
        data->d_size = size;
        data->d_type = ELF_T_BYTE;
    }
}

bool has_zstd_section(const libdw *dw, Elf *elf)
{
    GElf_Chdr packing;
    for (Elf_Scn *section = NULL; (section = dw->elf_nextscn(elf, section));)
        if (dw->gelf_getchdr(section, &packing) && packing.ch_type == COMPRESSED_WITH_ZSTD)
            return true;
    return false;
}
