/* The values of -C, -t and --delay, and what --control's channel may bring. */
#include "measure/switching.h"
#include "measure/id_list.h"
#include "support/fuzz.h"

#include <unistd.h>

static void check_ids(const char *text)
{
    hwt_arena arena = {0};
    hwtally_error err = {0};
    id_list list;
    if (succeeded(id_list_parse(&list, text, "-C", &arena, &err), &err)) {
        CHECK(list.count > 0 && list.count <= MAX_LISTED_IDS && list.items[0] >= 0);
        for (size_t i = 1; i < list.count; i++)
            CHECK(list.items[i - 1] < list.items[i]);
        CHECK(id_list_has(&list, list.items[list.count / 2]) && !id_list_has(&list, -1));
    }
    hwt_arena_free(&arena);
}

static void check_delay(const char *text)
{
    hwtally_error err = {0};
    switching s;
    if (!succeeded(switching_open(&s, &(switching_options){.delay = text}, &err), &err))
        return;
    CHECK(s.time_count == 1 || s.time_count % 2 == 0);
    CHECK(s.starts_off == (s.time_count && s.times_ns[0]));
    for (size_t i = 1; i < s.time_count; i++)
        CHECK(s.times_ns[i - 1] < s.times_ns[i]);
}

typedef struct heard {
    size_t count;
    control_command last;
} heard;

static void hear(control_command command, void *context)
{
    heard *h = context;
    *h = (heard){h->count + 1, command};
}

/* Whatever came before, a command on a line of its own is understood, and each gets one ack. */
static void check_commands(const uint8_t *data, size_t size)
{
    static const char last[] = "\ndisable\n";
    static memory_file input, acks;
    char *bytes = malloc(size + sizeof last);
    CHECK(bytes);
    memcpy(bytes, data, size);
    memcpy(bytes + size, last, sizeof last);
    memory_file_fill(&input, bytes, size + sizeof last);
    memory_file_fill(&acks, "", 0);
    CHECK(lseek(input.fd, 0, SEEK_SET) == 0 && lseek(acks.fd, 0, SEEK_SET) == 0);
    control_channel c = {.is_open = true, .fd = input.fd, .ack_fd = acks.fd};
    heard h = {0};
    while (control_fd(&c) >= 0)
        control_serve(&c, hear, &h);
    CHECK(h.last == CONTROL_DISABLE && lseek(acks.fd, 0, SEEK_CUR) == (off_t)(5 * h.count));
    CHECK(is_printable(c.first_unknown, ""));
    free(bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = copy_input(data, size);
    check_ids(text);
    check_delay(text);
    check_commands((const uint8_t *)text, size);
    free(text);
    return 0;
}
