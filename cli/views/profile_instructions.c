/* One function's instructions, with its counts beside each. */
#include "views/profile_parts.h"

#include "base/map.h"
#include "symbols/build_id.h"
#include "symbols/disassembly.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Of longer code, or of what a function was inlined into, only the context of counts is shown. */
enum { LONGEST_WHOLE = 150, CONTEXT = 4, MOST_SPANS = 8 };

/* The terminal's columns that a share takes, and that the line and the address do. */
enum { SHARE_WIDTH = 14, PLACE_WIDTH = 17 };

/* An offset in the module that has a count. That of a call is its last byte's. */
typedef struct counted_place {
    uint64_t offset, self, total;
    uint32_t line;     /* of the function's frame here, or 0 */
    size_t last_stack; /* one more than its index, so that recursion counts once */
    bool is_wanted;    /* the function has a frame here */
    bool is_outermost; /* and that frame is not inlined */
} counted_place;

typedef struct annotation {
    const hwt_measurement *m;
    size_t id;
    const profile_function *function;
    const char *path;
    profile_sum sum;
    size_t table_width;
    counted_place *places;
    size_t count;
    hwt_map by_offset;
    hwt_arena arena;
} annotation;

/* NULL if the frame is in another module, or memory ran out. */
static counted_place *place_at(annotation *a, uint32_t frame, uint64_t offset)
{
    const hwt_profile *p = a->m->profile;
    const profile_function *function = function_of(p, frame);
    if (function->module != a->function->module || offset == NO_OFFSET || a->arena.failed)
        return NULL;
    size_t index = hwt_map_get(&a->by_offset, offset);
    if (index == HWT_ABSENT) {
        a->places = hwt_arena_grow(&a->arena, a->places, a->count, sizeof *a->places);
        if (!a->places || !hwt_map_put(&a->by_offset, offset, a->count)) {
            a->arena.failed = true;
            return NULL;
        }
        index = a->count++;
        a->places[index] = (counted_place){.offset = offset};
    }
    counted_place *place = a->places ? &a->places[index] : NULL;
    if (!place)
        return NULL;
    place->line = function == a->function ? p->frames[frame].line : place->line;
    place->is_wanted |= function == a->function;
    place->is_outermost |= function == a->function && !p->frames[frame].is_inlined;
    return place;
}

static void add_stack(annotation *a, size_t index)
{
    const hwt_profile *p = a->m->profile;
    const profile_stack *stack = &p->stacks[index];
    uint64_t value = stack->weights[a->m->profile_event].value;
    bool is_innermost = true;
    for (size_t i = 0; value && i < stack->depth; i++) {
        const profile_frame *frame = &p->frames[stack->frames[i]];
        counted_place *place = place_at(a, stack->frames[i], frame->offset);
        if (place && place->last_stack != index + 1) {
            place->last_stack = index + 1;
            place->self += is_innermost ? value : 0;
            place->total += value;
        }
        is_innermost &= frame->is_inlined;
    }
}

static int by_offset(const void *left, const void *right)
{
    const counted_place *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

/* A simulated profile's stacks stop at lines, so nothing in it tells what one call costs. */
static void count_places(annotation *a)
{
    const hwt_profile *p = a->m->profile;
    for (size_t i = 0; i < p->instruction_count; i++) {
        const profile_instruction *one = &p->instructions[i];
        uint64_t value = one->values[a->m->profile_event];
        counted_place *place = value ? place_at(a, one->frame, one->offset) : NULL;
        if (place && place_at(a, one->outermost, one->offset)) {
            place->self += value;
            place->total += value;
        }
    }
    for (size_t i = 0; i < p->stack_count && !p->instruction_count; i++)
        add_stack(a, i);
    a->count = a->arena.failed ? 0 : a->count;
    if (a->count)
        qsort(a->places, a->count, sizeof *a->places, by_offset);
}

/* Gives each instruction the sum of the places in its bytes. */
static counted_place *count_listing(annotation *a, code_span span, listing code)
{
    counted_place *rows = hwt_arena_array(&a->arena, code.count, sizeof *rows);
    for (size_t i = 0, row = 0; rows && i < a->count; i++) {
        const counted_place *place = &a->places[i];
        if (place->offset - span.offset >= span.size)
            continue;
        while (row + 1 < code.count && code.items[row + 1].offset <= place->offset)
            row++;
        rows[row].self += place->self;
        rows[row].total += place->total;
        rows[row].line = place->line ? place->line : rows[row].line;
        rows[row].is_wanted |= place->is_wanted;
        rows[row].is_outermost |= place->is_outermost;
    }
    return rows;
}

/* self, and total if that is known. */
static size_t share_count(const annotation *a)
{
    return a->m->profile->instruction_count ? 1 : 2;
}

static size_t text_width(const annotation *a)
{
    return a->table_width - PLACE_WIDTH - SHARE_WIDTH * share_count(a);
}

static void put_instruction(const annotation *a, hwt_table *table, const counted_place *row,
                            const instruction_text *instruction)
{
    char text[24] = "";
    hwt_table_row(table);
    for (size_t i = 0; i < share_count(a); i++) {
        if (row->total)
            put_share(table,
                      i > 0       ? HWT_PLAIN
                      : row->self ? HWT_BOLD
                                  : HWT_DIM,
                      &a->sum, i > 0 ? row->total : row->self);
        else
            hwt_table_skip(table, 2);
    }
    if (row->line)
        hwt_format(text, sizeof text, "%" PRIu32, row->line);
    hwt_table_put(table, (hwt_cell){text, .kind = HWT_CELL_NUMBER, .style = HWT_DIM});
    hwt_format(text, sizeof text, "%" PRIx64, instruction->address);
    hwt_table_put(table, (hwt_cell){text, .kind = HWT_CELL_NAME, .style = HWT_DIM});
    put_short_name(table, row->total ? HWT_PLAIN : HWT_DIM, instruction->text, text_width(a));
}

static bool is_near_count(const counted_place *rows, size_t count, size_t row, bool is_own)
{
    for (size_t i = row > CONTEXT ? row - CONTEXT : 0; i < count && i <= row + CONTEXT; i++)
        if (rows[i].is_wanted || (is_own && rows[i].total))
            return true;
    return false;
}

/* False if objdump gave nothing. */
static bool view_span(hwt_view *view, annotation *a, code_span span)
{
    static const hwt_title sampled[] = {{"self", NULL},       {"", "\u00b1"}, {"total", NULL},
                                        {"", "\u00b1"},       {"line", NULL}, {"address", NULL},
                                        {"instruction", NULL}};
    static const hwt_title simulated[] = {
        {"self", NULL}, {"", "\u00b1"}, {"line", NULL}, {"address", NULL}, {"instruction", NULL}};
    bool has_totals = share_count(a) > 1;
    size_t column_count = has_totals ? HWT_LENGTH(sampled) : HWT_LENGTH(simulated);
    listing code = disassemble(a->path, span, &a->arena);
    const counted_place *rows = code.count ? count_listing(a, span, code) : NULL;
    if (!rows)
        return false;
    bool is_own = false;
    for (size_t i = 0; i < code.count; i++)
        is_own |= rows[i].is_outermost;
    hwt_section section = {
        .kind = "instructions", .id = a->id, .table.layout = has_totals ? "r-r-rrl" : "r-rrl"};
    char text[4096];
    hwt_format(text, sizeof text, "%.3000s, %s %.1000s", a->function->label,
               is_own ? "in" : "as it was inlined in", a->path);
    hwt_section_line(
        &section,
        (hwt_line){
            .role = HWT_LINE_INTRO, .style = HWT_BOLD, .label = "Instructions:", .text = text});
    hwt_table_titles(&section.table, has_totals ? sampled : simulated, column_count);
    size_t shown = 0;
    for (size_t i = 0, last = 0; i < code.count; i++) {
        if (!(is_own && code.count <= LONGEST_WHOLE) && !is_near_count(rows, code.count, i, is_own))
            continue;
        if (shown++ && i > last + 1) {
            hwt_table_row(&section.table);
            hwt_table_skip(&section.table, column_count - 1);
            put_short_name(&section.table, HWT_DIM, "...", text_width(a));
        }
        /* Around an inlined copy, the counts are another function's. */
        const counted_place *row = is_own || rows[i].is_wanted ? &rows[i] : &(counted_place){0};
        put_instruction(a, &section.table, row, &code.items[last = i]);
    }
    hwt_view_add(view, &section);
    return true;
}

/* The function may have parts, or have been inlined into many others. */
typedef struct weighed_span {
    code_span span;
    uint64_t total;
} weighed_span;

static int heaviest_first(const void *left, const void *right)
{
    const weighed_span *a = left, *b = right;
    if (a->total != b->total)
        return a->total < b->total ? 1 : -1;
    return (a->span.offset > b->span.offset) - (a->span.offset < b->span.offset);
}

static size_t find_spans(annotation *a, weighed_span *found)
{
    uint64_t *offsets = hwt_arena_array(&a->arena, a->count, sizeof *offsets);
    code_span *spans = hwt_arena_array(&a->arena, a->count, sizeof *spans);
    if (!offsets || !spans)
        return 0;
    for (size_t i = 0; i < a->count; i++)
        offsets[i] = a->places[i].offset;
    find_code_spans(a->path, offsets, a->count, spans);
    size_t count = 0;
    for (size_t i = 0; i < a->count; i++) {
        if (!a->places[i].is_wanted || !spans[i].size)
            continue;
        if (!count || found[count - 1].span.offset != spans[i].offset)
            found[count++].span = spans[i];
        found[count - 1].total += a->places[i].total;
    }
    qsort(found, count, sizeof *found, heaviest_first);
    return count;
}

/* Why the file's instructions might not be those that ran, or NULL. */
static const char *check_file(const profile_module *module)
{
    if (*module->path != '/')
        return "is not a file";
    if (!module->build_id)
        return "is not of one known build in this profile; record again";
    int fd = open_code_file(module->path);
    if (fd < 0)
        return "cannot be read here";
    bool is_same = strcmp(identify_build(fd).text, module->build_id) == 0;
    close(fd);
    return is_same ? NULL : "has been rebuilt or replaced; record again";
}

/* Returns what to say of the file if nothing could be shown, and otherwise NULL. */
static const char *view_function(hwt_view *view, annotation *a, hwt_section *notes)
{
    const hwt_profile *p = a->m->profile;
    const char *problem = check_file(&p->modules[a->function->module]);
    if (problem)
        return problem;
    if (a->m->events->status == HWTALLY_SIMULATED && !p->instruction_count)
        return "has no counts for each instruction here; the simulator keeps none by thread";
    count_places(a);
    weighed_span *spans = hwt_arena_array(&a->arena, a->count, sizeof *spans);
    size_t count = spans ? find_spans(a, spans) : 0;
    for (size_t i = 0; i < count && i < MOST_SPANS; i++)
        if (!view_span(view, a, spans[i].span))
            return "could not be read by objdump, which comes with binutils and with Xcode's "
                   "command line tools";
    if (count > MOST_SPANS)
        hwt_section_note(notes, HWT_DIM, "and", "%zu more, with less than these copies",
                         count - MOST_SPANS);
    return count ? NULL : "does not tell where the function starts";
}

void view_instructions(hwt_view *view, const hwt_measurement *m, size_t id, const char *function)
{
    profile_table t = table_by_function(m->profile, m->profile_event);
    hwt_section notes = {.kind = "instructions", .id = id, .table.arena.failed = t.arena.failed};
    for (size_t i = 0; i < t.count; i++) {
        if (!is_named(t.rows[i].function, function))
            continue;
        annotation a = {m,
                        id,
                        t.rows[i].function,
                        t.rows[i].module,
                        .sum = t.sum,
                        .table_width = hwt_table_width(&view->term)};
        const char *problem = view_function(view, &a, &notes);
        if (problem)
            hwt_section_note(&notes, HWT_YELLOW,
                             "Note:", "there are no instructions, since %.1000s %s", a.path,
                             problem);
        notes.table.arena.failed |= a.arena.failed;
        hwt_map_free(&a.by_offset);
        hwt_arena_free(&a.arena);
    }
    hwt_view_add(view, &notes);
    table_free(&t);
}
