/*
 * A list of requested events. The list is offered to one back end after another. A back end "takes"
 * the events that it will count, and "leaves" the others, with a reason if it has one.
 */
#ifndef HWT_EVENTS_EVENT_H
#define HWT_EVENTS_EVENT_H

#include "base/arena.h"
#include "base/error.h"
#include "events/portable.h"

#include <hwtally/counters.h>

enum { HWT_BOTH_MODES = HWTALLY_MODE_USER | HWTALLY_MODE_KERNEL, HWT_MAX_EVENT_NAME = 255 };

typedef struct hwt_event {
    const char *name;         /* as requested, or what its name= term gives, with the modifier */
    const char *spelling;     /* as requested, for asking for it again */
    const char *base;         /* spelling without its modifier and its name= term */
    uint32_t asked_modes;     /* the modifier's HWTALLY_MODE_* bits; 0 if there is no modifier */
    uint32_t group;           /* events in one pair of braces share a number; 0 outside braces */
    hwt_portable_id portable; /* of base */
    hwt_unit unit;
    bool is_sampled;   /* for sampling, which a Mac's fixed counters cannot do */
    uint8_t precision; /* the modifier's number of p's, which the name leaves out */

    uint32_t backend;        /* the HWTALLY_BACKEND_* that took the event, or 0 */
    bool is_left_to_regions; /* the command's own regions count it instead */
    bool includes_valgrind;  /* a real count in a simulated program */
    uint32_t modes;
    uint32_t read_method;
    int32_t counter;
    char native[120];
    hwtally_error why_not; /* the first reason that a back end gave for leaving the event */
} hwt_event;

/* A zeroed list is empty. */
typedef struct hwt_event_list {
    hwt_event *items;
    size_t count;
    uint32_t group_count;
    bool takes_precision; /* the list is for sampling, so a modifier may have p's */
    hwt_arena arena;
} hwt_event_list;

/* Parses text and appends its events. Fails if the list would then hold more than limit. */
int hwt_event_list_parse(hwt_event_list *list, const char *text, size_t limit, hwtally_error *err);

/*
 * Appends an event with the name, modifier and group of request, which no back end has taken.
 * Returns NULL if memory ran out. Pointers to earlier events become invalid.
 */
hwt_event *hwt_event_list_add(hwt_event_list *list, const hwt_event *request);

void hwt_event_list_free(hwt_event_list *list);

/* A flag of hwtally_options for the command: an error's cause does not name the event. */
#define HWT_CAUSE_WITHOUT_NAME (UINT32_C(1) << 29)

/*
 * Call this after every back end has seen the list. It fails if a name is unknown, if no event was
 * taken, or if one was left and the options' flags lack HWTALLY_ALLOW_MISSING.
 */
int hwt_event_list_verify(const hwt_event_list *list, uint32_t flags, hwtally_error *err);

/* Records that backend counts the event as native, which is copied, in those modes. */
void hwt_event_take(hwt_event *event, uint32_t backend, const char *native, uint32_t modes);

/* Marks the event as not counted, even if it was taken. An earlier reason is kept. */
void hwt_event_leave(hwt_event *event, const hwtally_error *why);
void hwt_event_leave_unsupported(hwt_event *event, const char *cause, const char *remedy);

/* For a mistake in the request itself: keeps why with the event, and passes it on in err. */
int hwt_event_reject(hwt_event *event, const hwtally_error *why, hwtally_error *err);

/* Returns whether the event has no modifier, or one for exactly these modes. If not, leaves it. */
bool hwt_event_accepts_modes(hwt_event *event, uint32_t modes);

/* Fills in the error for an unknown name, after adding the portable names to the suggestions. */
int hwt_fail_unknown_event(hwtally_error *err, hwt_suggestions *suggestions);

/*
 * Returns a value of count, which is exact unless it includes Valgrind. If no back end took the
 * event, the value is unavailable, and its reason and remedy point into the event.
 */
hwtally_value hwt_event_value(const hwt_event *event, uint64_t count);

/*
 * Sets the value's status, reason and remedy if status is worse than its own. From best to worst:
 * exact, simulated, estimated, partial, unavailable. The texts are not copied.
 */
void hwt_value_degrade(hwtally_value *value, uint32_t status, const char *reason,
                       const char *remedy);

#endif
