/*
 * perf_event's records, through a ring and into a profile. The first line has the period, how much
 * of a stack is copied, where the ring starts, and whether waits are kept. Each later one is a
 * record: its type, its misc bits, how far its stated size is out, and its words; text in quotes
 * fills words too. An empty line ends a round.
 */
#include "measure/linux/ring.h"
#include "sample/linux/records.h"
#include "support/fuzz.h"
#include "support/profiles.h"

enum { RING_SIZE = 8192, MOST_WORDS = 600 };

typedef struct kernel {
    struct perf_event_mmap_page control;
    ring_buffer ring;
    record_reader reader;
    uint64_t written_digest, read_digest, samples;
    bool has_lied;
} kernel;

static void digest(uint64_t *sum, const void *record, size_t size)
{
    for (size_t i = 0; i < size / sizeof *sum; i++)
        *sum = *sum * 31 + ((const uint64_t *)record)[i];
}

static void take_record(const struct perf_event_header *record, void *context)
{
    kernel *k = context;
    CHECK((uintptr_t)record % 8 == 0 && record->size % 8 == 0 && record->size >= sizeof *record);
    digest(&k->read_digest, record, record->size);
    k->samples += record->type == PERF_RECORD_SAMPLE;
    records_queue(record, &k->reader);
}

/* Unless a size was false, the reader sees just what was written, wherever the ring wrapped. */
static void end_round(kernel *k, bool is_final)
{
    bool is_sound = ring_drain(&k->ring, take_record, k);
    CHECK(k->control.data_tail == k->control.data_head);
    CHECK(k->has_lied || (is_sound && k->read_digest == k->written_digest));
    k->read_digest = k->written_digest = 0;
    k->has_lied = false;
    records_read_queued(&k->reader, is_final);
}

static void write_record(kernel *k, const char *line, unsigned char *ring)
{
    uint64_t words[MOST_WORDS] = {0};
    struct perf_event_header header = {.type = (uint32_t)next_number(&line)};
    header.misc = (uint16_t)next_number(&line);
    uint16_t error = (uint16_t)next_number(&line);
    size_t count = next_words(line, words, MOST_WORDS), size = count * sizeof *words;
    header.size = (uint16_t)(size + error);
    memcpy(words, &header, sizeof header);
    if (k->control.data_head - k->control.data_tail + size > RING_SIZE)
        end_round(k, false);
    k->has_lied |= error != 0;
    digest(&k->written_digest, words, size);
    for (size_t i = 0; i < count; i++, k->control.data_head += sizeof *words)
        memcpy(ring + k->control.data_head % RING_SIZE, &words[i], sizeof *words);
}

static void check_samples(const kernel *k, sample_sink *sink)
{
    sample_totals totals = check_profile(sink, NULL);
    CHECK(k->reader.queued == 0);
    CHECK(k->reader.is_garbled ? totals.samples <= k->samples : totals.samples == k->samples);
    uint64_t period = k->reader.sources->period;
    CHECK(!period || totals.value == totals.samples * period + k->reader.waits.total_ns);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = copy_input(data, size), *lines = text;
    const char *line = strsep(&lines, "\n");
    unsigned char *ring = calloc(RING_SIZE, 1);
    hwt_arena arena = {0};
    sample_sink sink;
    CHECK(sink_open(&sink, &arena, 1, true));
    sample_source source = {.period = next_number(&line), .has_kernel_stack = true};
    kernel k = {.ring = {&k.control, ring, RING_SIZE},
                .reader = {.sink = &sink, .sources = &source, .source_count = 1}};
    source.copy_size = UNWIND_REGISTERS ? (uint32_t)next_number(&line) % 512 * 8 : 0;
    k.control.data_head = k.control.data_tail = next_number(&line) * 8;
    k.reader.waits = (wait_log){next_number(&line) ? &sink : NULL, .look_ns = 100};
    while ((line = strsep(&lines, "\n"))) {
        if (*line)
            write_record(&k, line, ring);
        else
            end_round(&k, false);
    }
    end_round(&k, true);
    waits_finish(&k.reader.waits, k.reader.latest_time);
    check_samples(&k, &sink);
    records_free(&k.reader);
    sink_free(&sink);
    hwt_arena_free(&arena);
    free(ring);
    free(text);
    return 0;
}
