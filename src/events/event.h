/*
 * A list of requested events, and what became of each. The list is offered to one back end after
 * another; each takes the events it can count and may say why it leaves the others.
 */
#ifndef HWT_EVENTS_EVENT_H
#define HWT_EVENTS_EVENT_H

#include "base/arena.h"
#include "base/error.h"
#include "events/portable.h"

#include <hwtally/counters.h>

enum { HWT_BOTH_MODES = HWTALLY_MODE_USER | HWTALLY_MODE_KERNEL, HWT_MAX_EVENT_NAME = 255 };

typedef struct hwt_event {
    const char *name;         /* as requested */
    const char *base;         /* the name less its modifier */
    uint32_t asked_modes;     /* 0 for a bare name */
    uint32_t group;           /* events in one pair of braces share a number; 0 outside braces */
    hwt_portable_id portable; /* of base */
    hwt_unit unit;
    bool is_sampled; /* so a Mac's fixed counters will not do */

    uint32_t backend;        /* 0 until one takes the event */
    bool is_left_to_regions; /* the command's own regions count it instead */
    uint32_t modes;
    uint32_t read_method;
    int32_t counter;
    char native[120];
    hwtally_error why_not; /* the first reason given for leaving it */
} hwt_event;

/* A zeroed list is empty. */
typedef struct hwt_event_list {
    hwt_event *items;
    size_t count;
    uint32_t group_count;
    hwt_arena arena;
} hwt_event_list;

/* Parses text and appends its events; the list may then hold at most limit. */
int hwt_event_list_parse(hwt_event_list *list, const char *text, size_t limit, hwtally_error *err);

/* Appends the same request as a new event that no back end has seen. Returns NULL if out of memory.
 */
hwt_event *hwt_event_list_add(hwt_event_list *list, const hwt_event *request);

void hwt_event_list_free(hwt_event_list *list);

/* Fails for an unknown name, if nothing was taken, or if anything was left and that is not allowed.
 */
int hwt_event_list_verify(const hwt_event_list *list, bool allow_missing, hwtally_error *err);

void hwt_event_take(hwt_event *event, uint32_t backend, const char *native, uint32_t modes);

/* Gives the event up, or passes it by. An earlier reason stands. */
void hwt_event_leave(hwt_event *event, const hwtally_error *why);
void hwt_event_leave_unsupported(hwt_event *event, const char *cause, const char *remedy);

/* For a mistake in the request itself: keeps why with the event, and passes it on in err. */
int hwt_event_reject(hwt_event *event, const hwtally_error *why, hwtally_error *err);

/* Whether the event's modifier, if any, asks for exactly these modes. If not, it is left. */
bool hwt_event_accepts_modes(hwt_event *event, uint32_t modes);

/* Fills in the error for a name that nothing knows, adding portable names to the suggestions. */
int hwt_fail_unknown_event(hwtally_error *err, hwt_suggestions *suggestions);

/* A value counted throughout; or, if no back end took the event, an unavailable one. */
hwtally_value hwt_event_value(const hwt_event *event, uint64_t count);

/* Lowers a value's status, unless it is as low already. The texts are not copied. */
void hwt_value_degrade(hwtally_value *value, uint32_t status, const char *reason,
                       const char *remedy);

#endif
