#include "support/errors.h"

#include "text/terminal.h"

int complain(const hwtally_error *err)
{
    hwt_print_error(err);
    return EXIT_OWN_FAILURE;
}

int check_choice(const char *option, const char *value, const char *one, const char *other,
                 hwtally_error *err)
{
    char remedy[64];
    hwt_format(remedy, sizeof remedy, "write %s or %s", one, other);
    return !value || hwt_same_text(value, one) || hwt_same_text(value, other)
               ? HWTALLY_OK
               : fail_usage(err, remedy, "'%.60s' will not do for %s", value, option);
}
