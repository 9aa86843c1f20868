#include "base/number.h"

#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static unsigned digit_value(char c)
{
    if (hwt_is_digit(c))
        return (unsigned)(c - '0');
    return hwt_is_letter(c) ? (unsigned)(hwt_lower(c) - 'a') + 10 : 36;
}

const char *hwt_parse_u64(const char *text, unsigned base, uint64_t *value)
{
    const char *after_prefix = hwt_skip_prefix_fold(text, "0x");
    if (after_prefix && base != 10) {
        text = after_prefix;
        base = 16;
    } else if (base == 0) {
        base = 10;
    }
    if (digit_value(*text) >= base)
        return NULL;
    uint64_t total = 0;
    for (; digit_value(*text) < base; text++)
        if (__builtin_mul_overflow(total, base, &total) ||
            __builtin_add_overflow(total, digit_value(*text), &total))
            return NULL;
    *value = total;
    return text;
}

bool hwt_is_u64(const char *text, unsigned base, uint64_t *value)
{
    uint64_t parsed;
    const char *end = hwt_parse_u64(text, base, &parsed);
    if (!end || *end)
        return false;
    *value = parsed;
    return true;
}

/* Adds a suffix such as "e-12" to *exponent, saturating, and returns the text after it. */
static const char *add_exponent(const char *text, long *exponent)
{
    enum { HUGE_EXPONENT = 100000000 };
    if (hwt_lower(*text) != 'e')
        return text;
    const char *at = text + 1 + (text[1] == '-' || text[1] == '+');
    if (!hwt_is_digit(*at))
        return text;
    long stated = 0;
    for (; hwt_is_digit(*at); at++)
        stated = stated < HUGE_EXPONENT ? 10 * stated + (*at - '0') : stated;
    *exponent += text[1] == '-' ? -stated : stated;
    return at;
}

/* strtod is given the digits and an exponent but no decimal point, whose form the locale sets. */
const char *hwt_parse_double(const char *text, double *value)
{
    enum { KEPT_DIGITS = 40 };
    char digits[KEPT_DIGITS + 32] = "0";
    size_t length = 0;
    long exponent = 0;
    bool after_point = false, any_digit = false;
    for (; hwt_is_digit(*text) || (*text == '.' && !after_point); text++) {
        if (*text == '.') {
            after_point = true;
            continue;
        }
        any_digit = true;
        exponent -= after_point;
        if (length == KEPT_DIGITS)
            exponent++;
        else if (length > 0 || *text != '0')
            digits[length++] = *text;
    }
    if (!any_digit)
        return NULL;
    text = add_exponent(text, &exponent);
    hwt_append(digits, sizeof digits, "e%ld", exponent);
    *value = strtod(digits, NULL);
    return isfinite(*value) ? text : NULL;
}

/* Replaces the locale's decimal point, which may be several bytes, with '.'. */
static void use_decimal_dot(char *text)
{
    char *out = text;
    for (const char *in = text; *in; in++) {
        if (hwt_is_digit(*in) || *in == '-' || *in == '+' || *in == 'e')
            *out++ = *in;
        else if (out > text && out[-1] != '.')
            *out++ = '.';
    }
    *out = '\0';
}

void hwt_format_double(char out[HWT_NUMBER_SIZE], double value)
{
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(out, HWT_NUMBER_SIZE, "%.*g", digits, value);
        if (strtod(out, NULL) == value)
            break;
    }
    use_decimal_dot(out);
}

void hwt_format_fixed(char out[HWT_NUMBER_SIZE], double value, int decimals)
{
    if (hwt_format(out, HWT_NUMBER_SIZE, "%.*f", decimals, value))
        use_decimal_dot(out);
    else
        hwt_format_double(out, value);
}
