#include "sample/linux/frame_rules.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct table_file {
    Elf *elf;
    Dwarf *debug;
    Dwarf_CFI *table;
    bool is_read;
} table_file;

typedef struct unwind_tables {
    table_file eh_frame, debug_frame;
} unwind_tables;

static const frame_rule no_rule;

/* The table is copied, not mapped: the file may be cut short later, and descriptors are scarce. */
static void read_table(const libdw *dw, const module *m, bool is_debug, table_file *file)
{
    int fd = image_descriptor(m);
    file->is_read = true;
    if (fd < 0)
        return;
    dw->elf_version(EV_CURRENT);
    file->elf = dw->elf_begin(fd, ELF_C_READ, NULL);
    file->debug = is_debug && file->elf ? dw->dwarf_begin_elf(file->elf, DWARF_C_READ, NULL) : NULL;
    file->table = is_debug ? dw->dwarf_getcfi(file->debug) : dw->dwarf_getcfi_elf(file->elf);
    dw->elf_cntl(file->elf, ELF_C_FDDONE);
    close(fd);
}

static Dwarf_Frame *find_row(const libdw *dw, const module *m, bool is_debug, table_file *file,
                             uint64_t address)
{
    Dwarf_Frame *row = NULL;
    if (!file->is_read)
        read_table(dw, m, is_debug, file);
    return file->table && dw->dwarf_cfi_addrframe(file->table, address, &row) == 0 ? row : NULL;
}

static dwarf_expression copy_expression(hwt_arena *arena, const Dwarf_Op *operations, size_t count,
                                        int target)
{
    Dwarf_Op *copy = hwt_arena_array(arena, count, sizeof *copy);
    if (!copy || count == 0 || count > UINT16_MAX)
        return (dwarf_expression){0};
    return (dwarf_expression){memcpy(copy, operations, count * sizeof *copy), (uint16_t)count,
                              (uint16_t)target};
}

/* A register that is undefined counts as unchanged, since libdw calls rbx undefined by default. */
static const frame_rule *copy_rule(frame_rules *all, Dwarf_Frame *row)
{
    frame_rule head = {0};
    dwarf_expression saved[REGISTER_COUNT];
    Dwarf_Op room[3], *operations;
    size_t count;
    if (all->dw->dwarf_frame_info(row, NULL, NULL, &head.is_signal_frame) != RETURN_ADDRESS ||
        all->dw->dwarf_frame_cfa(row, &operations, &count) != 0)
        return &no_rule;
    head.frame_address = copy_expression(&all->arena, operations, count, 0);
    for (int number = 0; number < REGISTER_COUNT; number++) {
        if (all->dw->dwarf_frame_register(row, number, room, &operations, &count) != 0)
            return &no_rule;
        if (count)
            saved[head.saved_count++] = copy_expression(&all->arena, operations, count, number);
        else if (number == RETURN_ADDRESS)
            head.is_outermost = operations != NULL;
    }
    frame_rule *rule =
        hwt_arena_array(&all->arena, 1, sizeof head + head.saved_count * sizeof *saved);
    if (!rule)
        return &no_rule;
    *rule = head;
    memcpy(rule->saved, saved, head.saved_count * sizeof *saved);
    return rule;
}

static const frame_rule *read_rule(frame_rules *all, const symboliser *symbols, uint32_t index,
                                   uint64_t offset)
{
    while (all->table_count <= index) {
        unwind_tables *more =
            hwt_arena_grow(&all->arena, all->tables, all->table_count, sizeof *more);
        if (!more)
            return &no_rule;
        all->tables = more;
        more[all->table_count++] = (unwind_tables){0};
    }
    const module *m = &symbols->modules[index];
    uint64_t address;
    if (!image_address_of(m, offset, &address))
        return &no_rule;
    Dwarf_Frame *row = find_row(all->dw, m, false, &all->tables[index].eh_frame, address);
    if (!row && all->reads_debug_frame)
        row = find_row(all->dw, m, true, &all->tables[index].debug_frame, address);
    const frame_rule *rule = row ? copy_rule(all, row) : &no_rule;
    free(row);
    return rule;
}

const frame_rule *frame_rule_at(frame_rules *all, symboliser *symbols, const space *process,
                                uint64_t address)
{
    uint32_t location;
    if (!symboliser_locate(symbols, process, address, &location) || symbols->arena.failed)
        return NULL;
    while (all->rule_count <= location) {
        const frame_rule **more =
            hwt_arena_grow(&all->arena, all->rules, all->rule_count, sizeof(frame_rule *));
        if (!more)
            return NULL;
        all->rules = more;
        more[all->rule_count++] = NULL;
    }
    if (!all->rules[location])
        all->rules[location] = read_rule(all, symbols, space_look_up(process, address)->module,
                                         location_offset(symbols, location));
    return all->rules[location] == &no_rule ? NULL : all->rules[location];
}

void frame_rules_free(frame_rules *all)
{
    for (size_t i = 0; all->dw && i < all->table_count; i++) {
        all->dw->dwarf_cfi_end(all->tables[i].eh_frame.table);
        all->dw->elf_end(all->tables[i].eh_frame.elf);
        all->dw->dwarf_end(all->tables[i].debug_frame.debug);
        all->dw->elf_end(all->tables[i].debug_frame.elf);
    }
    hwt_arena_free(&all->arena);
    *all = (frame_rules){0};
}
