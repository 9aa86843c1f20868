/* The events of the machine's chip. */
#ifndef XNU_EVENTS_H
#define XNU_EVENTS_H

#include "machine.h"

struct event {
    const char *name;
    uint16_t selector; /* on Intel, umask << 8 | event */
    uint32_t mask;     /* legal counters, fixed ones first */
};

struct fixed_event {
    const char *name;
    unsigned counter; /* as the database gives it */
    uint8_t umask;
    const char *fallback;
};

struct alias {
    const char *alias;
    const char *name;
};

enum work_kind {
    WORK_NOTHING,
    WORK_EVENT,
    WORK_CYCLES,
    WORK_INSTRUCTIONS,
    WORK_REFERENCE_CYCLES,
    WORK_TIME,
    WORK_ENERGY,
};

/* Something that a thread can do. The event's mask is 0 if no configurable counter can see it. */
struct work {
    enum work_kind kind;
    struct event event;
};

/* Steps through the configurable events. `cursor` starts at 0. */
bool events_next(size_t *cursor, struct event *event);

/* Both lists end with a NULL name. */
const struct fixed_event *events_fixed(void);
const struct alias *events_aliases(void);

uint32_t events_any_counter(void);
bool events_find_selector(uint16_t selector, struct event *event);

/* The counters on which an overflow of the event latches the address of its instruction. */
uint32_t events_capturing_counters(const struct event *event);

/* Whether a release kernel lets user space count `selector`. */
bool events_allowed(uint16_t selector);

/* Takes what xnu_do does. A name that no chip has is fatal. */
struct work events_resolve(const char *name);

#endif
