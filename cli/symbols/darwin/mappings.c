#include "symbols/darwin/mappings.h"

#include "os/darwin.h"

#include <errno.h>
#include <string.h>

enum { REGION_WITH_PATH = 8, IS_SUBMAP = 1, MAY_EXECUTE = 4 };

/* struct proc_regionwithpathinfo. */
typedef struct region_info {
    uint32_t protection, most_protection, inheritance, flags;
    uint64_t offset;
    uint32_t statistics[14];
    uint64_t address, size;
    uint64_t device_and_mode, inode;
    uint8_t rest_of_vnode[136];
    char path[1024];
} region_info;

_Static_assert(sizeof(region_info) == 1272, "PROC_PIDREGIONPATHINFO_SIZE");

/* For an address in a gap the kernel describes the next region, or gives EINVAL after the last. */
bool mappings_look_up(symboliser *symbols, space *s, uint64_t address, address_range *no_code)
{
    region_info region = {0};
    size_t size = sizeof region;
    int error = hwt_os_process_info((pid_t)s->pid, REGION_WITH_PATH, address, &region, &size);
    *no_code = (address_range){address, error ? UINT64_MAX : region.address};
    if (error || size != sizeof region)
        return error == EINVAL;
    if (address - region.address >= region.size)
        return true;
    *no_code = (address_range){region.address, region.address + region.size};
    region.path[sizeof region.path - 1] = '\0';
    bool is_shared_cache = (region.flags & IS_SUBMAP) || strstr(region.path, "/dyld_shared_cache_");
    if (!is_shared_cache && !(region.protection & MAY_EXECUTE))
        return true;
    if (!is_shared_cache && *region.path) {
        images_note_mapping(symbols, s,
                            &(code_mapping){region.address, region.size, region.offset,
                                            .inode = region.inode, .path = region.path});
        return true;
    }
    size_t index =
        symboliser_module(symbols, is_shared_cache ? SHARED_CACHE_MODULE : JIT_MODULE, 0);
    if (index != HWT_ABSENT)
        space_map(&symbols->spaces, s,
                  (mapping){region.address, region.address + region.size, region.address,
                            (uint32_t)index});
    return true;
}
