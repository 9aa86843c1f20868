/* A stub jumps through a slot, and the relocation that fills the slot names the function. */
#include "symbols/linux/plt.h"

#include <string.h>

enum { STUB_SIZE = 16 };

typedef struct stubs {
    const unsigned char *code; /* NULL if the address is in no section of stubs */
    uint64_t start, size, entry_size;
} stubs;

static stubs stubs_at(const libdw *dw, Elf *elf, uint64_t address)
{
    size_t names;
    if (dw->elf_getshdrstrndx(elf, &names) != 0)
        return (stubs){0};
    for (Elf_Scn *section = NULL; (section = dw->elf_nextscn(elf, section));) {
        const Elf64_Shdr *head = dw->elf64_getshdr(section);
        if (!head || !(head->sh_flags & SHF_EXECINSTR) || address - head->sh_addr >= head->sh_size)
            continue;
        const char *name = dw->elf_strptr(elf, names, head->sh_name);
        bool holds_stubs = name && (strncmp(name, ".plt", 4) == 0 || strcmp(name, ".iplt") == 0);
        const Elf_Data *data = holds_stubs ? dw->elf_getdata(section, NULL) : NULL;
        if (!data || data->d_size != head->sh_size)
            break;
        /* A static program's stubs are of 8 bytes, and its section does not say so. */
        bool is_short =
            head->sh_entsize == 8 || (data->d_buf && data->d_size >= 8 &&
                                      memcmp((const char *)data->d_buf + 6, "\x66\x90", 2) == 0);
        return (stubs){data->d_buf, head->sh_addr, head->sh_size, is_short ? 8 : STUB_SIZE};
    }
    return (stubs){0};
}

#ifdef __aarch64__
enum { RELATIVE = R_AARCH64_RELATIVE };

/* adrp x16, PAGE; ldr x17, [x16, OFFSET]. With BTI or PAC a stub is longer than 16 bytes. */
static uint64_t slot_of(const stubs *s, uint64_t address)
{
    enum { BTI_C = 0x5503245f, BR_X17 = 0x561f0220, ALL_BUT_TOP = 0x7fffffff };
    uint32_t words[2];
    uint64_t first = (address - s->start) & ~UINT64_C(3);
    if (first + sizeof *words > s->size)
        return 0;
    memcpy(words, s->code + first, sizeof *words);
    first += (*words & ALL_BUT_TOP) == BTI_C ? sizeof *words : 0;
    for (uint64_t back = 0; back <= first && back <= STUB_SIZE; back += sizeof *words) {
        uint64_t at = first - back;
        if (at + sizeof words > s->size)
            continue;
        memcpy(words, s->code + at, sizeof words);
        if (back && (*words & ALL_BUT_TOP) == BR_X17)
            break;
        if ((words[0] & 0x9f00001f) != 0x90000010 || (words[1] & 0xffc003ff) != 0xf9400211)
            continue;
        uint64_t pages = (words[0] >> 5 & 0x7ffff) << 2 | (words[0] >> 29 & 3), sign = 1 << 20;
        return ((s->start + at) & ~UINT64_C(0xfff)) + (((pages ^ sign) - sign) << 12) +
               (words[1] >> 10 & 0xfff) * UINT64_C(8);
    }
    return 0;
}
#else
enum { RELATIVE = R_X86_64_RELATIVE };

/* jmp *SLOT(%rip), after any of: endbr64, mold's mov to r11d, and the bnd prefix. */
static uint64_t slot_of(const stubs *s, uint64_t address)
{
    uint64_t at = (address - s->start) / s->entry_size * s->entry_size;
    unsigned char stub[STUB_SIZE + 2] = {0};
    if (at + s->entry_size > s->size)
        return 0;
    memcpy(stub, s->code + at, s->entry_size);
    size_t jump = memcmp(stub, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0;
    jump += memcmp(stub + jump, "\x41\xbb", 2) == 0 ? 6 : 0;
    jump += stub[jump] == 0xf2;
    int32_t distance;
    memcpy(&distance, stub + jump + 2, sizeof distance);
    return memcmp(stub + jump, "\xff\x25", 2) == 0 ? s->start + at + jump + 6 + (uint64_t)distance
                                                   : 0;
}
#endif

static const char *symbol_name(const libdw *dw, Elf *elf, size_t table, size_t index)
{
    Elf_Scn *section = dw->elf_getscn(elf, table);
    const Elf64_Shdr *head = dw->elf64_getshdr(section);
    const Elf_Data *data = dw->elf_getdata(section, NULL);
    if (!head || !data || data->d_type != ELF_T_SYM || index >= data->d_size / sizeof(Elf64_Sym))
        return NULL;
    return dw->elf_strptr(elf, head->sh_link, ((const Elf64_Sym *)data->d_buf)[index].st_name);
}

const char *plt_target(const libdw *dw, Dwfl_Module *module, uint64_t address)
{
    GElf_Addr bias;
    Elf *elf = dw->dwfl_module_getelf(module, &bias);
    stubs found = elf ? stubs_at(dw, elf, address) : (stubs){0};
    uint64_t slot = found.code ? slot_of(&found, address) : 0;
    for (Elf_Scn *section = NULL; slot && (section = dw->elf_nextscn(elf, section));) {
        const Elf64_Shdr *head = dw->elf64_getshdr(section);
        const Elf_Data *data =
            head && head->sh_type == SHT_RELA ? dw->elf_getdata(section, NULL) : NULL;
        for (size_t i = data ? data->d_size / sizeof(Elf64_Rela) : 0; i-- > 0;) {
            const Elf64_Rela *entry = (const Elf64_Rela *)data->d_buf + i;
            /* Linkers put these first, and a large library has a million. */
            if (ELF64_R_TYPE(entry->r_info) == RELATIVE)
                break;
            if (entry->r_offset != slot)
                continue;
            /* With no symbol, the addend is the code that picks a routine for the CPU. */
            size_t symbol = ELF64_R_SYM(entry->r_info);
            return symbol ? symbol_name(dw, elf, head->sh_link, symbol)
                          : dw->dwfl_module_addrname(module, (GElf_Addr)entry->r_addend);
        }
    }
    return NULL;
}
