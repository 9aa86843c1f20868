/* How the command fails: its exit statuses and its error messages. */
#ifndef CLI_SUPPORT_ERRORS_H
#define CLI_SUPPORT_ERRORS_H

#include "base/error.h"

enum {
    EXIT_OWN_FAILURE = 125,
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_SIGNAL_BASE = 128
};

/* Prints the cause and the remedy, and returns EXIT_OWN_FAILURE. */
int complain(const hwtally_error *err);

#define fail_usage(err, ...) hwt_fail(err, HWTALLY_ERR_ARGUMENT, __VA_ARGS__)

/* Fails unless the option's value is NULL or one of the two. */
int check_choice(const char *option, const char *value, const char *one, const char *other,
                 hwtally_error *err);

#endif
