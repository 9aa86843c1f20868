/* elfutils, loaded only when a profile needs it, so that no other command pays for it. */
#ifndef CLI_SYMBOLS_LINUX_LIBDW_H
#define CLI_SYMBOLS_LINUX_LIBDW_H

#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>

/* clang-format off */
#define LIBDW_FUNCTIONS(X) \
    X(dwfl_begin) X(dwfl_end) X(dwfl_report_elf) \
    X(dwfl_report_end) \
    X(elf_version) X(elf_begin) X(elf_cntl) X(elf_end) X(dwarf_begin_elf) X(dwarf_end) \
    X(dwarf_getcfi) X(dwarf_getcfi_elf) X(dwarf_cfi_end) X(dwarf_cfi_addrframe) \
    X(dwarf_frame_info) X(dwarf_frame_cfa) X(dwarf_frame_register) \
    X(dwfl_standard_find_debuginfo) X(dwfl_build_id_find_debuginfo) X(dwfl_module_info) \
    X(dwfl_module_getsymtab) X(dwfl_module_getsym_info) X(dwfl_module_addrname) \
    X(dwfl_module_getelf) X(dwfl_module_getdwarf) \
    X(dwelf_elf_gnu_build_id) X(dwelf_elf_gnu_debuglink) X(dwelf_dwarf_gnu_debugaltlink) \
    X(dwarf_get_units) X(dwarf_cu_die) X(dwarf_cu_info) X(dwarf_cu_getdwarf) X(dwarf_getalt) \
    X(dwarf_getelf) X(dwarf_haspc) X(dwarf_ranges) X(dwarf_tag) X(dwarf_child) X(dwarf_siblingof) \
    X(dwarf_attr_integrate) X(dwarf_formstring) X(dwarf_formudata) \
    X(elf_nextscn) X(elf_getscn) X(elf_getdata) X(elf_strptr) X(elf_getshdrstrndx) \
    X(elf64_getshdr) X(gelf_getshdr) X(gelf_update_shdr) X(gelf_getchdr) X(gelf_fsize)
/* clang-format on */

typedef struct libdw {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a member's name */
#define DECLARE(name) __typeof__(name) *name;
    LIBDW_FUNCTIONS(DECLARE)
#undef DECLARE
} libdw;

/* NULL if it is not installed. */
const libdw *libdw_load(void);

#define LIBDW_REMEDY "install elfutils' library: libdw1 on Debian, elfutils-libs on Fedora"

#endif
