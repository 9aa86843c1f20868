#ifndef XNU_EVENT_TABLES_H
#define XNU_EVENT_TABLES_H

#include <stddef.h>
#include <stdint.h>

/* Added to a selector that only one generation's kernel and database list. */
enum { ONLY_GEN_A = 1 << 16, ONLY_GEN_B = 1 << 17 };

/* M6 has M5's events, but for those whose M5 selector has one of these added. */
enum { BEFORE_M6 = 1 << 18, FROM_M6 = 1 << 19 };

/* In masks, bit 0 is the first fixed counter, and 0 means any configurable one. */
struct apple_event {
    const char *name;
    uint32_t selector[5]; /* M1 to M5; 0 if the chip lacks the event */
    uint16_t mask_before_m4;
    uint16_t mask_from_m4;
};

struct intel_event {
    const char *name;
    uint8_t number;
    uint8_t umask;
    uint16_t mask;
};

extern const struct apple_event apple_events[];
extern const size_t apple_event_count;
extern const struct intel_event intel_events[];
extern const size_t intel_event_count;

#endif
