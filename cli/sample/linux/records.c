#include "sample/linux/records.h"

#include "base/text.h"
#include "os/posix.h"

#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <time.h>

enum { MISC_BUILD_ID = 1 << 14, MISC_PREEMPTED = 1 << 14 };

/* A function that calls no other leaves its caller in the link register alone. */
#ifdef __aarch64__
#define LINK_REGISTER (UINT64_C(1) << 30)
#else
#define LINK_REGISTER UINT64_C(0)
#endif

/* A blocked thread's stack, as read from outside the kernel. Its bytes follow. */
typedef struct stack_look {
    thread_info thread;
    uint64_t begun_ns;
    stack_copy copy;
} stack_look;

typedef struct queued_record {
    uint64_t time, sequence;
    struct perf_event_header *record; /* one of these two is NULL */
    stack_look *look;
} queued_record;

static uint64_t registers_wanted(const sample_source *s)
{
    return s->copy_size ? UNWIND_REGISTERS : LINK_REGISTER;
}

/* By a sample's first word, which is an id if there are several. NULL for an unknown one. */
static sample_source *find_source(const record_reader *r, uint64_t id)
{
    size_t index = r->source_count > 1 ? hwt_map_get(&r->source_by_id, id) : 0;
    return index == HWT_ABSENT ? NULL : &r->sources[index];
}

/* With a fixed period, asking for each sample's would make software events sample every time. */
void records_ask_for(const record_reader *r, size_t source, struct perf_event_attr *attr)
{
    const sample_source *s = &r->sources[source];
    attr->sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                        PERF_SAMPLE_CALLCHAIN | (r->source_count > 1 ? PERF_SAMPLE_IDENTIFIER : 0) |
                        (s->period ? 0 : PERF_SAMPLE_PERIOD) |
                        (s->copy_size ? PERF_SAMPLE_STACK_USER : 0) |
                        (registers_wanted(s) ? PERF_SAMPLE_REGS_USER : 0);
    attr->sample_regs_user = registers_wanted(s);
    attr->sample_stack_user = s->copy_size;
    attr->exclude_callchain_kernel = !s->has_kernel_stack;
    attr->sample_id_all = attr->use_clockid = 1;
    attr->clockid = CLOCK_MONOTONIC; /* that of hwt_os_now */
    if (source > 0)
        return;
    attr->mmap = attr->mmap2 = attr->comm = attr->comm_exec = attr->task = 1;
    attr->context_switch = r->waits.sink != NULL;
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

static void queue(record_reader *r, queued_record added)
{
    if (r->queued == r->capacity) {
        queued_record *queue = realloc(r->queue, (2 * r->capacity + 64) * sizeof *queue);
        r->capacity = queue ? 2 * r->capacity + 64 : r->capacity;
        r->queue = queue ? queue : r->queue;
    }
    if (r->queued == r->capacity || (!added.record && !added.look)) {
        r->sink->arena->failed = true;
        free(added.record);
        free(added.look);
        return;
    }
    added.sequence = r->sequence++;
    r->queue[r->queued++] = added;
    r->latest_time = added.time > r->latest_time ? added.time : r->latest_time;
}

/* A copied stack has all the room that was asked for, and ends with how much of that is used. */
static struct perf_event_header *copy_record(const record_reader *r,
                                             const struct perf_event_header *record)
{
    const uint64_t *words = (const void *)record;
    const sample_source *s = record->type == PERF_RECORD_SAMPLE ? find_source(r, words[1]) : NULL;
    size_t count = record->size / sizeof *words, room = s ? s->copy_size / sizeof *words : 0,
           spare = 0;
    if (room && count > room + 2 && words[count - room - 2] == s->copy_size &&
        words[count - 1] <= s->copy_size)
        spare = (s->copy_size - words[count - 1]) / sizeof *words;
    uint64_t *copy = malloc((count - spare) * sizeof *words);
    if (!copy)
        return NULL;
    memcpy(copy, words, (count - spare) * sizeof *words);
    copy[count - spare - 1] = words[count - 1];
    if (spare)
        copy[count - room - 2] -= spare * sizeof *words;
    struct perf_event_header *header = (void *)copy;
    header->size = (uint16_t)((count - spare) * sizeof *words);
    return header;
}

void records_queue(const struct perf_event_header *record, void *reader)
{
    record_reader *r = reader;
    const uint64_t *words = (const void *)record;
    size_t count = record->size / sizeof *words, id_words = r->source_count > 1;
    bool is_sample = record->type == PERF_RECORD_SAMPLE;
    if (count < 3 + id_words + is_sample) {
        r->is_garbled = true;
        return;
    }
    /* A sample has its time after the address and the thread; other records end with it. */
    queue(r, (queued_record){.time = words[is_sample ? 3 + id_words : count - 1 - id_words],
                             .record = copy_record(r, record)});
}

void records_queue_samples(const struct perf_event_header *record, void *reader)
{
    if (record->type == PERF_RECORD_SAMPLE)
        records_queue(record, reader);
}

void records_queue_look(record_reader *r, thread_info thread, uint64_t begun_ns,
                        const stack_copy *copy)
{
    stack_look *look = malloc(sizeof *look + copy->size);
    if (look) {
        *look = (stack_look){thread, begun_ns, *copy};
        look->copy.bytes = memcpy(look + 1, copy->bytes, copy->size);
    }
    queue(r, (queued_record){.time = hwt_os_now(), .look = look});
}

static const char *name_of(const record_reader *r, uint64_t thread)
{
    size_t index = hwt_map_get(&r->names_by_thread, thread);
    return index == HWT_ABSENT ? "" : r->names.items[index].key;
}

const char *records_name_thread(record_reader *r, uint64_t thread, const char *name)
{
    size_t index = intern(&r->names, r->sink->arena, name, strlen(name));
    if (index != HWT_ABSENT && !hwt_map_put(&r->names_by_thread, thread, index))
        r->sink->arena->failed = true;
    return name_of(r, thread);
}

static space *find_space(const record_reader *r, uint64_t pid)
{
    return pid ? spaces_find(&r->sink->symbols.spaces, pid) : NULL;
}

/* The chain has the kernel's addresses and then the user's, each after a word that says which. */
static void read_call_chain(cursor *c, raw_sample *sample, stack_copy *user)
{
    uint64_t count = take_word(c);
    const uint64_t *chain = take_words(c, count);
    for (size_t i = 0; chain && i < count;) {
        uint64_t context = chain[i++];
        size_t first = i;
        while (i < count && chain[i] < (uint64_t)PERF_CONTEXT_MAX)
            i++;
        size_t length = i - first < MAX_RAW_DEPTH ? i - first : MAX_RAW_DEPTH;
        if (context == (uint64_t)PERF_CONTEXT_KERNEL) {
            sample->kernel_addresses = chain + first;
            sample->kernel_depth = length;
        } else if (context == (uint64_t)PERF_CONTEXT_USER) {
            user->chain = chain + first;
            user->chain_length = length;
        }
    }
}

/* NULL for a thread with no user side, and for a 32-bit one. */
static const uint64_t *read_registers(const sample_source *s, cursor *c)
{
    uint64_t abi = registers_wanted(s) ? take_word(c) : PERF_SAMPLE_REGS_ABI_NONE;
    const uint64_t *registers =
        abi ? take_words(c, (uint64_t)__builtin_popcountll(registers_wanted(s))) : NULL;
    return abi == PERF_SAMPLE_REGS_ABI_64 ? registers : NULL;
}

static void read_stack_copy(cursor *c, stack_copy *copy)
{
    uint64_t room = take_word(c);
    copy->bytes = (const void *)take_words(c, room / sizeof(uint64_t));
    uint64_t used = room ? take_word(c) : 0;
    copy->size = copy->bytes && used <= room - room % sizeof(uint64_t) ? used : 0;
}

static void read_stack(record_reader *r, const sample_source *s, cursor *c, raw_sample *sample,
                       uint64_t *addresses)
{
    stack_copy copy = {0};
    read_call_chain(c, sample, &copy);
    copy.registers = read_registers(s, c);
    if (s->copy_size && copy.registers) {
        read_stack_copy(c, &copy);
        unwind(&r->rules, &r->sink->symbols, &copy, sample, addresses);
        return;
    }
    for (; sample->depth < copy.chain_length; sample->depth++)
        addresses[sample->depth] = copy.chain[sample->depth];
    sample->link_register = copy.registers ? *copy.registers : 0;
}

static void read_sample(record_reader *r, uint16_t misc, cursor *c)
{
    sample_source *source = find_source(r, r->source_count > 1 ? take_word(c) : 0);
    if ((c->is_short |= !source))
        return;
    size_t index = (size_t)(source - r->sources);
    uint64_t addresses[MAX_RAW_DEPTH], address = take_word(c);
    pair ids = take_pair(c);
    raw_sample sample = {.thread = {ids.first, ids.second, name_of(r, ids.second)},
                         .space = find_space(r, ids.first),
                         .addresses = addresses,
                         .time_ns = take_word(c),
                         .count = 1,
                         .event = (uint16_t)index};
    sample.value = source->period ? source->period : take_word(c);
    /* A wait that begins while sampling is off may last until it is on, and needs its stack. */
    bool is_of_wait = index == r->sink->builder.profile.event_count;
    if (!is_of_wait && !stretches_have(&r->sink->kept, sample.time_ns))
        return;
    read_stack(r, source, c, &sample, addresses);
    /* Precise events give a truer address than the registers at the interrupt. */
    if ((misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER) {
        if (sample.depth == 0)
            addresses[sample.depth++] = address;
        sample.exact_address = address;
        sample.kernel_depth = 0;
    } else {
        sample.is_in_kernel = source->has_kernel_stack || sample.depth == 0;
    }
    if (c->is_short)
        return;
    if (is_of_wait) {
        waits_note_stack(&r->waits, &sample);
        return;
    }
    source->inexact_count += !(misc & PERF_RECORD_MISC_EXACT_IP);
    ends_note_sample(&source->ends, r->sink->arena, &sample, sink_add(r->sink, &sample));
}

static void read_look(record_reader *r, const stack_look *look)
{
    if (!waits_lack_stack(&r->waits, look->thread.id, look->begun_ns))
        return;
    uint64_t addresses[MAX_RAW_DEPTH] = {look->copy.instruction};
    raw_sample sample = {look->thread, find_space(r, look->thread.pid), addresses, .depth = 1};
    if (r->rules.dw)
        unwind(&r->rules, &r->sink->symbols, &look->copy, &sample, addresses);
    waits_note_stack(&r->waits, &sample);
}

static void read_switch(record_reader *r, uint16_t misc, cursor *c)
{
    pair ids = take_pair(c);
    uint64_t time_ns = take_word(c);
    if (!r->waits.sink)
        return;
    if (misc & PERF_RECORD_MISC_SWITCH_OUT)
        waits_begin(&r->waits, (thread_info){ids.first, ids.second, name_of(r, ids.second)},
                    time_ns, misc & MISC_PREEMPTED);
    else
        waits_end(&r->waits, ids.second, time_ns);
}

static space *space_of(record_reader *r, uint32_t pid)
{
    space *known = find_space(r, pid);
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
    uint64_t time_ns = take_word(c);
    space *s = find_space(r, pids.first);
    if (is_fork)
        records_name_thread(r, threads.first, name_of(r, threads.second));
    else
        waits_note_exit(&r->waits, threads.first, time_ns);
    bool is_kept_exit = !is_fork && stretches_have(&r->sink->kept, time_ns);
    for (size_t i = 0; is_kept_exit && i < r->source_count; i++)
        ends_note_exit(&r->sources[i].ends, threads.first);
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
    case PERF_RECORD_SWITCH:
        read_switch(r, record->misc, &c);
        break;
    case PERF_RECORD_LOST:
        take_word(&c);
        r->lost += take_word(&c);
        waits_forget(&r->waits);
        break;
    case PERF_RECORD_LOST_SAMPLES:
        r->lost += take_word(&c);
        break;
    case PERF_RECORD_THROTTLE:
        r->throttled++;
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
        if (r->queue[done].record)
            read_record(r, r->queue[done].record);
        else
            read_look(r, r->queue[done].look);
        free(r->queue[done].record);
        free(r->queue[done].look);
    }
    r->sink->arena->failed |= r->rules.arena.failed;
    r->queued -= done;
    memmove(r->queue, r->queue + done, r->queued * sizeof *r->queue);
    r->complete_time = r->latest_time;
}

void records_free(record_reader *r)
{
    for (size_t i = 0; i < r->queued; i++) {
        free(r->queue[i].record);
        free(r->queue[i].look);
    }
    for (size_t i = 0; i < r->source_count; i++)
        ends_free(&r->sources[i].ends);
    hwt_map_free(&r->source_by_id);
    free(r->queue);
    hwt_map_free(&r->names_by_thread);
    interner_free(&r->names);
    frame_rules_free(&r->rules);
    waits_free(&r->waits);
    *r = (record_reader){0};
}
