#include <hwtally/version.h>

const char *hwtally_version(void)
{
    return HWTALLY_VERSION;
}
