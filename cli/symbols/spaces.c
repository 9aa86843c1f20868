#include "symbols/spaces.h"

#include <stdlib.h>

space *spaces_find(const spaces *all, uint64_t pid)
{
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i].pid == pid)
            return &all->items[i];
    return NULL;
}

static void append_mapping(spaces *all, space *s, mapping added)
{
    if (s->count == s->capacity) {
        mapping *more = realloc(s->mappings, (2 * s->capacity + 8) * sizeof *more);
        all->is_out_of_memory |= !more;
        if (!more)
            return;
        s->mappings = more;
        s->capacity = 2 * s->capacity + 8;
    }
    s->mappings[s->count++] = added;
}

space *spaces_add(spaces *all, uint64_t pid, uint64_t parent_pid)
{
    space *added = spaces_find(all, pid);
    added = added ? added : spaces_find(all, 0);
    if (!added) {
        space *items = realloc(all->items, (all->count + 1) * sizeof *items);
        all->is_out_of_memory |= !items;
        if (!items)
            return NULL;
        all->items = items;
        added = &items[all->count++];
        *added = (space){0};
    }
    space_clear(all, added);
    const space *parent = parent_pid ? spaces_find(all, parent_pid) : NULL;
    for (size_t i = 0; parent && i < parent->count; i++)
        append_mapping(all, added, parent->mappings[i]);
    added->pid = pid;
    added->thread_count = 1;
    return added;
}

void spaces_remove(space *gone)
{
    free(gone->mappings);
    *gone = (space){0};
}

void spaces_free(spaces *all)
{
    for (size_t i = 0; i < all->count; i++)
        spaces_remove(&all->items[i]);
    free(all->items);
    *all = (spaces){0};
}

void space_map(spaces *all, space *s, mapping added)
{
    size_t kept = 0;
    for (size_t i = 0; i < s->count; i++)
        if (s->mappings[i].start < added.start || s->mappings[i].end > added.end)
            s->mappings[kept++] = s->mappings[i];
    s->count = kept;
    s->version = ++all->latest_version;
    append_mapping(all, s, added);
}

void space_clear(spaces *all, space *s)
{
    s->count = 0;
    s->version = ++all->latest_version;
}

const mapping *space_look_up(const space *s, uint64_t address)
{
    for (size_t i = s ? s->count : 0; i-- > 0;)
        if (address >= s->mappings[i].start && address < s->mappings[i].end)
            return &s->mappings[i];
    return NULL;
}
