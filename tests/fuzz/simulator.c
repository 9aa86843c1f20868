/*
 * The simulator's records, on into a profile. Each line is a record: its type, its pid, how far its
 * stated size is out, and its words; text in quotes fills words too.
 */
#include "sample/simulated.h"
#include "support/fuzz.h"
#include "support/profiles.h"

enum { MOST_WORDS = 600, MOST_BYTES = 1 << 16 };

static size_t encode(char *lines, char *bytes)
{
    size_t size = 0;
    for (const char *line; (line = strsep(&lines, "\n"));) {
        uint64_t words[MOST_WORDS] = {0};
        hwt_record_header header = {.type = (uint16_t)next_number(&line)};
        header.pid = (uint32_t)next_number(&line);
        uint16_t error = (uint16_t)next_number(&line);
        size_t length = next_words(line, words, MOST_WORDS) * sizeof *words;
        header.size = (uint16_t)(length + error);
        memcpy(words, &header, sizeof header);
        if (header.pid && size + length <= MOST_BYTES)
            memcpy(bytes + (size += length) - length, words, length);
    }
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static char bytes[MOST_BYTES];
    char *text = copy_input(data, size);
    size_t length = encode(text, bytes), piece = 1 + size % 23;
    hwt_arena arena = {0};
    hwt_event event = {.portable = HWT_INSTRUCTIONS};
    simulated_sampler sampler;
    CHECK(simulated_sampler_open(&sampler, &(hwt_event_list){.items = &event, .count = 1}, &arena));
    simulator_records whole = {.listener = &sampler.listener}, pieces = {0};
    simulator_records_read(&whole, bytes, length);
    for (size_t at = 0; at < length; at += piece)
        simulator_records_read(&pieces, bytes + at, piece < length - at ? piece : length - at);
    CHECK(whole.is_damaged == pieces.is_damaged && whole.regions.count == pieces.regions.count);
    CHECK(memcmp(whole.by_type, pieces.by_type, sizeof whole.by_type) == 0);
    CHECK(memcmp(&whole.total, &pieces.total, sizeof whole.total) == 0);
    CHECK(is_printable(whole.valgrind_version, ""));

    sample_totals totals = check_profile(&sampler.sink, NULL);
    const hwt_profile *p = &sampler.sink.builder.profile;
    uint64_t by_instruction = 0;
    for (size_t i = 0; i < p->instruction_count; i++)
        by_instruction += *p->instructions[i].values;
    CHECK(by_instruction == totals.value);
    simulated_sampler_close(&sampler);
    region_costs_free(&whole.regions);
    region_costs_free(&pieces.regions);
    hwt_arena_free(&arena);
    free(text);
    return 0;
}
