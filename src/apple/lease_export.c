#include "apple/lease_export.h"

#include "apple/owner_lock.h"
#include "base/number.h"
#include "base/text.h"
#include "os/user.h"

#include <inttypes.h>
#include <unistd.h>

void hwt_lease_export_format(const hwt_lease_export *loan, char text[HWT_LEASE_TEXT_SIZE])
{
    hwt_format(text, HWT_LEASE_TEXT_SIZE, HWT_LEASE_VARIABLE "=%x,%x,%x,", (unsigned)getpid(),
               loan->fixed_count, loan->configurable_count);
    for (uint32_t i = 0; i < loan->configurable_count; i++)
        hwt_append(text, HWT_LEASE_TEXT_SIZE, "%" PRIx64 ",%" PRIx64 ",%" PRIx64 ",",
                   loan->words[i], loan->refused_words[i], loan->read_back[i]);
}

/* *text is NULL from the first mistake on. */
static uint64_t next_number(const char **text)
{
    uint64_t number = 0;
    const char *end = *text ? hwt_parse_u64(*text, 16, &number) : NULL;
    *text = end && *end == ',' ? end + 1 : NULL;
    return number;
}

bool hwt_lease_export_find(hwt_lease_export *loan)
{
    const char *text = hwt_os_trusted_variable(HWT_LEASE_VARIABLE);
    uint64_t lender = next_number(&text), fixed = next_number(&text),
             configurable = next_number(&text);
    if (fixed > HWTALLY_KPC_MAX_COUNTERS || configurable > HWTALLY_KPC_MAX_COUNTERS - fixed)
        return false;
    *loan = (hwt_lease_export){.fixed_count = (uint32_t)fixed,
                               .configurable_count = (uint32_t)configurable};
    for (uint32_t i = 0; i < loan->configurable_count; i++) {
        loan->words[i] = next_number(&text);
        loan->refused_words[i] = next_number(&text);
        loan->read_back[i] = next_number(&text);
    }
    return text && !*text && lender && lender == (uint64_t)hwt_owner_lock_holder();
}
