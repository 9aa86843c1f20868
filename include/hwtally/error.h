/*
 * Errors.
 *
 * A call that can fail returns HWTALLY_OK or one of the codes below, and describes the failure in a
 * hwtally_error that belongs to the caller. That argument may always be NULL, and is left alone on
 * success. Later releases may add codes.
 */
#ifndef HWTALLY_ERROR_H
#define HWTALLY_ERROR_H

#include <hwtally/version.h>

#include <stddef.h>
#include <stdint.h>

enum {
    HWTALLY_OK = 0,
    HWTALLY_ERR_ARGUMENT = 1,        /* an argument is NULL, too small or out of range */
    HWTALLY_ERR_NO_MEMORY = 2,       /* an allocation failed */
    HWTALLY_ERR_SYSTEM = 3,          /* a system call failed; see system_error */
    HWTALLY_ERR_LIMIT = 4,           /* past a limit of hwtally or of the system */
    HWTALLY_ERR_SYNTAX = 5,          /* an event list or a formula is malformed */
    HWTALLY_ERR_UNKNOWN_EVENT = 6,   /* no event has this name */
    HWTALLY_ERR_UNSUPPORTED = 7,     /* the event exists, but cannot be counted here or this way */
    HWTALLY_ERR_PERMISSION = 8,      /* privileges are missing */
    HWTALLY_ERR_NO_PMU = 9,          /* the machine has no counters, as in most VMs */
    HWTALLY_ERR_BUSY = 10,           /* something else holds the counters */
    HWTALLY_ERR_REFUSED = 11,        /* the kernel refuses this event, even to root */
    HWTALLY_ERR_TOO_MANY = 12,       /* the events do not fit the counters together */
    HWTALLY_ERR_CONFLICT = 13,       /* macOS: another handle is counting different events */
    HWTALLY_ERR_FRAMEWORK = 14,      /* kperf or kperfdata will not load, or lacks a function */
    HWTALLY_ERR_DATABASE = 15,       /* the event database is missing or damaged */
    HWTALLY_ERR_NOT_RUNNING = 16,    /* the handle is stopped */
    HWTALLY_ERR_WRONG_THREAD = 17,   /* the handle belongs to another thread */
    HWTALLY_ERR_FORKED = 18,         /* the handle belongs to the process that forked this one */
    HWTALLY_ERR_WRONG_SNAPSHOT = 19, /* swapped, never filled, or from two handles or two starts */
    HWTALLY_ERR_DISTURBED = 20       /* the counters were taken or reprogrammed while counting */
};

/* There is nothing to free. Both texts are one line of UTF-8, with no full stop at the end. */
typedef struct hwtally_error {
    int32_t code;
    int32_t system_error; /* the errno behind the failure, or 0 */
    char cause[504];      /* what went wrong */
    char remedy[256];     /* what to do about it */
} hwtally_error;

/* The code's name, such as "no-pmu". Never NULL. */
HWTALLY_API const char *hwtally_error_name(int code);

#endif
