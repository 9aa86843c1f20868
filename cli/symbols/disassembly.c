#include "symbols/disassembly.h"

#include "base/number.h"
#include "base/text.h"
#include "process/tool.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* "    1139:\tmov    %rsp,%rbp", in binutils and LLVM alike. Runs of blanks become one space. */
static bool parse_line(char *line, instruction_text *found)
{
    const char *end = hwt_parse_u64(line + strspn(line, " "), 16, &found->address);
    if (!end || *end != ':' || !hwt_is_space(end[1]))
        return false;
    char *out = line;
    for (const char *at = end + 1; *at; at++)
        if (!hwt_is_space(*at))
            *out++ = *at;
        else if (out > line && at[1] && !hwt_is_space(at[1]))
            *out++ = ' ';
    *out = '\0';
    /* In stripped code, a target such as <puts@plt+0x164> has nothing to do with puts. */
    char *target = strstr(line, " <"), *distance = target ? strrchr(target, '+') : NULL;
    if (distance && strncmp(distance, "+0x", 3) == 0)
        *target = '\0';
    return *line;
}

listing disassemble(const char *path, code_span span, hwt_arena *arena)
{
    char start[48], stop[48], architecture[48], *file = hwt_arena_copy(arena, path);
    hwt_format(start, sizeof start, "--start-address=0x%" PRIx64, span.address);
    hwt_format(stop, sizeof stop, "--stop-address=0x%" PRIx64, span.address + span.size);
    hwt_format(architecture, sizeof architecture, "--arch=%s",
               span.architecture ? span.architecture : "");
    tool objdump =
        file ? tool_start((char *[]){"objdump", "-d", "-C", "--no-show-raw-insn", start, stop, file,
                                     span.architecture ? architecture : NULL, NULL})
             : (tool){0};
    listing all = {0};
    char *line = NULL;
    size_t room = 0;
    while (objdump.stream && !arena->failed && getline(&line, &room, objdump.stream) > 0) {
        instruction_text one;
        if (!parse_line(line, &one) || one.address - span.address >= span.size ||
            (all.count && one.address <= all.items[all.count - 1].address))
            continue;
        one.offset = one.address - span.address + span.offset;
        one.text = hwt_arena_copy(arena, line);
        if ((all.items = hwt_arena_grow(arena, all.items, all.count, sizeof one)))
            all.items[all.count++] = one;
    }
    free(line);
    return tool_finish(&objdump) && !arena->failed ? all : (listing){0};
}
