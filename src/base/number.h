/* Checked arithmetic, and parsing and formatting of numbers that ignores the locale. */
#ifndef HWT_BASE_NUMBER_H
#define HWT_BASE_NUMBER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

__extension__ typedef unsigned __int128 hwt_u128;

/* Returns value * numerator / denominator, rounded to nearest and saturated at UINT64_MAX. */
static inline uint64_t hwt_scale(uint64_t value, uint64_t numerator, uint64_t denominator)
{
    hwt_u128 scaled = ((hwt_u128)value * numerator + denominator / 2) / denominator;
    return scaled > UINT64_MAX ? UINT64_MAX : (uint64_t)scaled;
}

/* The parsers return the first character after the number, or NULL if there is no number or it
 * overflows. Base 0 means decimal, or hexadecimal after "0x". Neither takes a sign. */
const char *hwt_parse_u64(const char *text, unsigned base, uint64_t *value);
const char *hwt_parse_double(const char *text, double *value);

/* Returns whether the whole text is one integer in that base. If not, *value is unchanged. */
bool hwt_is_u64(const char *text, unsigned base, uint64_t *value);

#define HWT_NUMBER_SIZE 64

/* Writes enough digits for value to parse back exactly. value must be finite. */
void hwt_format_double(char out[HWT_NUMBER_SIZE], double value);
/* Writes that many decimals, or what hwt_format_double would if they do not fit. */
void hwt_format_fixed(char out[HWT_NUMBER_SIZE], double value, int decimals);

#endif
