#include "sample/simulated.h"

#include "profile/names.h"
#include "sample/source_hashes.h"
#include "simulated/events.h"

#include <string.h>

/* Each code record is one sample of the callers, weighted by what its instructions counted. */
typedef struct counted_event {
    uint32_t costs;
    double of_record, sum, squares;
} counted_event;

static void add_process(simulated_sampler *s, uint32_t pid, const hwt_start_record *start)
{
    hwt_arena scratch = {0};
    hwt_strings command = {0};
    const char *word = (const char *)(start + 1);
    for (uint32_t i = 0; i < start->word_count; i++, word += strlen(word) + 1)
        hwt_strings_add(&scratch, &command, word);
    s->sink.arena->failed |= scratch.failed;
    spaces_add(&s->sink.symbols.spaces, pid, 0);
    builder_set_command(&s->sink.builder, pid, &command);
    hwt_arena_free(&scratch);
}

/* Writes the instructions that counted anything into s->words, and returns how many. */
static size_t count_events(simulated_sampler *s, const uint64_t *site, const uint64_t *end,
                           size_t cost_count)
{
    size_t event_count = s->sink.counts.event_count, count = 0;
    for (; site < end; site += 1 + cost_count) {
        uint64_t *words = s->words + count * (1 + event_count), any = 0;
        hwt_costs costs = {0};
        memcpy(costs.of, site + 1, cost_count * sizeof *site);
        words[0] = *site;
        for (size_t i = 0; i < event_count; i++) {
            any |= words[1 + i] = hwt_costs_sum(&costs, s->events[i].costs);
            s->events[i].of_record += (double)words[1 + i];
        }
        count += any != 0;
    }
    return count;
}

static void add_code(simulated_sampler *s, const space *process, const hwt_record_header *header)
{
    const hwt_code_record *code = (const void *)(header + 1);
    const uint64_t *callers = (const void *)(code + 1);
    const uint64_t *end = (const uint64_t *)(const void *)header + header->size / sizeof *end;
    size_t event_count = s->sink.counts.event_count;
    size_t count = count_events(s, callers + code->caller_count, end, code->cost_count);
    if (count == 0)
        return;
    uint64_t addresses[1 + HWT_MAX_RECORD_CALLERS];
    addresses[0] = *s->words;
    memcpy(addresses + 1, callers, code->caller_count * sizeof *addresses);
    thread_info thread = {process->pid, code->thread,
                          process->pid == s->section_pid ? s->section : code->thread_name};
    sink_add_counts(&s->sink,
                    &(raw_sample){thread, process, addresses, .depth = 1U + code->caller_count},
                    s->words, count);
    for (counted_event *e = s->events; e < s->events + event_count; e++) {
        e->sum += e->of_record;
        e->squares += e->of_record * e->of_record;
        e->of_record = 0;
    }
}

const char *section_thread_name(hwt_arena *arena, const char *section)
{
    static const char prefix[] = "benchmark: ";
    size_t size = sizeof prefix + strlen(section);
    char *name = hwt_arena_array(arena, size, 1);
    if (name)
        hwt_format(name, size, "%s%s", prefix, section);
    return name;
}

static void take_record(record_listener *listener, const hwt_record_header *header)
{
    simulated_sampler *s = (simulated_sampler *)listener;
    const void *body = header + 1;
    const hwt_mapping_record *m = body;
    space *process = spaces_find(&s->sink.symbols.spaces, header->pid);
    if (s->sink.arena->failed)
        return;
    if (header->type == HWT_RECORD_PROGRAM || header->type == HWT_RECORD_CHILD) {
        add_process(s, header->pid, body);
    } else if (header->type == HWT_RECORD_SECTION) {
        s->section = section_thread_name(s->sink.arena, body);
        s->section_pid = *(const char *)body ? header->pid : 0;
    } else if (process && header->type == HWT_RECORD_MAPPING) {
        images_note_mapping(
            &s->sink.symbols, process,
            &(code_mapping){
                m->start, m->size, m->offset, m->device, m->inode, (const char *)(m + 1), {0}});
    } else if (process && header->type == HWT_RECORD_CODE) {
        add_code(s, process, header);
    } else if (process && header->type == HWT_RECORD_EXIT) {
        spaces_remove(process);
    }
}

bool simulated_sampler_open(simulated_sampler *s, const hwt_event_list *events, hwt_arena *arena)
{
    *s = (simulated_sampler){.listener = {take_record},
                             .events = hwt_arena_array(arena, events->count, sizeof *s->events),
                             .words =
                                 hwt_arena_array(arena, 1 + events->count, HWT_MAX_RECORD_SIZE)};
    if (!sink_open(&s->sink, arena, events->count, false))
        return false;
    s->sink.builder.drops_offsets = true;
    for (size_t i = 0; i < events->count; i++) {
        s->events[i].costs = hwt_costs_of(&events->items[i]);
        sink_event(&s->sink, i)->unwind = "dwarf";
    }
    return true;
}

hwt_profile *simulated_sampler_finish(simulated_sampler *s, hwt_strings *warnings)
{
    for (size_t i = 0; i < s->sink.builder.profile.event_count; i++) {
        const counted_event *e = &s->events[i];
        /* Kish's effective sample size. */
        double samples = e->squares > 0 ? e->sum * e->sum / e->squares : 1;
        *sink_event(&s->sink, i) =
            (profile_event){.period = 1, .stack_samples = (uint64_t)(samples + 0.5)};
    }
    hwt_profile *p = sink_finish(&s->sink, name_module, warnings);
    if (p && s->tree)
        make_paths_relative(p, s->tree);
    return p && add_source_hashes(p, s->tree) ? p : NULL;
}

void simulated_sampler_close(simulated_sampler *s)
{
    images_close(&s->sink.symbols);
    sink_free(&s->sink);
}
