#define HWTALLY_NO_REGIONS
#include <hwtally.h>

int use_every_mark_compiled_out(void);

static int evaluated;

static const char *name(void)
{
    evaluated++;
    return "gone";
}

/* Returns the number of arguments that were evaluated. */
int use_every_mark_compiled_out(void)
{
    HWTALLY_REGION(name());
    const hwtally_region *handle = hwtally_region_get(name());
    hwtally_begin(name());
    hwtally_end(name());
    hwtally_end_items(name(), *name());
    hwtally_region_begin(handle);
    hwtally_region_end(handle);
    hwtally_region_end_items(handle, *name());
    name();
    return evaluated - 1;
}
