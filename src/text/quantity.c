#include "text/quantity.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_DECIMALS = 9 };

static void group_digits(char number[HWT_NUMBER_SIZE])
{
    char *digits = number + (*number == '-');
    for (size_t at = strspn(digits, "0123456789");
         at > 3 && strlen(number) < HWT_NUMBER_SIZE - 1;) {
        at -= 3;
        memmove(digits + at + 1, digits + at, strlen(digits + at) + 1);
        digits[at] = ',';
    }
}

/* The locale may make the decimal point several bytes long, so only its neighbours are kept. */
static void format_with_exponent(char number[HWT_NUMBER_SIZE], double value)
{
    char text[HWT_NUMBER_SIZE];
    hwt_format(text, sizeof text, "%.2e", value);
    hwt_format(number, HWT_NUMBER_SIZE, "%.*s.%s", value < 0 ? 2 : 1, text, strrchr(text, 'e') - 2);
}

static hwt_quantity fixed(double value, int decimals, const char *unit)
{
    hwt_quantity quantity = {.number = "n/a", .unit = ""};
    if (!isfinite(value))
        return quantity;
    if (fabs(value) >= 0x1p64 || decimals > MOST_DECIMALS)
        format_with_exponent(quantity.number, value);
    else
        hwt_format_fixed(quantity.number, value, decimals);
    group_digits(quantity.number);
    quantity.unit = unit;
    return quantity;
}

hwt_quantity hwt_whole_quantity(uint64_t value)
{
    hwt_quantity quantity = {.unit = ""};
    hwt_format(quantity.number, sizeof quantity.number, "%" PRIu64, value);
    group_digits(quantity.number);
    return quantity;
}

/* Small values keep two significant digits, so that they do not pass for 0. */
static int decimals_for(double value)
{
    int decimals = 2;
    double scaled = fabs(value);
    while (scaled > 0 && scaled < 0.1 && decimals <= MOST_DECIMALS) {
        scaled *= 10;
        decimals++;
    }
    return decimals;
}

hwt_quantity hwt_quantity_like(double value, hwt_unit unit, double like)
{
    static const char *const times[] = {"ns", "us", "ms", "s"};
    static const char *const energies[] = {"nJ", "uJ", "mJ", "J"};
    static const char *const sizes[] = {"bytes", "KiB", "MiB", "GiB"};
    if (unit != HWT_UNIT_COUNT) {
        const char *const *names = unit == HWT_UNIT_NS   ? times
                                   : unit == HWT_UNIT_NJ ? energies
                                                         : sizes;
        double step = unit == HWT_UNIT_BYTES ? 1024 : 1000;
        size_t prefix = 0;
        /* What would be rounded up to a whole step takes the next unit. */
        for (; prefix < 3 && fabs(like) >= step - 0.005; prefix++) {
            like /= step;
            value /= step;
        }
        bool is_whole = prefix == 0 && value == floor(value);
        return fixed(value, is_whole ? 0 : decimals_for(value), names[prefix]);
    }
    if (value == floor(value) || fabs(value) >= 1000)
        return fixed(value, 0, "");
    return fixed(value, fabs(value) >= 100 ? 1 : decimals_for(value), "");
}

hwt_quantity hwt_quantity_of(double value, hwt_unit unit)
{
    return hwt_quantity_like(value, unit, value);
}

hwt_quantity hwt_brief_quantity(double value, hwt_unit unit)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E"};
    hwt_quantity quantity = hwt_quantity_of(value, unit);
    if (!*quantity.unit && fabs(value) >= 1e6) {
        size_t prefix = 0;
        for (; fabs(value) >= 999.95 && prefix + 1 < HWT_LENGTH(prefixes); prefix++)
            value /= 1000;
        quantity = fixed(value, fabs(value) >= 100 ? 1 : fabs(value) >= 10 ? 2 : 3, "");
        hwt_append(quantity.number, sizeof quantity.number, "%s", prefixes[prefix]);
    }
    hwt_append(quantity.number, sizeof quantity.number, "%s%s", *quantity.unit ? " " : "",
               quantity.unit);
    quantity.unit = "";
    return quantity;
}

hwt_quantity hwt_tally_quantity(const hwt_tally *tally)
{
    double value = hwt_tally_value(tally);
    /* A double would lose the last digits of a very large count. */
    if (value >= 0x1p53 && tally->sum / tally->divisor <= UINT64_MAX &&
        tally->unit == HWT_UNIT_COUNT)
        return hwt_whole_quantity((uint64_t)(tally->sum / tally->divisor));
    return hwt_quantity_of(value, tally->unit);
}

hwt_quantity hwt_metric_quantity(const hwtally_metric *metric)
{
    bool is_fraction = strcmp(metric->unit, "fraction") == 0;
    double value = is_fraction ? 100 * metric->value : metric->value;
    return fixed(value, fabs(value) >= 1e5 ? 0 : decimals_for(value), is_fraction ? "%" : "");
}

hwt_quantity hwt_percentage(double fraction, int decimals)
{
    hwt_quantity quantity = fixed(100 * fraction, decimals, "");
    hwt_append(quantity.number, sizeof quantity.number, "%s", isfinite(fraction) ? "%" : "");
    return quantity;
}
