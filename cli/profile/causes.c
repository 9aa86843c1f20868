#include "profile/causes.h"

#include "profile/edit.h"
#include "profile/names.h"

#include <string.h>

/* A function or a line is listed if its change is at least this fraction of the largest one's. */
enum { MOST_CAUSES = 10, MOST_LINES = 10, LEAST_CAUSE = 50, LEAST_LINE = 20 };

typedef struct search {
    hwt_measurement *sides; /* the old and the new */
    double work;            /* that both are now of */
    profile_changes changes;
    line_changes lines;
    source_reader *read_source;
    hwt_arena *arena;
} search;

/* A line of the user's own says more than one in the header that it calls. */
static bool keep_own_code(frame_info *frame)
{
    if (!frame->function) {
        frame->function = UNNAMED_CODE;
        frame->offset = NO_OFFSET;
    }
    return !frame->is_inlined ||
           !is_library_file(frame->function_file ? frame->function_file : frame->file);
}

static hwt_measurement own_code_of(explained_side side, uint64_t factor, hwt_arena *arena)
{
    profile_builder b = builder_start(arena, 1);
    b.drops_offsets = true;
    profile_copy(&b, 0, side.profile, &(copy_options){side.section, factor, keep_own_code});
    hwt_measurement copy = *side.profile;
    copy.profile = builder_finish(&b);
    copy.profile_event = 0;
    return copy;
}

static bool has_file(const hwt_profile *p, const char *path)
{
    for (size_t i = 0; i < p->frame_count; i++)
        if (hwt_same_text(p->frames[i].file, path))
            return true;
    return false;
}

/* A file that both builds were made from no longer holds a line that is gone. */
static cause_line describe_line(const search *s, const line_change *line)
{
    const profile_frame *frame = frame_of_line(line);
    bool has_source = line->new_frame || !has_file(s->sides[1].profile, frame->file);
    return (cause_line){.file = hwt_arena_copy(s->arena, base_name(frame->file)),
                        .source =
                            has_source ? s->read_source(frame->file, frame->line, s->arena) : NULL,
                        .old = (double)line->change.old / s->work,
                        .new = (double)line->change.new / s->work,
                        .line = frame->line,
                        .is_gone = !line->new_frame};
}

static void add_lines(const search *s, size_t row, cause *c)
{
    uint64_t largest = 0;
    c->lines = hwt_arena_array(s->arena, MOST_LINES, sizeof *c->lines);
    for (size_t i = 0; c->lines && i < s->lines.count && c->line_count < MOST_LINES; i++) {
        const line_change *line = &s->lines.items[i];
        uint64_t size = size_of_change(&line->change);
        if (size == 0 || size < largest / LEAST_LINE)
            break;
        if (line->row != row || !frame_of_line(line)->line || !frame_of_line(line)->file)
            continue;
        largest = largest ? largest : size;
        c->lines[c->line_count++] = describe_line(s, line);
    }
}

/* Most of a function's lines change alike when it is called more often, or less. */
static bool has_changed_throughout(const search *s, size_t row)
{
    const profile_change *self = &s->changes.rows[row].self;
    size_t count = 0, changed = 0;
    for (const line_change *line = s->lines.items; line < s->lines.items + s->lines.count; line++) {
        count += line->row == row;
        changed += line->row == row && line->change.verdict == self->verdict;
    }
    return 4 * changed >= 3 * count;
}

/* Callers are sampled, so one is named only if it outweighs all the others together. */
static void add_caller(search *s, size_t row, cause *c)
{
    const profile_change *self = &s->changes.rows[row].self;
    line_changes calls = compare_lines(&s->changes, &s->sides[0], &s->sides[1], row);
    uint64_t others = 0, size = calls.count ? size_of_change(&calls.items->change) : 0;
    for (size_t i = 1; i < calls.count; i++)
        others += size_of_change(&calls.items[i].change);
    if (size <= others || size < size_of_change(self) / 2 ||
        (calls.items->change.new > calls.items->change.old) != (self->new > self->old))
        return;
    c->caller = describe_line(s, calls.items);
    c->caller.function = hwt_arena_copy(s->arena, s->changes.rows[calls.items->row].label);
}

static cause describe_cause(search *s, size_t index)
{
    const change_row *row = &s->changes.rows[index];
    cause c = {.function = hwt_arena_copy(s->arena, row->label),
               .module = hwt_arena_copy(s->arena, base_name(row->module)),
               .file = row->file ? hwt_arena_copy(s->arena, base_name(row->file)) : NULL,
               .old = (double)row->self.old / s->work,
               .new = (double)row->self.new / s->work};
    bool is_library = is_library_module(row->module) || is_library_file(row->file);
    if (!is_library)
        add_lines(s, index, &c);
    if (is_library || has_changed_throughout(s, index))
        add_caller(s, index, &c);
    return c;
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

explanation *find_causes(explained_side old, explained_side new, source_reader *read_source,
                         bool keeps_profiles, hwt_arena *arena)
{
    hwt_arena scratch = {0}, *copies = keeps_profiles ? arena : &scratch;
    uint64_t divisor = common_divisor(old.work, new.work);
    uint64_t old_factor = new.work / divisor, new_factor = old.work / divisor;
    search s = {.sides = hwt_arena_array(copies, 2, sizeof *s.sides),
                .work = (double)old.work * (double)old_factor,
                .read_source = read_source,
                .arena = arena};
    explanation *found = hwt_arena_array(arena, 1, sizeof *found);
    if (found && s.sides) {
        s.sides[0] = own_code_of(old, old_factor, copies);
        s.sides[1] = own_code_of(new, new_factor, copies);
        *found = (explanation){hwt_arena_array(arena, MOST_CAUSES, sizeof(cause)), 0,
                               keeps_profiles ? s.sides : NULL};
    }
    if (found && s.sides && !scratch.failed && !arena->failed) {
        s.changes = compare_profiles(&s.sides[0], &s.sides[1]);
        s.lines = compare_lines(&s.changes, &s.sides[0], &s.sides[1], HWT_ABSENT);
    }
    for (size_t i = 0; i < s.changes.self_count && i < MOST_CAUSES; i++) {
        uint64_t size = size_of_change(&s.changes.rows[i].self);
        if (size > 0 && size >= size_of_change(&s.changes.rows->self) / LEAST_CAUSE)
            found->causes[found->count++] = describe_cause(&s, i);
    }
    arena->failed |= scratch.failed || s.changes.arena.failed;
    changes_free(&s.changes);
    hwt_arena_free(&scratch);
    return found && found->count && !arena->failed ? found : NULL;
}
