#include "regions.h"

#include <string.h>

/* Byte offsets in proc_regionwithpathinfo: 96 of proc_regioninfo, 152 of vnode_info, the path. */
enum {
    PRI_PROTECTION = 0,
    PRI_FLAGS = 12,
    PRI_OFFSET = 16,
    PRI_ADDRESS = 80,
    PRI_SIZE = 88,
    VST_INO = 104,
    VIP_PATH = 248,
    INFO_SIZE = 1272,
};

enum { MAY_READ = 1, MAY_WRITE = 2, MAY_EXECUTE = 4, REGION_SUBMAP = 1 };

static bool is_same(const struct region *a, const struct region *b)
{
    return a->address == b->address && a->size == b->size && a->offset == b->offset &&
           a->inode == b->inode && a->kind == b->kind && strcmp(a->path, b->path) == 0;
}

/* Returns a slot that no process has mapped. */
static unsigned unused_slot(void)
{
    uint64_t used = 0;
    for (int slot = 0; slot < machine->process_limit; slot++)
        if (machine->processes[slot].state != PROCESS_FREE)
            used |= machine->processes[slot].regions;
    if (used == UINT64_MAX)
        fatal("more than %d different regions at once", MAX_REGIONS);
    return (unsigned)__builtin_ctzll(~used);
}

void regions_add(struct process *process, const struct region *region)
{
    unsigned slot = 0;
    while (slot < MAX_REGIONS && machine->regions[slot].size &&
           !is_same(&machine->regions[slot], region))
        slot++;
    if (slot == MAX_REGIONS)
        slot = unused_slot();
    machine->regions[slot] = *region;
    process->regions |= UINT64_C(1) << slot;
}

void regions_remove(struct process *process, uint64_t address)
{
    for (unsigned slot = 0; slot < MAX_REGIONS; slot++)
        if (machine->regions[slot].address == address)
            process->regions &= ~(UINT64_C(1) << slot);
}

/* The one that holds the address, or else the next above it. */
static const struct region *find(const struct process *process, uint64_t address)
{
    const struct region *found = NULL;
    for (unsigned slot = 0; slot < MAX_REGIONS; slot++) {
        const struct region *region = &machine->regions[slot];
        if (process->regions >> slot & 1 && address < region->address + region->size &&
            (!found || region->address < found->address))
            found = region;
    }
    return found;
}

int regions_describe(const struct process *process, uint64_t address, void *buffer, size_t *size)
{
    if (*size < INFO_SIZE)
        return XNU_ENOMEM;
    const struct region *region = find(process, address);
    if (!region)
        return XNU_EINVAL;
    uint32_t protection =
        MAY_READ | (region->kind == 'x' ? MAY_EXECUTE : 0) | (region->kind == 'w' ? MAY_WRITE : 0);
    uint32_t flags = region->kind == 's' ? REGION_SUBMAP : 0;
    char *info = memset(buffer, 0, INFO_SIZE);
    memcpy(info + PRI_PROTECTION, &protection, sizeof protection);
    memcpy(info + PRI_FLAGS, &flags, sizeof flags);
    memcpy(info + PRI_OFFSET, &region->offset, sizeof region->offset);
    memcpy(info + PRI_ADDRESS, &region->address, sizeof region->address);
    memcpy(info + PRI_SIZE, &region->size, sizeof region->size);
    memcpy(info + VST_INO, &region->inode, sizeof region->inode);
    memcpy(info + VIP_PATH, region->path, sizeof region->path);
    *size = INFO_SIZE;
    return 0;
}
