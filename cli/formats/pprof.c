/* pprof's format: the protocol buffer of its profile.proto, in gzip. */
#include "formats/exports.h"
#include "profile/edit.h"
#include "profile/names.h"

#include <stdlib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

enum { VARINT = 0, BYTES = 2 };

/* The numbers of the fields of Profile. Those of its parts are given where they are written. */
enum {
    SAMPLE_TYPE = 1,
    SAMPLE,
    MAPPING,
    LOCATION,
    FUNCTION,
    STRING,
    DURATION = 10,
    PERIOD_TYPE,
    PERIOD,
    COMMENT,
    DEFAULT_TYPE
};

typedef struct buffer {
    unsigned char *data;
    size_t size, capacity;
    bool failed;
} buffer;

static void put_bytes(buffer *b, const void *bytes, size_t size)
{
    if (b->size + size > b->capacity) {
        unsigned char *data = realloc(b->data, 2 * (b->size + size));
        b->failed |= !data;
        if (!data)
            return;
        b->data = data;
        b->capacity = 2 * (b->size + size);
    }
    if (size > 0)
        memcpy(b->data + b->size, bytes, size);
    b->size += size;
}

static void put_varint(buffer *b, uint64_t value)
{
    do {
        unsigned char byte = (unsigned char)((value & 0x7f) | (value > 0x7f ? 0x80 : 0));
        put_bytes(b, &byte, 1);
    } while (value >>= 7);
}

static void put_number(buffer *b, unsigned field, uint64_t value)
{
    put_varint(b, field << 3 | VARINT);
    put_varint(b, value);
}

/* Empties the part, for the next. */
static void put_part(buffer *b, unsigned field, buffer *part)
{
    put_varint(b, field << 3 | BYTES);
    put_varint(b, part->size);
    put_bytes(b, part->data, part->size);
    b->failed |= part->failed;
    part->size = 0;
}

typedef struct encoder {
    buffer whole, part, inner;
    interner strings;
    hwt_arena *arena;
} encoder;

static uint64_t string_of(encoder *e, const char *text)
{
    return intern(&e->strings, e->arena, text, strlen(text));
}

/* ValueType: type, unit. */
static void put_value_type(encoder *e, unsigned field, const char *type, hwt_unit unit)
{
    put_number(&e->part, 1, string_of(e, type));
    put_number(&e->part, 2,
               string_of(e, unit == HWT_UNIT_NS ? "nanoseconds" : hwt_unit_name(unit)));
    put_part(&e->whole, field, &e->part);
}

/* Mapping: id, filename (5), and that it has functions, files, lines and inlined frames (7 to 10),
 * so that pprof does not go looking for the file. */
static void put_module(encoder *e, const profile_module *module, uint64_t id)
{
    put_number(&e->part, 1, id);
    put_number(&e->part, 5, string_of(e, module->path));
    for (unsigned field = 7; field <= 10; field++)
        put_number(&e->part, field, 1);
    put_part(&e->whole, MAPPING, &e->part);
}

/* Function: id, name, system name, file. Location: id, mapping, and a Line (4) of function and
 * line. Each frame gets a Function, because pprof takes the line's file from there. */
static void put_frame(encoder *e, const hwt_profile *p, uint32_t index)
{
    const profile_frame *frame = &p->frames[index];
    const profile_function *function = function_of(p, index);
    const char *file = frame->file ? frame->file : function->file;
    uint64_t id = index + UINT64_C(1);
    put_number(&e->part, 1, id);
    put_number(&e->part, 2, string_of(e, function->label));
    /* pprof drops what is in parentheses from a name that equals the system name. */
    if (!function->name || strcmp(function->label, function->name) == 0)
        put_number(&e->part, 3, string_of(e, function->label));
    put_number(&e->part, 4, string_of(e, file ? file : ""));
    put_part(&e->whole, FUNCTION, &e->part);
    put_number(&e->part, 1, id);
    put_number(&e->part, 2, function->module + UINT64_C(1));
    put_number(&e->inner, 1, id);
    put_number(&e->inner, 2, frame->line);
    put_part(&e->part, 4, &e->inner);
    put_part(&e->whole, LOCATION, &e->part);
}

/* Sample: locations, values, labels. Label: key, and a text (2) or a number (3). */
static void put_stack(encoder *e, const hwt_profile *p, const profile_stack *stack)
{
    const profile_thread *thread = &p->threads[stack->thread];
    for (size_t i = 0; i < stack->depth; i++)
        put_varint(&e->inner, stack->frames[i] + UINT64_C(1));
    put_part(&e->part, 1, &e->inner);
    put_varint(&e->inner, stack->weights->samples);
    for (size_t event = 0; event < p->event_count; event++)
        put_varint(&e->inner, stack->weights[event].value);
    put_part(&e->part, 2, &e->inner);
    put_number(&e->inner, 1, string_of(e, "thread"));
    put_number(&e->inner, 2, string_of(e, thread->name));
    put_part(&e->part, 3, &e->inner);
    put_number(&e->inner, 1, string_of(e, "tid"));
    put_number(&e->inner, 3, thread->id);
    put_part(&e->part, 3, &e->inner);
    put_part(&e->whole, SAMPLE, &e->part);
}

/* A protocol buffer's strings must be UTF-8. */
static void put_strings(encoder *e)
{
    for (size_t i = 0; i < e->strings.count; i++) {
        for (const char *text = e->strings.items[i].key; *text;) {
            char shown[HWT_PRINTABLE_SIZE];
            text += hwt_printable_character(shown, text);
            put_bytes(&e->part, shown, strlen(shown));
        }
        put_part(&e->whole, STRING, &e->part);
    }
}

/* pprof takes the first mapping for the program, so the program has one even with no samples. */
static void put_modules(encoder *e, const hwt_profile *p, const hwt_measurement *m)
{
    const char *program = m->command.count ? m->command.items[0] : "";
    size_t first = p->module_count;
    for (size_t i = 0; i < p->module_count; i++) {
        const char *path = p->modules[i].path, *name = base_name(path);
        bool is_program = *path == '/' && !strstr(name, ".so") && !strstr(name, ".dylib");
        if (strcmp(name, base_name(program)) == 0 || (is_program && first == p->module_count))
            first = i;
    }
    if (first == p->module_count && *program)
        put_module(e, &(profile_module){.path = program}, p->module_count + 1);
    for (size_t i = 0; i < p->module_count; i++) {
        size_t index = (first + i) % p->module_count;
        put_module(e, &p->modules[index], index + 1);
    }
}

static void encode(encoder *e, hwt_measurements events)
{
    const hwt_measurement *m = events.items;
    const hwt_profile *p = profile_without_offsets(events, e->arena);
    if (!p)
        return;
    string_of(e, "");
    put_value_type(e, SAMPLE_TYPE, "samples", HWT_UNIT_COUNT);
    for (size_t i = 0; i < events.count; i++)
        put_value_type(e, SAMPLE_TYPE, m[i].events->name, m[i].events->unit);
    put_value_type(e, PERIOD_TYPE, m->events->name, m->events->unit);
    put_number(&e->whole, PERIOD, p->events->period);
    put_number(&e->whole, DURATION, m->elapsed_ns);
    put_number(&e->whole, DEFAULT_TYPE, string_of(e, m->events->name));
    if (m->events->status == HWTALLY_PARTIAL || m->events->status == HWTALLY_SIMULATED)
        put_number(&e->whole, COMMENT, string_of(e, m->events->reason));
    put_modules(e, p, m);
    for (uint32_t i = 0; i < p->frame_count; i++)
        put_frame(e, p, i);
    for (size_t i = 0; i < p->stack_count; i++)
        put_stack(e, p, &p->stacks[i]);
    put_strings(e);
}

static bool write_gzip(FILE *out, const buffer *b)
{
    enum { GZIP_WINDOW_BITS = 15 + 16, MEMORY_LEVEL = 8 };
    z_stream stream = {.next_in = b->data, .avail_in = (uInt)b->size};
    if (b->size > UINT32_MAX ||
        deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return false;
    int status = Z_OK;
    while (status == Z_OK) {
        unsigned char chunk[1 << 14];
        stream.next_out = chunk;
        stream.avail_out = sizeof chunk;
        status = deflate(&stream, Z_FINISH);
        fwrite(chunk, 1, sizeof chunk - stream.avail_out, out);
    }
    deflateEnd(&stream);
    return status == Z_STREAM_END;
}

void write_pprof(const export_job *job)
{
    encoder e = {.arena = job->scratch};
    encode(&e, only_profile(job->results));
    job->scratch->failed =
        job->scratch->failed || e.whole.failed || !write_gzip(job->out, &e.whole);
    free(e.whole.data);
    free(e.part.data);
    free(e.inner.data);
    interner_free(&e.strings);
}
