/*
 * list     = item {"," item}
 * item     = event | "{" event {"," event} "}" [":" modifier]
 * event    = name [":" modifier] | pmu "/" terms "/" [[":"] modifier]
 * modifier = "u" | "k" | "uk" | "ku"
 *
 * One of the terms may be name=NAME, which renames the event. As the only term, it may follow any
 * event's name in place of a PMU's.
 *
 * For sampling, an event's modifier may also have "p", "pp" or "ppp".
 */
#include "events/event.h"

#include "events/names.h"

#include <string.h>

#define LIST_EXAMPLE "write a list such as cycles:u,{branches,branch-misses}"

typedef struct event_parser {
    const char *at;
    hwt_event_list *list;
    size_t limit;
    hwtally_error *err;
} event_parser;

static void skip_spaces(event_parser *p)
{
    while (hwt_is_space(*p->at))
        p->at++;
}

static int fail_syntax(const event_parser *p, const char *problem)
{
    if (!*p->at)
        return hwt_fail(p->err, HWTALLY_ERR_SYNTAX, LIST_EXAMPLE, "%s at the end of the event list",
                        problem);
    return hwt_fail(p->err, HWTALLY_ERR_SYNTAX, LIST_EXAMPLE, "%s in the event list, at '%.32s'",
                    problem, p->at);
}

/* Returns the modes that the modifier text names, or 0 if it is no modifier. */
static uint32_t parse_modes(const char *text)
{
    if (hwt_equal_fold(text, "uk") || hwt_equal_fold(text, "ku"))
        return HWT_BOTH_MODES;
    if (hwt_equal_fold(text, "u"))
        return HWTALLY_MODE_USER;
    return hwt_equal_fold(text, "k") ? HWTALLY_MODE_KERNEL : 0;
}

static int fail_modifier(const event_parser *p, const char *modifier, const char *subject)
{
    return hwt_fail(p->err, HWTALLY_ERR_SYNTAX,
                    "use :u for user mode, :k for kernel mode or :uk for both; `hwtally record` "
                    "also takes :p, :pp or :ppp after an event",
                    "unknown modifier '%s' on %s", modifier, subject);
}

static int fail_long_name(const event_parser *p, const char *name)
{
    return hwt_fail(p->err, HWTALLY_ERR_LIMIT, "separate events with commas",
                    "the event '%.32s...' is longer than %d bytes", name, HWT_MAX_EVENT_NAME);
}

/* Copies the text up to a comma or a brace into word. A comma between two slashes is included. */
static int take_word(event_parser *p, char word[HWT_MAX_EVENT_NAME + 1])
{
    skip_spaces(p);
    const char *start = p->at, *end = start;
    bool in_terms = false;
    for (; *p->at && *p->at != '{' && *p->at != '}' && (in_terms || *p->at != ','); p->at++) {
        in_terms ^= *p->at == '/';
        if (!hwt_is_space(*p->at))
            end = p->at + 1;
        if (end - start > HWT_MAX_EVENT_NAME)
            return fail_long_name(p, start);
    }
    hwt_copy_part(word, HWT_MAX_EVENT_NAME + 1, start, (size_t)(end - start));
    return in_terms ? fail_syntax(p, "a closing '/' is missing") : HWTALLY_OK;
}

/* Cuts the modifier off base. Other colons stay: tracepoints and vendor names have them. */
static int split_modifier(const event_parser *p, char *base, uint32_t *modes)
{
    char *slash = strrchr(base, '/');
    if (slash) {
        const char *modifier = slash + 1 + (slash[1] == ':');
        *modes = parse_modes(modifier);
        if (slash[1] && !*modes)
            return fail_modifier(p, modifier, base);
        slash[1] = '\0';
        return HWTALLY_OK;
    }
    char *colon = strrchr(base, ':');
    if (!colon)
        return HWTALLY_OK;
    *modes = parse_modes(colon + 1);
    *colon = '\0';
    if (*modes)
        return *base ? HWTALLY_OK : fail_syntax(p, "a modifier has no event");
    if (!colon[1] && *base && !hwt_portable_find(base))
        return hwt_fail(
            p->err, HWTALLY_ERR_SYNTAX,
            "add a modifier such as u, a tracepoint's name, or * for all of a group's tracepoints",
            "nothing follows the colon after %s", base);
    /* A vendor's unit mask, as in BRANCHES:TAKEN, is longer than any of perf's modifiers. */
    if (!colon[1] || (hwt_portable_find(base) && strlen(colon + 1) <= 4))
        return fail_modifier(p, colon + 1, base);
    *colon = ':';
    return HWTALLY_OK;
}

/* Takes the p's out of the name's modifier. perf's P, as precise as can be, is our default. */
static uint8_t cut_precision(char *name)
{
    char *modifier = name + strlen(name);
    while (modifier > name && strchr("ukUKpP", modifier[-1]))
        modifier--;
    char *first = strpbrk(modifier, "pP");
    size_t count = first ? strspn(first, "p") : 0, length = count ? count : 1;
    if (!first || modifier == name || !strchr(":/", modifier[-1]) || count > 3)
        return 0;
    memmove(first, first + length, strlen(first + length) + 1);
    if (!*modifier && modifier[-1] == ':')
        modifier[-1] = '\0';
    return (uint8_t)count;
}

/* Returns the comma or the slash before the name= term of base, or NULL. Sets *value. */
static char *find_name_term(char *base, const char **value)
{
    char *slash = strchr(base, '/');
    for (char *at = slash; at; at = strchr(at + 1, ',')) {
        const char *rest = hwt_skip_prefix_fold(at + 1 + strspn(at + 1, " "), "name");
        rest = rest ? rest + strspn(rest, " ") : "";
        if (*rest == '=') {
            *value = rest + 1 + strspn(rest + 1, " ");
            return at;
        }
    }
    return NULL;
}

/* Moves the value of a name= term from base to label, which is left empty if there is none. */
static int cut_name_term(const event_parser *p, char *base, char label[HWT_MAX_EVENT_NAME + 1])
{
    const char *value;
    char *before = find_name_term(base, &value);
    *label = '\0';
    if (!before)
        return HWTALLY_OK;
    bool is_quoted = *value == '\'';
    value += is_quoted;
    size_t length = strcspn(value, is_quoted ? "'/" : ", /");
    hwt_copy_part(label, HWT_MAX_EVENT_NAME + 1, value, length);
    bool is_closed = !is_quoted || value[length] == '\'';
    const char *after = value + length + (is_quoted && is_closed);
    after += strspn(after, " ");
    if (!length || !is_closed || (*after != ',' && *after != '/'))
        return hwt_fail(
            p->err, HWTALLY_ERR_SYNTAX,
            "write name=misses, or name='L1 misses' with the quotes kept from the shell",
            "the name= term of '%s' does not give one name", base);
    if (*before == '/' && *after == '/' && !after[1])
        after++;
    else if (*before == '/' && *after == ',')
        before++, after++;
    memmove(before, after, strlen(after) + 1);
    if (!*base || find_name_term(base, &value))
        return hwt_fail(p->err, HWTALLY_ERR_SYNTAX, "write it as in cpu/event=0x3c,name=ticks/",
                        "name=%s needs one event, with no other name", label);
    return HWTALLY_OK;
}

static const char *modifier_for(uint32_t modes)
{
    return modes == HWT_BOTH_MODES ? ":uk" : modes == HWTALLY_MODE_USER ? ":u" : modes ? ":k" : "";
}

static int parse_event(event_parser *p, uint32_t group)
{
    char name[HWT_MAX_EVENT_NAME + 1], base[HWT_MAX_EVENT_NAME + 1], label[HWT_MAX_EVENT_NAME + 1];
    int code = take_word(p, name);
    if (code)
        return code;
    if (!*name)
        return fail_syntax(p, *p->at == '{' ? "a group is inside a group" : "a name is missing");
    if (!strchr(name, '/') && strpbrk(name, " \t\r\n;"))
        return hwt_fail(p->err, HWTALLY_ERR_SYNTAX, "separate events with commas",
                        "'%s' is not one event", name);
    hwt_event request = {.name = name, .spelling = name, .base = base, .group = group};
    request.precision = p->list->takes_precision ? cut_precision(name) : 0;
    hwt_copy(base, sizeof base, name);
    code = split_modifier(p, base, &request.asked_modes);
    if (!code)
        code = cut_name_term(p, base, label);
    if (code)
        return code;
    if (*label) {
        hwt_append(label, sizeof label, "%s", modifier_for(request.asked_modes));
        request.name = label;
    }
    if (p->list->count >= p->limit)
        return hwt_fail(p->err, HWTALLY_ERR_LIMIT, "split the list",
                        "the list has more than %zu events", p->limit);
    return hwt_event_list_add(p->list, &request) ? HWTALLY_OK : hwt_fail_no_memory(p->err);
}

static bool has_new_name(const hwt_event *event)
{
    return strcmp(event->name, event->spelling) != 0;
}

static int append_modifier(const event_parser *p, const char **text, const char *modifier)
{
    char longer[HWT_MAX_EVENT_NAME + 1];
    if (!hwt_format(longer, sizeof longer, "%s%s", *text, modifier))
        return fail_long_name(p, longer);
    const char *copy = hwt_arena_copy(&p->list->arena, longer);
    if (!copy)
        return hwt_fail_no_memory(p->err);
    *text = copy;
    return HWTALLY_OK;
}

/* Gives the group's modifier to the members that have none, as if each had been written with it. */
static int apply_group_modifier(event_parser *p, size_t first)
{
    char word[HWT_MAX_EVENT_NAME + 1];
    int code = take_word(p, word);
    if (code)
        return code;
    uint32_t modes = parse_modes(word + 1);
    if (!modes)
        return fail_modifier(p, word + 1, "a group");
    for (size_t i = first; !code && i < p->list->count; i++) {
        hwt_event *event = &p->list->items[i];
        if (event->asked_modes)
            continue;
        event->asked_modes = modes;
        code = append_modifier(p, &event->name, has_new_name(event) ? modifier_for(modes) : word);
        if (!code)
            code = append_modifier(p, &event->spelling, word);
    }
    return code;
}

static int parse_group(event_parser *p)
{
    size_t first = p->list->count;
    uint32_t group = p->list->group_count + 1;
    do {
        p->at++;
        int code = parse_event(p, group);
        if (code)
            return code;
    } while (*p->at == ',');
    if (*p->at != '}')
        return fail_syntax(p, "a closing '}' is missing");
    p->at++;
    skip_spaces(p);
    return *p->at == ':' ? apply_group_modifier(p, first) : HWTALLY_OK;
}

/* Formulas, comparisons and limits find an event by its name, and would miss a second of it. */
static int check_new_names(const hwt_event_list *list, size_t first, hwtally_error *err)
{
    for (size_t i = first; i < list->count; i++) {
        const hwt_event *later = &list->items[i];
        bool is_renamed = has_new_name(later);
        /* Only a portable name has other spellings, which are slow to compare. */
        bool (*is_same)(const char *, const char *) =
            hwt_portable_of_name(later->name) ? hwt_same_event_name : hwt_equal_fold;
        for (const hwt_event *earlier = list->items; earlier < later; earlier++)
            if ((is_renamed || has_new_name(earlier)) && is_same(earlier->name, later->name) &&
                !hwt_same_event_name(earlier->base, later->base))
                return hwt_fail(err, HWTALLY_ERR_SYNTAX, "give each a name of its own with name=",
                                "'%.120s' and '%.120s' are different events with one name",
                                earlier->spelling, later->spelling);
    }
    return HWTALLY_OK;
}

int hwt_event_list_parse(hwt_event_list *list, const char *text, size_t limit, hwtally_error *err)
{
    event_parser p = {.at = text, .list = list, .limit = limit, .err = err};
    size_t first = list->count;
    skip_spaces(&p);
    if (!*p.at)
        return hwt_fail(err, HWTALLY_ERR_SYNTAX, LIST_EXAMPLE, "the event list is empty");
    for (;; p.at++) {
        skip_spaces(&p);
        int code = *p.at == '{' ? parse_group(&p) : parse_event(&p, 0);
        if (code || !*p.at)
            return code ? code : check_new_names(list, first, err);
        if (*p.at != ',')
            return fail_syntax(&p, *p.at == '}' ? "a '}' has no '{'" : "a comma is missing");
    }
}
