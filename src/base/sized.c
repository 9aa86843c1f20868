#include "base/sized.h"

#include "base/error.h"

#include <string.h>

enum { LARGEST_PLAUSIBLE_SIZE = 16384 };

static int read_size(const void *given, const char *type_name, size_t *size, hwtally_error *err)
{
    memcpy(size, given, sizeof *size);
    if (*size >= sizeof *size && *size <= LARGEST_PLAUSIBLE_SIZE && *size % 4 == 0)
        return HWTALLY_OK;
    hwt_set_error(err, HWTALLY_ERR_ARGUMENT, 0, "", "the size member of the %s is %zu", type_name,
                  *size);
    hwt_set_remedy(err, "set it to sizeof(%s)", type_name);
    return HWTALLY_ERR_ARGUMENT;
}

int hwt_sized_import(void *own, size_t own_size, const void *given, const char *type_name,
                     hwtally_error *err)
{
    size_t size = 0;
    int code = given ? read_size(given, type_name, &size, err) : HWTALLY_OK;
    if (code)
        return code;
    for (size_t i = own_size; given && i < size; i++)
        if (((const unsigned char *)given)[i])
            return hwt_fail(err, HWTALLY_ERR_ARGUMENT, "link a newer hwtally, or leave it zero",
                            "the %s sets a member that hwtally " HWTALLY_VERSION " does not have",
                            type_name);
    memset(own, 0, own_size);
    if (given)
        memcpy(own, given, size < own_size ? size : own_size);
    memcpy(own, &own_size, sizeof own_size);
    return HWTALLY_OK;
}

int hwt_sized_export(void *given, const void *own, size_t own_size, const char *type_name,
                     hwtally_error *err)
{
    if (!given)
        return hwt_fail(err, HWTALLY_ERR_ARGUMENT, "pass the address of one", "the %s is NULL",
                        type_name);
    size_t size;
    int code = read_size(given, type_name, &size, err);
    if (code)
        return code;
    memset(given, 0, size);
    memcpy(given, own, size < own_size ? size : own_size);
    memcpy(given, &size, sizeof size);
    return HWTALLY_OK;
}
