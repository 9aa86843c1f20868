/* A sysctl call, byte by byte, and the tables of nodes that answer it. */
#ifndef XNU_REQUEST_H
#define XNU_REQUEST_H

#include "machine.h"

struct request {
    struct thread *caller;
    const char *name;
    char *old_bytes;
    size_t old_size;
    size_t old_used;
    const char *new_bytes;
    size_t new_size;
    size_t new_used;
};

/* Everything here returns 0 or a Darwin errno. */

/* Takes the next bytes of "new". With no "new" at all it succeeds and changes nothing. */
int request_in(struct request *request, void *value, size_t size);

/* Appends to "old", all or nothing. With no "old" it only counts. */
int request_out(struct request *request, const void *value, size_t size);

/* Gives out `*value`, then replaces it if there is a "new". Either side may be 4 or 8 bytes. */
int request_exchange32(struct request *request, uint32_t *value);
int request_exchange64(struct request *request, uint64_t *value);

/* Read-only nodes. */
int request_constant32(struct request *request, uint32_t value);
int request_constant64(struct request *request, uint64_t value);
int request_text(struct request *request, const char *text);

/* Whether the call would change something, which "new" alone does not tell. */
bool request_writes(const struct request *request);

/* Each is given the name after its prefix. */
bool kpc_sysctl_writes(const struct request *request, const char *node);
int kpc_sysctl(struct request *request, const char *node);
int kperf_sysctl(struct request *request, const char *node);
int ktrace_sysctl(struct request *request, const char *node);

/* hw.*, machdep.* and the rest, by whole name. */
int info_sysctl(struct request *request);

int request_serve(struct request *request);

#endif
