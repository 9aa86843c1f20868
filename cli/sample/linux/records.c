#include "sample/linux/records.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>

enum { STACK_COPY_SIZE = 32 << 10, MISC_BUILD_ID = 1 << 14 };

/* A function that calls no other leaves its caller in the link register alone. */
#ifdef __aarch64__
#define LINK_REGISTER (UINT64_C(1) << 30)
#else
#define LINK_REGISTER UINT64_C(0)
#endif

typedef struct queued_record {
    uint64_t time, sequence;
    struct perf_event_header *record;
} queued_record;

static uint64_t registers_wanted(const record_reader *r)
{
    return r->unwinder.dw ? UNWIND_REGISTERS : LINK_REGISTER;
}

/* With a fixed period, asking for each sample's would make software events sample every time. */
void records_ask_for(const record_reader *r, struct perf_event_attr *attr)
{
    attr->sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                        (r->period ? 0 : PERF_SAMPLE_PERIOD) |
                        (r->unwinder.dw ? PERF_SAMPLE_STACK_USER : PERF_SAMPLE_CALLCHAIN) |
                        (registers_wanted(r) ? PERF_SAMPLE_REGS_USER : 0);
    attr->sample_regs_user = registers_wanted(r);
    attr->sample_stack_user = r->unwinder.dw ? STACK_COPY_SIZE : 0;
    attr->exclude_callchain_kernel = 1;
    attr->mmap = attr->mmap2 = attr->comm = attr->comm_exec = attr->task = attr->sample_id_all = 1;
#ifdef PERF_RECORD_MISC_MMAP_BUILD_ID
    attr->build_id = r->has_build_ids;
#endif
}

/* A record's words. Reading past the end gives zeros, and is noted. */
typedef struct cursor {
    const uint64_t *at, *end;
    bool is_short;
} cursor;

static cursor cursor_on(const struct perf_event_header *record)
{
    const uint64_t *words = (const void *)record;
    return (cursor){words + 1, words + record->size / sizeof *words, false};
}

static const uint64_t *take_words(cursor *c, uint64_t count)
{
    c->is_short |= count > (uint64_t)(c->end - c->at);
    const uint64_t *words = c->is_short ? NULL : c->at;
    c->at += c->is_short ? 0 : count;
    return words;
}

static uint64_t take_word(cursor *c)
{
    const uint64_t *word = take_words(c, 1);
    return word ? *word : 0;
}

typedef struct pair {
    uint32_t first, second;
} pair;

static pair take_pair(cursor *c)
{
    uint64_t word = take_word(c);
    pair halves;
    memcpy(&halves, &word, sizeof halves);
    return halves;
}

static const char *take_text(cursor *c)
{
    c->is_short |= !memchr(c->at, '\0', (size_t)(c->end - c->at) * sizeof *c->at);
    return c->is_short ? "" : (const char *)c->at;
}

void records_queue(const struct perf_event_header *record, void *reader)
{
    record_reader *r = reader;
    const uint64_t *words = (const void *)record;
    size_t count = record->size / sizeof *words;
    if (count < 4) {
        r->is_garbled = true;
        return;
    }
    if (r->queued == r->capacity) {
        queued_record *queue = realloc(r->queue, (2 * r->capacity + 64) * sizeof *queue);
        r->capacity = queue ? 2 * r->capacity + 64 : r->capacity;
        r->queue = queue ? queue : r->queue;
    }
    void *copy = r->queued < r->capacity ? malloc(record->size) : NULL;
    r->sink->arena->failed |= !copy;
    if (!copy)
        return;
    /* A sample has its time after the address and the thread; other records end with it. */
    uint64_t time = words[record->type == PERF_RECORD_SAMPLE ? 3 : count - 1];
    r->queue[r->queued++] =
        (queued_record){time, r->sequence++, memcpy(copy, record, record->size)};
    r->latest_time = time > r->latest_time ? time : r->latest_time;
}

static const char *name_of(const record_reader *r, uint64_t thread)
{
    size_t index = hwt_map_get(&r->names_by_thread, thread);
    return index == HWT_ABSENT ? "" : r->names.items[index].key;
}

void records_name_thread(record_reader *r, uint64_t thread, const char *name)
{
    size_t index = intern(&r->names, r->sink->arena, name, strlen(name));
    if (index != HWT_ABSENT && !hwt_map_put(&r->names_by_thread, thread, index))
        r->sink->arena->failed = true;
}

static size_t read_call_chain(cursor *c, uint64_t *addresses)
{
    uint64_t count = take_word(c);
    const uint64_t *chain = take_words(c, count);
    size_t depth = 0;
    for (size_t i = 0; chain && i < count && depth < MAX_RAW_DEPTH; i++)
        if (chain[i] < (uint64_t)PERF_CONTEXT_MAX)
            addresses[depth++] = chain[i];
    return depth;
}

/* NULL for a thread with no user side, and for a 32-bit one. */
static const uint64_t *read_registers(const record_reader *r, cursor *c)
{
    uint64_t abi = registers_wanted(r) ? take_word(c) : PERF_SAMPLE_REGS_ABI_NONE;
    const uint64_t *registers =
        abi ? take_words(c, (uint64_t)__builtin_popcountll(registers_wanted(r))) : NULL;
    return abi == PERF_SAMPLE_REGS_ABI_64 ? registers : NULL;
}

static stack_copy read_stack_copy(cursor *c, const uint64_t *registers)
{
    uint64_t room = take_word(c);
    const void *bytes = take_words(c, room / sizeof(uint64_t));
    uint64_t used = room ? take_word(c) : 0;
    return (stack_copy){registers, bytes,
                        bytes && used <= room - room % sizeof(uint64_t) ? used : 0};
}

static void read_sample(record_reader *r, uint16_t misc, cursor *c)
{
    uint64_t addresses[MAX_RAW_DEPTH], address = take_word(c);
    pair ids = take_pair(c);
    uint64_t time_ns = take_word(c);
    raw_sample sample = {
        .thread = {ids.first, ids.second, name_of(r, ids.second)},
        .space = ids.first ? spaces_find(&r->sink->symbols.spaces, ids.first) : NULL,
        .addresses = addresses,
        .time_ns = time_ns,
        .count = 1,
        .value = r->period ? r->period : take_word(c),
        .is_in_kernel = (misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER};
    if (!r->unwinder.dw)
        sample.depth = read_call_chain(c, addresses);
    const uint64_t *registers = read_registers(r, c);
    if (r->unwinder.dw) {
        stack_copy copy = read_stack_copy(c, registers);
        sample.depth =
            registers ? unwind(&r->unwinder, &r->sink->symbols, sample.space, &copy, addresses) : 0;
    } else if (registers) {
        sample.link_register = *registers;
    }
    /* Precise events give a truer address than the registers at the interrupt. */
    if (!sample.is_in_kernel) {
        addresses[0] = address;
        sample.depth += sample.depth == 0;
    }
    if (!c->is_short)
        sink_add(r->sink, &sample);
}

static space *space_of(record_reader *r, uint32_t pid)
{
    space *known = pid ? spaces_find(&r->sink->symbols.spaces, pid) : NULL;
    return known || !pid ? known : spaces_add(&r->sink->symbols.spaces, pid, 0);
}

/* A build id takes the place of the device and the inode: its size, 3 spare bytes, and itself. */
static void read_identity(cursor *c, bool has_build_id, code_mapping *code)
{
    const uint8_t *bytes = (const uint8_t *)c->at;
    pair device = take_pair(c);
    uint64_t inode = take_word(c);
    take_word(c);
    if (!has_build_id) {
        code->device = makedev(device.first, device.second);
        code->inode = inode;
    } else if (!c->is_short && *bytes <= sizeof code->id.bytes) {
        code->id.size = *bytes;
        memcpy(code->id.bytes, bytes + 4, code->id.size);
    }
}

static void read_mapping(record_reader *r, uint16_t misc, cursor *c)
{
    code_mapping code = {0};
    uint32_t pid = take_pair(c).first;
    code.start = take_word(c);
    code.size = take_word(c);
    code.offset = take_word(c);
    read_identity(c, r->has_build_ids && (misc & MISC_BUILD_ID), &code);
    take_word(c);
    code.path = take_text(c);
    space *s = c->is_short ? NULL : space_of(r, pid);
    if (s)
        images_note_mapping(&r->sink->symbols, s, &code);
}

static void read_name(record_reader *r, uint16_t misc, cursor *c)
{
    pair ids = take_pair(c);
    records_name_thread(r, ids.second, take_text(c));
    if ((misc & PERF_RECORD_MISC_COMM_EXEC) && space_of(r, ids.first))
        sink_note_exec(r->sink, ids.first);
}

static void read_fork_or_exit(record_reader *r, bool is_fork, cursor *c)
{
    pair pids = take_pair(c), threads = take_pair(c);
    space *s = pids.first ? spaces_find(&r->sink->symbols.spaces, pids.first) : NULL;
    if (is_fork)
        records_name_thread(r, threads.first, name_of(r, threads.second));
    if (is_fork && pids.first && pids.first != pids.second)
        spaces_add(&r->sink->symbols.spaces, pids.first, pids.second);
    else if (s && is_fork)
        s->thread_count++;
    else if (s && --s->thread_count == 0)
        spaces_remove(s);
}

static void read_record(record_reader *r, const struct perf_event_header *record)
{
    cursor c = cursor_on(record);
    switch (record->type) {
    case PERF_RECORD_SAMPLE:
        read_sample(r, record->misc, &c);
        break;
    case PERF_RECORD_MMAP2:
        read_mapping(r, record->misc, &c);
        break;
    case PERF_RECORD_COMM:
        read_name(r, record->misc, &c);
        break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        read_fork_or_exit(r, record->type == PERF_RECORD_FORK, &c);
        break;
    case PERF_RECORD_LOST:
        take_word(&c);
        sink_event(r->sink, 0)->lost += take_word(&c);
        break;
    case PERF_RECORD_LOST_SAMPLES:
        sink_event(r->sink, 0)->lost += take_word(&c);
        break;
    case PERF_RECORD_THROTTLE:
        sink_event(r->sink, 0)->throttled++;
        break;
    default:
        break;
    }
    r->is_garbled |= c.is_short;
}

static int earliest_first(const void *left, const void *right)
{
    const queued_record *a = left, *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->sequence > b->sequence) - (a->sequence < b->sequence);
}

/* Whatever is older than all of the previous round has now been seen on every CPU. */
void records_read_queued(record_reader *r, bool is_final)
{
    if (r->queued == 0)
        return;
    qsort(r->queue, r->queued, sizeof *r->queue, earliest_first);
    size_t done = 0;
    for (; done < r->queued && (is_final || r->queue[done].time <= r->complete_time); done++) {
        read_record(r, r->queue[done].record);
        free(r->queue[done].record);
    }
    r->queued -= done;
    memmove(r->queue, r->queue + done, r->queued * sizeof *r->queue);
    r->complete_time = r->latest_time;
}

void records_free(record_reader *r)
{
    for (size_t i = 0; i < r->queued; i++)
        free(r->queue[i].record);
    free(r->queue);
    hwt_map_free(&r->names_by_thread);
    interner_free(&r->names);
    unwinder_free(&r->unwinder);
    *r = (record_reader){0};
}
