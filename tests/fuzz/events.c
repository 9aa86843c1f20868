/* Event lists, as -e takes them and as files. */
#include "measure/event_file.h"
#include "support/fuzz.h"

enum { LIMIT = 24 };

static bool parse(hwt_event_list *list, const char *text)
{
    hwtally_error err = {0};
    return succeeded(hwt_event_list_parse(list, text, LIMIT, &err), &err);
}

static bool read_file(hwt_event_list *list, const void *bytes, size_t size)
{
    static memory_file file;
    hwtally_error err = {0};
    return succeeded(event_file_read(list, memory_file_fill(&file, bytes, size), LIMIT, &err),
                     &err);
}

static void check_same_and_free(const hwt_event_list *list, hwt_event_list *again)
{
    CHECK(again->count == list->count && again->group_count == list->group_count);
    for (size_t i = 0; i < list->count; i++) {
        const hwt_event *a = &list->items[i], *b = &again->items[i];
        CHECK(is_same_text(a->name, b->name) && is_same_text(a->base, b->base));
        CHECK(is_same_text(a->spelling, b->spelling));
        CHECK(a->asked_modes == b->asked_modes && a->group == b->group);
    }
    hwt_event_list_free(again);
}

static void print_list(char *out, size_t size, const hwt_event_list *list, const char *quote,
                       const char *separator)
{
    *out = '\0';
    for (size_t i = 0; i < list->count; i++) {
        uint32_t group = list->items[i].group;
        bool opens = group && (i == 0 || list->items[i - 1].group != group);
        bool closes = group && (i + 1 == list->count || list->items[i + 1].group != group);
        CHECK(hwt_append(out, size, "%s%s%s%s%s%s", i ? separator : "", quote, opens ? "{" : "",
                         list->items[i].spelling, closes ? "}" : "", quote));
    }
}

/* A file gives other meanings to some punctuation, as it does to a first line of "sep=". */
static bool is_plain(const char *text)
{
    for (; *text; text++)
        if (!hwt_is_letter(*text) && !hwt_is_digit(*text) && !strchr("_-.:/=,{}", *text))
            return false;
    return true;
}

/* The spellings that are passed on must be good as requests, however they are then saved. */
static void check_round_trips(const hwt_event_list *list, size_t variety)
{
    static const char *const quotes[] = {"", "\"", "\xe2\x80\x99", "\xc2\xa0"};
    static const char *const separators[] = {"\n", "\r\n", "\r",     ";",
                                             "\t", " , ",  ",,\n\n", "#,{\n"};
    CHECK(list->count > 0 && list->count <= LIMIT);
    for (size_t i = 0; i < list->count; i++) {
        const hwt_event *event = &list->items[i];
        CHECK(*event->base && *event->name);
        if (!is_same_text(event->name, event->spelling))
            continue;
        CHECK(strncmp(event->name, event->base, strlen(event->base)) == 0);
        CHECK(!event->asked_modes == is_same_text(event->name, event->base));
    }
    char text[LIMIT * (HWT_MAX_EVENT_NAME + 20)];
    hwt_event_list again = {0};
    print_list(text, sizeof text, list, "", ",");
    CHECK(parse(&again, text));
    check_same_and_free(list, &again);
    if (!is_plain(text) || hwt_equal_fold(list->items->spelling, "sep="))
        return;
    print_list(text, sizeof text, list, quotes[variety % HWT_LENGTH(quotes)],
               separators[variety / HWT_LENGTH(quotes) % HWT_LENGTH(separators)]);
    CHECK(read_file(&again, text, strlen(text)));
    check_same_and_free(list, &again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = copy_input(data, size);
    hwt_event_list list = {0};
    if (parse(&list, text))
        check_round_trips(&list, size);
    hwt_event_list_free(&list);
    if (read_file(&list, data, size))
        check_round_trips(&list, size);
    hwt_event_list_free(&list);
    free(text);
    return 0;
}
