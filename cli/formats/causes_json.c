#include "formats/causes_json.h"

#include "profile/causes.h"

#include <math.h>

static void write_line(hwt_json *json, const char *key, const cause_line *line)
{
    hwt_json_open(json, key, '{');
    hwt_json_optional(json, "function", line->function);
    hwt_json_string(json, "file", line->file);
    hwt_json_u64(json, "line", line->line);
    hwt_json_double(json, "old", line->old);
    hwt_json_double(json, "new", line->new);
    if (line->is_gone)
        hwt_json_bool(json, "gone", true);
    hwt_json_optional(json, "source", line->source);
    hwt_json_close(json, '}');
}

static void write_cause(hwt_json *json, const cause *c)
{
    hwt_json_open(json, NULL, '{');
    hwt_json_string(json, "function", c->function);
    hwt_json_string(json, "module", c->module);
    hwt_json_optional(json, "file", c->file);
    hwt_json_double(json, "old", c->old);
    hwt_json_double(json, "new", c->new);
    if (c->has_calls)
        hwt_json_bool(json, "with_calls", true);
    hwt_json_open(json, "lines", '[');
    for (size_t i = 0; i < c->line_count; i++)
        write_line(json, NULL, &c->lines[i]);
    hwt_json_close(json, ']');
    if (c->caller.function)
        write_line(json, "caller", &c->caller);
    hwt_json_close(json, '}');
}

void write_causes(hwt_json *json, const hwt_comparison *c)
{
    if (!c->explanation)
        return;
    hwt_json_open(json, "causes", '[');
    for (size_t i = 0; i < c->explanation->count; i++)
        write_cause(json, &c->explanation->causes[i]);
    hwt_json_close(json, ']');
}

static double read_amount(json_reader *r, const json_t *object, const char *key)
{
    double amount = read_number(r, object, key);
    if (!(amount >= 0 && amount < 0x1p64))
        reader_complain(r, key, "of a cause is missing, negative or too large");
    return amount;
}

static cause_line read_line(json_reader *r, const json_t *object)
{
    return (cause_line){.file = read_required_text(r, object, "file"),
                        .source = read_text(r, object, "source"),
                        .old = read_amount(r, object, "old"),
                        .new = read_amount(r, object, "new"),
                        .line = read_small_count(r, object, "line", UINT32_MAX),
                        .is_gone = read_flag(r, object, "gone")};
}

static cause read_cause(json_reader *r, const json_t *object)
{
    const json_t *lines = read_objects(r, object, "lines"),
                 *caller = read_object(r, object, "caller");
    cause c = {.function = read_required_text(r, object, "function"),
               .module = read_required_text(r, object, "module"),
               .file = read_text(r, object, "file"),
               .old = read_amount(r, object, "old"),
               .new = read_amount(r, object, "new"),
               .has_calls = read_flag(r, object, "with_calls"),
               .lines = hwt_arena_array(r->arena, json_array_size(lines), sizeof *c.lines)};
    for (; c.line_count < json_array_size(lines) && reader_is_sound(r); c.line_count++)
        c.lines[c.line_count] = read_line(r, json_array_get(lines, c.line_count));
    if (caller) {
        c.caller = read_line(r, caller);
        c.caller.function = read_required_text(r, caller, "function");
    }
    return c;
}

const explanation *read_causes(json_reader *r, const json_t *comparison)
{
    const json_t *causes = read_objects(r, comparison, "causes");
    size_t count = json_array_size(causes);
    explanation *e = count ? hwt_arena_array(r->arena, 1, sizeof *e) : NULL;
    if (!e)
        return NULL;
    e->causes = hwt_arena_array(r->arena, count, sizeof *e->causes);
    for (; e->count < count && reader_is_sound(r); e->count++)
        e->causes[e->count] = read_cause(r, json_array_get(causes, e->count));
    return e;
}
