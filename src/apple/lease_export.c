#include "apple/lease_export.h"

#include "apple/owner_lock.h"
#include "base/number.h"
#include "base/text.h"
#include "os/user.h"

#include <inttypes.h>
#include <unistd.h>

void hwt_lease_export_format(const hwt_lease_export *exported, char text[HWT_LEASE_TEXT_SIZE])
{
    hwt_format(text, HWT_LEASE_TEXT_SIZE, HWT_LEASE_VARIABLE "=%x,%x,%x,", (unsigned)getpid(),
               exported->fixed_count, exported->configurable_count);
    for (uint32_t i = 0; i < exported->configurable_count; i++)
        hwt_append(text, HWT_LEASE_TEXT_SIZE, "%" PRIx64 ",%" PRIx64 ",%" PRIx64 ",",
                   exported->words[i], exported->refused_words[i], exported->read_back[i]);
}

/* Parses a number and its comma. After an error *text is NULL, and stays so. */
static uint64_t next_number(const char **text)
{
    uint64_t number = 0;
    const char *end = *text ? hwt_parse_u64(*text, 16, &number) : NULL;
    *text = end && *end == ',' ? end + 1 : NULL;
    return number;
}

bool hwt_lease_export_find(hwt_lease_export *exported)
{
    const char *text = hwt_os_trusted_variable(HWT_LEASE_VARIABLE);
    uint64_t holder = next_number(&text), fixed = next_number(&text),
             configurable = next_number(&text);
    if (fixed > HWTALLY_KPC_MAX_COUNTERS || configurable > HWTALLY_KPC_MAX_COUNTERS - fixed)
        return false;
    *exported = (hwt_lease_export){.fixed_count = (uint32_t)fixed,
                                   .configurable_count = (uint32_t)configurable};
    for (uint32_t i = 0; i < exported->configurable_count; i++) {
        exported->words[i] = next_number(&text);
        exported->refused_words[i] = next_number(&text);
        exported->read_back[i] = next_number(&text);
    }
    return text && !*text && holder && holder == (uint64_t)hwt_owner_lock_holder();
}
