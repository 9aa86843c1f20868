#include "base/sized.h"

#include "base/error.h"

#include <string.h>

enum { LARGEST_PLAUSIBLE_SIZE = 16384 };

static int read_size(const void *theirs, const char *type_name, size_t *size, hwtally_error *err)
{
    memcpy(size, theirs, sizeof *size);
    if (*size >= sizeof *size && *size <= LARGEST_PLAUSIBLE_SIZE && *size % 4 == 0)
        return HWTALLY_OK;
    hwt_set_error(err, HWTALLY_ERR_ARGUMENT, 0, "", "the size member of the %s is %zu", type_name,
                  *size);
    hwt_set_remedy(err, "set it to sizeof(%s)", type_name);
    return HWTALLY_ERR_ARGUMENT;
}

int hwt_sized_import(void *ours, size_t our_size, const void *theirs, const char *type_name,
                     hwtally_error *err)
{
    size_t size = 0;
    int code = theirs ? read_size(theirs, type_name, &size, err) : HWTALLY_OK;
    if (code)
        return code;
    for (size_t i = our_size; theirs && i < size; i++)
        if (((const unsigned char *)theirs)[i])
            return hwt_fail(err, HWTALLY_ERR_ARGUMENT, "link a newer hwtally, or leave it zero",
                            "the %s sets a member that hwtally " HWTALLY_VERSION " does not have",
                            type_name);
    memset(ours, 0, our_size);
    if (theirs)
        memcpy(ours, theirs, size < our_size ? size : our_size);
    memcpy(ours, &our_size, sizeof our_size);
    return HWTALLY_OK;
}

int hwt_sized_export(void *theirs, const void *ours, size_t our_size, const char *type_name,
                     hwtally_error *err)
{
    if (!theirs)
        return hwt_fail(err, HWTALLY_ERR_ARGUMENT, "pass the address of one", "the %s is NULL",
                        type_name);
    size_t size;
    int code = read_size(theirs, type_name, &size, err);
    if (code)
        return code;
    memset(theirs, 0, size);
    memcpy(theirs, ours, size < our_size ? size : our_size);
    memcpy(theirs, &size, sizeof size);
    return HWTALLY_OK;
}
