#include "measure/id_list.h"

#include "base/number.h"
#include "support/errors.h"

#include <stdlib.h>
#include <string.h>

static int lowest_first(const void *left, const void *right)
{
    int a = *(const int *)left, b = *(const int *)right;
    return (a > b) - (a < b);
}

static void sort_and_drop_repeats(id_list *list)
{
    qsort(list->items, list->count, sizeof *list->items, lowest_first);
    size_t kept = 1;
    for (size_t i = 1; i < list->count; i++)
        if (list->items[i] != list->items[kept - 1])
            list->items[kept++] = list->items[i];
    list->count = kept;
}

int id_list_parse(id_list *list, const char *text, const char *option, hwt_arena *arena,
                  hwtally_error *err)
{
    *list = (id_list){.text = text};
    if (!text)
        return HWTALLY_OK;
    const char *at = text;
    do {
        uint64_t low = 0, high;
        at = hwt_parse_u64(at + strspn(at, " "), 10, &low);
        high = low;
        if (at && *at == '-')
            at = hwt_parse_u64(at + 1, 10, &high);
        at = at ? at + strspn(at, " ") : NULL;
        if (!at || (*at && *at != ',') || low > high || high > INT32_MAX)
            return fail_usage(err, "give numbers or ranges with commas between, as in 2,4-7",
                              "'%.60s' will not do for %s", text, option);
        if (high - low >= MAX_LISTED_IDS - list->count)
            return hwt_fail(err, HWTALLY_ERR_LIMIT, "list fewer", "%s takes at most %d numbers",
                            option, MAX_LISTED_IDS);
        for (uint64_t id = low; id <= high; id++) {
            list->items = hwt_arena_grow(arena, list->items, list->count, sizeof *list->items);
            if (!list->items)
                return hwt_fail_no_memory(err);
            list->items[list->count++] = (int)id;
        }
    } while (*at++);
    sort_and_drop_repeats(list);
    return HWTALLY_OK;
}

bool id_list_has(const id_list *list, int id)
{
    return list->count && bsearch(&id, list->items, list->count, sizeof id, lowest_first);
}
