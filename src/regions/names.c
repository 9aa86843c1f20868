#include "regions/names.h"

#include "base/text.h"
#include "os/unload.h"
#include "regions/suspend.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKET_COUNT = 1 << 14 };

static _Atomic(const hwtally_region *) buckets[BUCKET_COUNT];
static _Atomic size_t name_count;

static const hwtally_region *find_in(const hwtally_region *chain, const char *text, uint64_t hash)
{
    while (chain && (chain->hash != hash || strcmp(chain->text, text) != 0))
        chain = chain->next;
    return chain;
}

static void free_names(void)
{
    for (size_t i = 0; i < BUCKET_COUNT; i++) {
        for (const hwtally_region *name = buckets[i]; name; name = buckets[i]) {
            buckets[i] = name->next;
            free((void *)name);
        }
    }
}

const hwtally_region *hwtally_region_get(const char *name)
{
    static const hwtally_region missing = {.text = "", .problem = "a region's name was NULL"},
                                too_long = {.text = "",
                                            .problem =
                                                "a region's name was longer than 1,024 bytes"},
                                too_many = {.text = "",
                                            .problem = "there were more than 65,536 regions"},
                                no_memory = {.text = "", .problem = "memory ran out"};
    if (!name)
        return &missing;
    size_t length = strnlen(name, HWTALLY_MAX_REGION_NAME + 1);
    if (length > HWTALLY_MAX_REGION_NAME)
        return &too_long;
    uint64_t hash = hwt_hash_text(0, name);
    _Atomic(const hwtally_region *) *bucket = &buckets[hash % BUCKET_COUNT];
    const hwtally_region *first = atomic_load(bucket), *found = find_in(first, name, hash);
    if (found)
        return found;
    /* Twice the limit leaves a forked child, which inherits the names, room for its own. */
    if (atomic_load(&name_count) >= 2 * (size_t)HWTALLY_MAX_REGIONS)
        return &too_many;

    hwt_region_thread *thread = hwt_suspend_regions();
    hwt_os_on_unload(free_names);
    hwtally_region *added = malloc(sizeof *added + length + 1);
    if (added) {
        *added = (hwtally_region){first, memcpy(added + 1, name, length + 1), NULL, hash,
                                  hwt_pack_name(name)};
        while (!found && !atomic_compare_exchange_weak(bucket, &added->next, added))
            found = find_in(added->next, name, hash);
        atomic_fetch_add(&name_count, !found);
    }
    if (found)
        free(added);
    hwt_resume_regions(thread);
    return found ? found : added ? added : &no_memory;
}
