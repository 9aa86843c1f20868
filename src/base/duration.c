#include "base/duration.h"

#include "base/error.h"
#include "base/number.h"

#include <string.h>

int hwt_parse_duration(const char *text, const char *option, uint64_t *ns, hwtally_error *err)
{
    static const struct {
        const char *suffix;
        double ns;
    } units[] = {{"", 1e6}, {"ms", 1e6}, {"s", 1e9}, {"m", 60e9}, {"h", 3600e9}};
    const double shortest = 1e6, longest = 1000 * 3600e9;
    double number = 0;
    const char *suffix = hwt_parse_double(text, &number);
    for (size_t i = 0; suffix && i < HWT_LENGTH(units); i++) {
        double value = number * units[i].ns;
        if (strcmp(suffix, units[i].suffix) == 0 && value >= shortest && value <= longest) {
            *ns = (uint64_t)(value + 0.5);
            return HWTALLY_OK;
        }
    }
    return hwt_fail(err, HWTALLY_ERR_ARGUMENT,
                    "give milliseconds, or a time such as 2.5s or 10m, from 1ms to 1000h",
                    "'%.60s' will not do for --%s", text, option);
}
