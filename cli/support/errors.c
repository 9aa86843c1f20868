#include "support/errors.h"

#include "text/terminal.h"

int complain(const hwtally_error *err)
{
    hwt_print_error(err);
    return EXIT_OWN_FAILURE;
}
