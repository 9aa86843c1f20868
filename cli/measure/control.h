/* perf's --control: another program sends commands, and may wait for each to be acknowledged. */
#ifndef CLI_MEASURE_CONTROL_H
#define CLI_MEASURE_CONTROL_H

#include <hwtally/error.h>

#include <stdbool.h>
#include <stddef.h>

typedef enum control_command {
    CONTROL_ENABLE,
    CONTROL_DISABLE,
    CONTROL_STOP,
    CONTROL_PING,
    CONTROL_UNKNOWN
} control_command;

enum { MAX_CONTROL_COMMAND = 63 };

/* A zeroed one is closed. */
typedef struct control_channel {
    bool is_open;
    bool has_ended; /* nobody can write to it any more */
    int fd, ack_fd; /* the second is -1 if no acknowledgement is wanted */
    char pending[MAX_CONTROL_COMMAND + 1];
    char first_unknown[MAX_CONTROL_COMMAND + 1]; /* or empty */
} control_channel;

/* text is fd:CONTROL[,ACK] or fifo:CONTROL[,ACK]. A failure leaves the channel closed. */
int control_open(control_channel *c, const char *text, hwtally_error *err);
void control_close(control_channel *c);

/* The descriptor to poll, or -1. */
static inline int control_fd(const control_channel *c)
{
    return c->is_open && !c->has_ended ? c->fd : -1;
}

typedef void control_listener(control_command command, void *context);

/* Reads once, so call it when control_fd is readable. Acknowledges each command once it is done. */
void control_serve(control_channel *c, control_listener *obey, void *context);

#endif
