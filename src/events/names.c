#include "events/names.h"

#include "events/event.h"

#include <string.h>

hwt_portable_id hwt_portable_of_name(const char *name)
{
    char base[32];
    return hwt_copy_part(base, sizeof base, name, strcspn(name, ":")) ? hwt_portable_find(base)
                                                                      : HWT_NOT_PORTABLE;
}

static const char *modifier_of(const char *name)
{
    const char *modifier = name + strcspn(name, ":");
    return hwt_equal_fold(modifier, ":ku") ? ":uk" : modifier;
}

bool hwt_same_event_name(const char *a, const char *b)
{
    if (hwt_equal_fold(a, b))
        return true;
    hwt_portable_id id = hwt_portable_of_name(a);
    return id && id == hwt_portable_of_name(b) && hwt_equal_fold(modifier_of(a), modifier_of(b));
}

bool hwt_status_is_worse(uint32_t status, uint32_t than)
{
    hwtally_value value = {.status = than};
    hwt_value_degrade(&value, status, NULL, NULL);
    return value.status != than;
}
