/*
 * The Firefox Profiler's processed format. Version 60 is the first in which threads share their
 * tables, and the profiler upgrades it as it loads. A table is an object with an array for each
 * column.
 */
#include "base/json.h"
#include "base/text.h"
#include "formats/exports.h"
#include "profile/edit.h"
#include "profile/names.h"
#include "profile/tracks.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { PROCESSED_VERSION = 60, GECKO_VERSION = 32 };
enum { OTHER, USER, KERNEL, WAITING };

/* The format has categories only on frames, so the innermost frame of a wait is one of its own. */
typedef struct firefox_frame {
    uint32_t frame, category;
    uint32_t inline_depth;
    uint32_t symbol; /* the function that it is, or is inlined into */
} firefox_frame;

typedef struct firefox_stack {
    uint32_t frame;
    uint32_t caller; /* one more than the index of the stack that it extends; or 0 */
} firefox_stack;

typedef struct exporter {
    hwt_json json;
    hwt_arena *arena;
    hwt_measurements events;
    const hwt_profile *p;
    profile_tracks tracks;
    interner strings, files, frames, stacks;
    const char **file_of_function;
    uint32_t *stack_numbers; /* by stack, on and then off the CPU: one more than its index; or 0 */
    hwt_map tracks_of_id, main_track_of_pid;
} exporter;

/* Writes a column of `count` numbers, with `i` as the row. NAN is null. */
#define COLUMN(e, key, count, value)                            \
    do {                                                        \
        hwt_json_open(&(e)->json, key, '[');                    \
        for (size_t i = 0; i < (count); i++)                    \
            hwt_json_double(&(e)->json, NULL, (double)(value)); \
        hwt_json_close(&(e)->json, ']');                        \
    } while (0)

static void write_constant(exporter *e, const char *key, size_t count, const char *literal)
{
    hwt_json_open(&e->json, key, '[');
    for (size_t i = 0; i < count; i++)
        hwt_json_literal(&e->json, NULL, literal);
    hwt_json_close(&e->json, ']');
}

static void open_table(exporter *e, const char *key, size_t count)
{
    hwt_json_open_one_line(&e->json, key, '{');
    hwt_json_u64(&e->json, "length", count);
}

static double in_ms(uint64_t ns)
{
    return (double)ns / 1e6;
}

static size_t string_of(exporter *e, const char *text)
{
    return intern(&e->strings, e->arena, text, strlen(text));
}

static uint32_t stack_of(exporter *e, const profile_sample *sample)
{
    const profile_stack *stack = &e->p->stacks[sample->stack];
    uint32_t *number = &e->stack_numbers[2 * (size_t)sample->stack + sample->is_off_cpu];
    firefox_frame frame = {0};
    for (size_t i = *number ? 0 : stack->depth; i-- > 0;) {
        const profile_frame *f = &e->p->frames[frame.frame = stack->frames[i]];
        bool is_inlined = f->is_inlined && i + 1 < stack->depth;
        bool is_kernel = strcmp(module_of(e->p, &e->p->functions[f->function]), KERNEL_MODULE) == 0;
        frame.category = i == 0 && sample->is_off_cpu ? WAITING : is_kernel ? KERNEL : USER;
        frame.inline_depth = is_inlined ? frame.inline_depth + 1 : 0;
        frame.symbol = is_inlined ? frame.symbol : f->function;
        const uint32_t index = (uint32_t)intern(&e->frames, e->arena, &frame, sizeof frame);
        *number = 1 + (uint32_t)intern(&e->stacks, e->arena, &(firefox_stack){index, *number},
                                       sizeof(firefox_stack));
    }
    return *number - 1;
}

static void write_category(hwt_json *json, const char *name, const char *colour)
{
    hwt_json_open_one_line(json, NULL, '{');
    hwt_json_string(json, "name", name);
    hwt_json_string(json, "color", colour);
    hwt_json_literal(json, "subcategories", "[\"Other\"]");
    hwt_json_close(json, '}');
}

static void write_fact(hwt_json *json, const char *label, const char *text)
{
    hwt_json_open_one_line(json, NULL, '{');
    hwt_json_string(json, "label", label);
    hwt_json_string(json, "format", "string");
    hwt_json_string(json, "value", text);
    hwt_json_close(json, '}');
}

/* For the profiler's panel of information. */
static void write_facts(exporter *e)
{
    hwt_json *json = &e->json;
    hwt_json_open(json, "extra", '[');
    for (size_t i = 0; i < e->events.count; i++) {
        const hwt_measurement *m = &e->events.items[i];
        hwt_json_open(json, NULL, '{');
        hwt_json_string(json, "label", m->events->name);
        hwt_json_open(json, "entries", '[');
        write_fact(json, "Status", hwtally_status_name(m->events->status));
        if (m->events->reason)
            write_fact(json, "Reason", m->events->reason);
        for (size_t w = 0; w < m->warnings.count; w++)
            write_fact(json, "Warning", m->warnings.items[w]);
        hwt_json_close(json, ']');
        hwt_json_close(json, '}');
    }
    hwt_json_close(json, ']');
}

static void write_meta(exporter *e, const hwt_machine *machine)
{
    static const char *const flags[] = {"symbolicated", "symbolicationNotSupported",
                                        "usesOnlyOneStackType", "sourceCodeIsNotOnSearchfox",
                                        "keepProfileThreadOrder"};
    hwt_json *json = &e->json;
    const profile_event *first = e->p->events;
    bool has_period_in_ns = first->period && e->events.items->events->unit == HWT_UNIT_NS;
    hwt_json_open(json, "meta", '{');
    hwt_json_u64(json, "version", GECKO_VERSION);
    hwt_json_u64(json, "preprocessedProfileVersion", PROCESSED_VERSION);
    hwt_json_string(json, "product", e->events.items->name);
    hwt_json_string(json, "importedFrom", "hwtally");
    hwt_json_optional(json, "oscpu", machine->os);
    hwt_json_optional(json, "CPUName", machine->cpu);
    hwt_json_double(json, "interval",
                    first->frequency   ? 1000 / (double)first->frequency
                    : has_period_in_ns ? in_ms(first->period)
                                       : 1);
    hwt_json_u64(json, "startTime", 0);
    hwt_json_u64(json, "processType", 0);
    hwt_json_u64(json, "stackwalk", 1);
    for (size_t i = 0; i < HWT_LENGTH(flags); i++)
        hwt_json_bool(json, flags[i], true);
    hwt_json_literal(json, "sampleUnits",
                     "{\"time\": \"ms\", \"eventDelay\": \"ms\", \"threadCPUDelta\": \"ns\"}");
    hwt_json_literal(json, "markerSchema",
                     "[{\"name\": \"Wait\", \"fields\": [], \"display\": "
                     "[\"marker-chart\", \"marker-table\", \"timeline-overview\"]}]");
    hwt_json_open(json, "categories", '[');
    write_category(json, "Other", "grey");
    write_category(json, "User", "yellow");
    write_category(json, "Kernel", "orange");
    write_category(json, "Waiting", "lightblue");
    hwt_json_close(json, ']');
    write_facts(e);
    hwt_json_close(json, '}');
}

static void write_libraries(exporter *e)
{
    hwt_json *json = &e->json;
    hwt_json_open(json, "libs", '[');
    for (size_t i = 0; i < e->p->module_count; i++) {
        const char *path = e->p->modules[i].path;
        hwt_json_open_one_line(json, NULL, '{');
        hwt_json_string(json, "name", base_name(path));
        hwt_json_string(json, "debugName", base_name(path));
        hwt_json_string(json, "path", path);
        hwt_json_string(json, "debugPath", path);
        hwt_json_string(json, "arch", "");
        hwt_json_string(json, "breakpadId", "");
        hwt_json_string(json, "codeId", NULL);
        hwt_json_close(json, '}');
    }
    hwt_json_close(json, ']');
}

/* In a time's track, the value that was spent on the CPU draws the graph of activity. */
static void write_samples(exporter *e, const profile_track *track)
{
    const profile_sample *s = track->samples;
    bool is_time = e->events.items[track->event].events->unit == HWT_UNIT_NS;
    open_table(e, "samples", track->count);
    hwt_json_string(&e->json, "weightType", is_time ? "tracing-ms" : "samples");
    COLUMN(e, "stack", track->count, stack_of(e, &s[i]));
    COLUMN(e, "time", track->count, in_ms(s[i].time_ns));
    COLUMN(e, "weight", track->count, is_time ? in_ms(s[i].value) : (double)s[i].value);
    if (is_time && track->has_times)
        COLUMN(e, "threadCPUDelta", track->count, s[i].is_off_cpu ? 0 : s[i].value);
    hwt_json_close(&e->json, '}');
}

/* A marker for each wait, with its stack. The track has long waits in pieces. */
static void write_waits(exporter *e, const profile_track *track)
{
    struct wait {
        uint64_t start, end;
        uint32_t stack;
    } *waits = NULL;
    size_t count = 0;
    for (size_t i = 0; track->has_times && i < track->count; i++) {
        const profile_sample *s = &track->samples[i];
        if (!s->is_off_cpu)
            continue;
        if (count && waits[count - 1].end == s->time_ns && waits[count - 1].stack == s->stack) {
            waits[count - 1].end += s->value;
            continue;
        }
        if (!(waits = hwt_arena_grow(e->arena, waits, count, sizeof *waits)))
            return;
        waits[count++] = (struct wait){s->time_ns, s->time_ns + s->value, s->stack};
    }
    open_table(e, "markers", count);
    COLUMN(e, "name", count, string_of(e, "Waiting"));
    COLUMN(e, "startTime", count, in_ms(waits[i].start));
    COLUMN(e, "endTime", count, in_ms(waits[i].end));
    COLUMN(e, "category", count, WAITING);
    write_constant(e, "phase", count, "1");
    hwt_json_open(&e->json, "data", '[');
    for (size_t i = 0; i < count; i++) {
        hwt_json_open(&e->json, NULL, '{');
        hwt_json_string(&e->json, "type", "Wait");
        hwt_json_open(&e->json, "cause", '{');
        hwt_json_u64(&e->json, "stack",
                     stack_of(e, &(profile_sample){.stack = waits[i].stack, .is_off_cpu = true}));
        hwt_json_close(&e->json, '}');
        hwt_json_close(&e->json, '}');
    }
    hwt_json_close(&e->json, ']');
    hwt_json_close(&e->json, '}');
}

/* A process has one main track. After exec its thread has another name, and the later one wins. */
static void choose_main_tracks(exporter *e)
{
    for (size_t i = 0; i < e->tracks.count; i++) {
        const profile_track *track = &e->tracks.items[i];
        const profile_thread *thread = &e->p->threads[track->thread];
        size_t known = hwt_map_get(&e->main_track_of_pid, thread->id);
        const profile_track *other = known == HWT_ABSENT ? NULL : &e->tracks.items[known];
        bool is_later = !other || (other->event == track->event &&
                                   other->samples->time_ns <= track->samples->time_ns);
        if (thread->id == e->p->processes[thread->process].pid && is_later)
            e->arena->failed |= !hwt_map_put(&e->main_track_of_pid, thread->id, i);
    }
}

/* No two tracks may have one id, so a thread's later tracks are 7.1, 7.2 and so on. */
static void write_ids(exporter *e, uint64_t pid, uint64_t id)
{
    char text[48];
    hwt_format(text, sizeof text, "%" PRIu64, pid);
    hwt_json_string(&e->json, "pid", text);
    size_t earlier = hwt_map_get(&e->tracks_of_id, id);
    earlier = earlier == HWT_ABSENT ? 0 : earlier;
    e->arena->failed |= !hwt_map_put(&e->tracks_of_id, id, earlier + 1);
    hwt_format(text, sizeof text, "%" PRIu64, id);
    if (earlier)
        hwt_append(text, sizeof text, ".%zu", earlier);
    hwt_json_string(&e->json, "tid", text);
}

typedef struct track_owner {
    const char *name, *process_name;
    uint64_t pid, id;
    bool is_main;
} track_owner;

static void write_thread(exporter *e, const profile_track *track, track_owner owner)
{
    hwt_json *json = &e->json;
    hwt_json_open(json, NULL, '{');
    hwt_json_string(json, "name", owner.name);
    hwt_json_string(json, "processName", owner.process_name);
    hwt_json_string(json, "processType", "default");
    write_ids(e, owner.pid, owner.id);
    hwt_json_bool(json, "isMainThread", owner.is_main);
    hwt_json_u64(json, "processStartupTime", 0);
    hwt_json_string(json, "processShutdownTime", NULL);
    hwt_json_double(json, "registerTime", in_ms(track->samples->time_ns));
    hwt_json_string(json, "unregisterTime", NULL);
    write_constant(e, "pausedRanges", 0, "");
    write_samples(e, track);
    write_waits(e, track);
    hwt_json_close(json, '}');
}

static void write_track(exporter *e, size_t index)
{
    const profile_track *track = &e->tracks.items[index];
    const profile_thread *thread = &e->p->threads[track->thread];
    const profile_process *process = &e->p->processes[thread->process];
    const hwt_tally *event = e->events.items[track->event].events;
    char name[1024], command[1024] = "";
    hwt_copy(name, sizeof name, thread->name);
    if (e->events.count > 1 || event->unit != HWT_UNIT_NS)
        hwt_append(name, sizeof name, ": %s", event->name);
    if (!track->has_times)
        hwt_append(name, sizeof name, " (no time order)");
    for (size_t i = 0; i < process->command.count; i++)
        hwt_append(command, sizeof command, "%s%s", i ? " " : "",
                   i ? process->command.items[i] : base_name(process->command.items[i]));
    write_thread(e, track,
                 (track_owner){name, *command ? command : thread->name, process->pid, thread->id,
                               hwt_map_get(&e->main_track_of_pid, process->pid) == index});
}

/* The profiler refuses a file with no thread. */
static void write_empty_track(exporter *e)
{
    write_thread(e, &(profile_track){.samples = &(profile_sample){0}},
                 (track_owner){"(no samples)", e->events.items->name, .is_main = true});
}

/* A function has one file there, and its lines in other files are left out. */
static void choose_files(exporter *e)
{
    for (size_t i = 0; i < e->p->frame_count; i++) {
        const profile_frame *frame = &e->p->frames[i];
        const char **file = &e->file_of_function[frame->function];
        if (frame->file && (!*file || frame->file == e->p->functions[frame->function].file))
            *file = frame->file;
    }
}

static double source_of(exporter *e, const char *file)
{
    return file ? (double)intern(&e->files, e->arena, file, strlen(file)) : NAN;
}

/* Each function is a symbol too, which is how a frame says what it was inlined into. */
static void write_functions(exporter *e)
{
    const profile_function *f = e->p->functions;
    size_t count = e->p->function_count;
    open_table(e, "funcTable", count);
    COLUMN(e, "name", count, string_of(e, f[i].label));
    COLUMN(e, "resource", count, f[i].module);
    COLUMN(e, "source", count, source_of(e, e->file_of_function[i]));
    write_constant(e, "isJS", count, "false");
    write_constant(e, "relevantForJS", count, "false");
    write_constant(e, "lineNumber", count, "null");
    write_constant(e, "columnNumber", count, "null");
    hwt_json_close(&e->json, '}');
    open_table(e, "nativeSymbols", count);
    COLUMN(e, "name", count, string_of(e, f[i].label));
    COLUMN(e, "libIndex", count, f[i].module);
    write_constant(e, "address", count, "0");
    write_constant(e, "functionSize", count, "null");
    hwt_json_close(&e->json, '}');
}

static void write_files(exporter *e)
{
    size_t count = e->p->module_count;
    open_table(e, "resourceTable", count);
    COLUMN(e, "name", count, string_of(e, base_name(e->p->modules[i].path)));
    COLUMN(e, "lib", count, i);
    write_constant(e, "type", count, "1");
    write_constant(e, "host", count, "null");
    hwt_json_close(&e->json, '}');
    open_table(e, "sources", e->files.count);
    COLUMN(e, "filename", e->files.count, string_of(e, e->files.items[i].key));
    write_constant(e, "uuid", e->files.count, "null");
    hwt_json_close(&e->json, '}');
}

static const firefox_frame *frame_at(const exporter *e, size_t index)
{
    return e->frames.items[index].key;
}

static double line_of(const exporter *e, const profile_frame *frame)
{
    bool is_known = frame->line && frame->file == e->file_of_function[frame->function];
    return is_known ? (double)frame->line : NAN;
}

static void write_frames(exporter *e)
{
    size_t count = e->frames.count;
    open_table(e, "frameTable", count);
    COLUMN(e, "func", count, e->p->frames[frame_at(e, i)->frame].function);
    COLUMN(e, "line", count, line_of(e, &e->p->frames[frame_at(e, i)->frame]));
    COLUMN(e, "category", count, frame_at(e, i)->category);
    COLUMN(e, "inlineDepth", count, frame_at(e, i)->inline_depth);
    COLUMN(e, "nativeSymbol", count, frame_at(e, i)->symbol);
    write_constant(e, "subcategory", count, "0");
    write_constant(e, "address", count, "-1");
    write_constant(e, "innerWindowID", count, "0");
    write_constant(e, "column", count, "null");
    hwt_json_close(&e->json, '}');
}

static const firefox_stack *stack_at(const exporter *e, size_t index)
{
    return e->stacks.items[index].key;
}

static void write_stacks(exporter *e)
{
    size_t count = e->stacks.count;
    open_table(e, "stackTable", count);
    COLUMN(e, "frame", count, stack_at(e, i)->frame);
    COLUMN(e, "prefix", count, stack_at(e, i)->caller ? stack_at(e, i)->caller - 1.0 : NAN);
    hwt_json_close(&e->json, '}');
}

/* Each part adds to the tables that come after it. */
static void write_all(exporter *e, const hwt_machine *machine)
{
    hwt_json *json = &e->json;
    choose_files(e);
    choose_main_tracks(e);
    hwt_json_open(json, NULL, '{');
    write_meta(e, machine);
    write_libraries(e);
    hwt_json_open(json, "threads", '[');
    for (size_t i = 0; i < e->tracks.count; i++)
        write_track(e, i);
    if (e->tracks.count == 0)
        write_empty_track(e);
    hwt_json_close(json, ']');
    hwt_json_open(json, "shared", '{');
    write_stacks(e);
    write_frames(e);
    write_functions(e);
    write_files(e);
    hwt_json_open(json, "stringArray", '[');
    for (size_t i = 0; i < e->strings.count; i++)
        hwt_json_string(json, NULL, e->strings.items[i].key);
    hwt_json_close(json, ']');
    hwt_json_close(json, '}');
    hwt_json_close(json, '}');
}

void write_firefox(const export_job *job)
{
    exporter e = {{.out = job->out}, job->scratch, .events = only_profile(job->results)};
    if (!(e.p = profile_without_offsets(e.events, e.arena)))
        return;
    e.tracks = make_tracks(e.p, e.arena);
    e.file_of_function = hwt_arena_array(e.arena, e.p->function_count, sizeof(const char *));
    e.stack_numbers = hwt_arena_array(e.arena, 2 * e.p->stack_count, sizeof *e.stack_numbers);
    if (!e.arena->failed)
        write_all(&e, &job->results->machine);
    interner *tables[] = {&e.strings, &e.files, &e.frames, &e.stacks};
    for (size_t i = 0; i < HWT_LENGTH(tables); i++)
        interner_free(tables[i]);
    hwt_map_free(&e.tracks_of_id);
    hwt_map_free(&e.main_track_of_pid);
}
