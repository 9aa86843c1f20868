#include "events/terms.h"

#include "base/number.h"

#include <string.h>

enum { TERM_SIZE = 256, MAX_UNSET_TERMS = 8 };

typedef struct encoder {
    const hwt_term_source *source;
    uint64_t *config;
    hwtally_error *err;
    /* Terms whose value a named event leaves to the user, as in "core=?". */
    char unset_terms[MAX_UNSET_TERMS][32];
} encoder;

bool hwt_raw_code(const char *base, uint64_t *code)
{
    return hwt_lower(base[0]) == 'r' && hwt_is_u64(base + 1, 16, code);
}

bool hwt_split_pmu_event(const char *base, hwt_pmu_event *parts)
{
    const char *first = strchr(base, '/');
    const char *second = first ? strchr(first + 1, '/') : NULL;
    if (!second || second[1])
        return false;
    hwt_copy_part(parts->pmu, sizeof parts->pmu, base, (size_t)(first - base));
    hwt_copy_part(parts->terms, sizeof parts->terms, first + 1, (size_t)(second - first - 1));
    return true;
}

/* Reads "config" or "configN", and returns what follows. */
static const char *parse_word(const char *text, size_t *word)
{
    text = hwt_skip_prefix_fold(text, "config");
    if (!text)
        return NULL;
    *word = hwt_is_digit(*text) ? (size_t)(*text++ - '0') : 0;
    return *word < HWT_CONFIG_WORDS ? text : NULL;
}

/* Stores value in the bit ranges that format lists, low bits first. */
static int store_term_bits(const encoder *e, const char *term, const char *format, uint64_t value)
{
    size_t word;
    uint64_t left = value, filled = 0;
    const char *at = parse_word(format, &word);
    for (char separator = ':'; at && *at == separator; separator = ',') {
        uint64_t low = 0, high = 0;
        at = hwt_parse_u64(at + 1, 10, &low);
        high = low;
        if (at && *at == '-')
            at = hwt_parse_u64(at + 1, 10, &high);
        uint64_t range = high > 63 || low > high ? 0 : (UINT64_MAX >> (63 - high)) >> low << low;
        if (!range || (range & filled))
            at = NULL;
        filled |= range;
        for (uint64_t bit = low; at && bit <= high; bit++, left >>= 1)
            e->config[word] = (e->config[word] & ~(UINT64_C(1) << bit)) | (left & 1) << bit;
    }
    if (!at || *at || !filled)
        return hwt_fail(e->err, HWTALLY_ERR_UNSUPPORTED, "set config, config1 or config2 directly",
                        "the %s PMU describes '%s' as '%s', which hwtally cannot encode",
                        e->source->pmu, term, format);
    if (left)
        return hwt_fail(e->err, HWTALLY_ERR_SYNTAX, "use a smaller value",
                        "0x%llx does not fit the %d bits of '%s' in the %s PMU",
                        (unsigned long long)value, __builtin_popcountll(filled), term,
                        e->source->pmu);
    return HWTALLY_OK;
}

/* Adds the term to unset_terms, or removes it. Returns true only if it was added. */
static bool note_unset_term(encoder *e, const char *term, bool is_unset)
{
    for (size_t i = 0; i < MAX_UNSET_TERMS; i++) {
        char *slot = e->unset_terms[i];
        if (is_unset && *term && !*slot)
            return hwt_copy(slot, sizeof e->unset_terms[i], term);
        if (!is_unset && strcmp(slot, term) == 0)
            *slot = '\0';
    }
    return false;
}

static char *trim(char *text)
{
    size_t length = strlen(text);
    while (length > 0 && hwt_is_space(text[length - 1]))
        text[--length] = '\0';
    while (hwt_is_space(*text))
        text++;
    return text;
}

static int apply_list(encoder *e, const char *terms, bool may_name_event);

static int apply_term(encoder *e, char *term, bool may_name_event)
{
    char *value_text = strchr(term, '=');
    uint64_t value = 1;
    if (value_text) {
        *value_text = '\0';
        value_text = trim(value_text + 1);
    }
    term = trim(term);
    bool is_unset = value_text && strcmp(value_text, "?") == 0;
    if (note_unset_term(e, term, is_unset))
        return HWTALLY_OK;
    if (value_text && !hwt_is_u64(value_text, 0, &value))
        return hwt_fail(e->err, HWTALLY_ERR_SYNTAX, "give a number, such as 60 or 0x3c",
                        "'%s' is not a value for the term '%s'", value_text, term);

    size_t word;
    const char *after_word = parse_word(term, &word);
    if (after_word && !*after_word) {
        e->config[word] = value;
        return HWTALLY_OK;
    }
    char found[TERM_SIZE];
    if (*term && e->source->format(e->source, term, found, sizeof found))
        return store_term_bits(e, term, found, value);
    if (*term && !value_text && may_name_event && e->source->event &&
        e->source->event(e->source, term, found, sizeof found))
        return apply_list(e, found, false);
    if (!value_text && hwt_raw_code(term, &e->config[0]))
        return HWTALLY_OK;
    return hwt_fail(e->err, HWTALLY_ERR_UNKNOWN_EVENT,
                    "write terms as in cpu/event=0x3c,umask=0/; `hwtally list` shows named events",
                    "the %s PMU has no term or event '%s'", e->source->pmu, term);
}

static int apply_list(encoder *e, const char *terms, bool may_name_event)
{
    do {
        char term[TERM_SIZE] = "";
        size_t length = 0;
        for (; *terms && *terms != ','; terms++)
            if (length < sizeof term - 1)
                term[length++] = hwt_lower(*terms);
        int code = apply_term(e, term, may_name_event);
        if (code)
            return code;
    } while (*terms++);
    return HWTALLY_OK;
}

int hwt_apply_terms(const hwt_term_source *source, const char *terms,
                    uint64_t config[HWT_CONFIG_WORDS], hwtally_error *err)
{
    encoder e = {.source = source, .config = config, .err = err};
    int code = apply_list(&e, terms, true);
    for (size_t i = 0; i < MAX_UNSET_TERMS && !code; i++)
        if (*e.unset_terms[i])
            code =
                hwt_fail(err, HWTALLY_ERR_SYNTAX, "add it, as in pmu/name,term=1/",
                         "'%s/%s/' needs a value for '%s'", source->pmu, terms, e.unset_terms[i]);
    return code;
}
