#include "symbols/linux/kernel.h"

#include "base/number.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

/* Symbols have no sizes, and an address further than this from one is taken for other code. */
enum { LONGEST_FUNCTION = 128 << 10, NAME_SIZE = 520 };

typedef struct kernel_symbol {
    uint64_t address;
    char name[NAME_SIZE]; /* empty if it starts no function */
} kernel_symbol;

/* A section's label, such as __lock_text_start, shares its address with the first function. */
static bool is_better(uint64_t address, const char *name, const kernel_symbol *than)
{
    return address != than->address ? address > than->address
                                    : strspn(name, "_") <= strspn(than->name, "_") || !*than->name;
}

/*
 * Lines of ADDRESS TYPE NAME, in no sure order. Each goes to the first place after it, which keeps
 * the nearest. On arm64 a name with $ only marks code or data. Returns whether any address was
 * shown.
 */
static bool read_symbols(const code_place *places, size_t count, kernel_symbol *nearest)
{
    FILE *list = fopen("/proc/kallsyms", "re");
    bool has_addresses = false;
    char line[2 * NAME_SIZE];
    while (list && fgets(line, sizeof line, list)) {
        uint64_t address = 0;
        const char *at = hwt_parse_u64(line, 16, &address);
        if (!at || strlen(at) < strlen(" T x"))
            continue;
        bool is_code = strchr("tTwW", at[1]);
        if (is_code && address == 0)
            break;
        has_addresses |= is_code;
        size_t i = first_place_from(places, count, address);
        const char *name = at + strlen(" T ");
        if (i == count || *name == '$' || !is_better(address, name, &nearest[i]))
            continue;
        is_code &=
            !hwt_skip_prefix_fold(name, "_etext") && !hwt_skip_prefix_fold(name, "_einittext");
        nearest[i].address = address;
        hwt_copy_part(nearest[i].name, NAME_SIZE, name, is_code ? strcspn(name, "\t \n") : 0);
    }
    if (list)
        fclose(list);
    return has_addresses;
}

void name_kernel_places(const module *m, code_place *places, size_t count, profile_builder *b,
                        hwt_strings *warnings)
{
    hwt_arena scratch = {0};
    bool has_addresses = places[count - 1].offset > 0;
    kernel_symbol *nearest =
        has_addresses ? hwt_arena_array(&scratch, count, sizeof *nearest) : NULL;
    if (nearest && !read_symbols(places, count, nearest))
        hwt_strings_add_once(
            b->arena, warnings,
            "the kernel's functions have no names, since /proc/kallsyms hides "
            "their addresses; run with sudo, and with kernel.kptr_restrict below 2");
    for (size_t i = 0, found = 0; nearest && i < count; i++) {
        found = nearest[i].address ? i : found;
        if (*nearest[found].name && places[i].offset - nearest[found].address < LONGEST_FUNCTION)
            places[i].named =
                single_frame(b, (frame_info){m->path, nearest[found].name, .offset = NO_OFFSET});
    }
    b->arena->failed |= scratch.failed;
    hwt_arena_free(&scratch);
}
