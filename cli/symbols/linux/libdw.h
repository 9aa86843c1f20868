/* elfutils, loaded only when a profile needs it, so that no other command pays for it. */
#ifndef CLI_SYMBOLS_LINUX_LIBDW_H
#define CLI_SYMBOLS_LINUX_LIBDW_H

#include <elfutils/libdwfl.h>

/* clang-format off */
#define LIBDW_FUNCTIONS(X) \
    X(dwfl_begin) X(dwfl_end) X(dwfl_report_elf) \
    X(dwfl_report_end) X(dwfl_standard_find_debuginfo) \
    X(dwfl_module_addrdie) X(dwfl_module_nextcu) X(dwfl_attach_state) \
    X(dwfl_getthread_frames) X(dwfl_thread_state_registers) X(dwfl_thread_state_register_pc) \
    X(dwfl_frame_pc) X(dwarf_haspc) X(dwarf_tag) \
    X(dwarf_child) X(dwarf_siblingof) X(dwarf_attr_integrate) \
    X(dwarf_formstring) X(dwarf_formudata) X(dwarf_getsrc_die) \
    X(dwarf_lineno) X(dwarf_linesrc) X(dwarf_getsrcfiles) \
    X(dwarf_filesrc) X(dwarf_cu_die) X(dwfl_module_getsymtab) X(dwfl_module_getsym_info) \
    X(dwfl_module_getelf) X(dwfl_module_addrname) X(dwfl_module_getdwarf) X(dwarf_cu_info) \
    X(elf_nextscn) X(elf_getscn) X(elf_getdata) X(elf_strptr) X(elf_getshdrstrndx) \
    X(elf64_getshdr) X(gelf_getchdr)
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
