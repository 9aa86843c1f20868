#include "views/hot_source.h"

#include "profile/intern.h"
#include "profile/table.h"

#include <string.h>

/* A function is hot if it is among the first by self, or has this part of the total. */
enum { HOTTEST_BY_SELF = 100, SMALLEST_PART = 200 };
enum { LINES_BEFORE = 6, LINES_AFTER = 4, MOST_BYTES = 1 << 20, MOST_FILES = 400 };

typedef struct gatherer {
    hot_files files;
    interner paths;
    size_t bytes;
    hwt_arena *arena;
} gatherer;

/* NULL if there are too many, or memory ran out. */
static hot_file *file_at(gatherer *g, const char *path)
{
    size_t index = intern_find(&g->paths, path, strlen(path));
    if (index != HWT_ABSENT)
        return &g->files.items[index];
    if (g->files.count == MOST_FILES ||
        intern(&g->paths, g->arena, path, strlen(path)) == HWT_ABSENT)
        return NULL;
    source_text text = read_source_text(path, g->arena);
    hot_file *file = &g->files.items[g->files.count++];
    *file = (hot_file){path, text.count ? NULL : "could not be read", text,
                       hwt_arena_array(g->arena, text.count, sizeof(bool))};
    return g->arena->failed ? NULL : file;
}

static void keep_around(gatherer *g, const profile_frame *frame)
{
    hot_file *file = frame->file && frame->line ? file_at(g, frame->file) : NULL;
    size_t line = frame->line;
    for (size_t i = line > LINES_BEFORE ? line - LINES_BEFORE - 1 : 0;
         file && i < line + LINES_AFTER && i < file->text.count; i++) {
        g->bytes += file->is_kept[i] ? 0 : 1 + strnlen(file->text.lines[i], LONGEST_KEPT_LINE);
        file->is_kept[i] = true;
    }
}

static void keep_hot_lines(gatherer *g, const hwt_profile *p, size_t event)
{
    profile_table functions = table_by_function(p, event), lines = table_by_line(p, event);
    bool *is_hot = hwt_arena_array(g->arena, p->function_count, sizeof *is_hot);
    g->arena->failed |= functions.arena.failed || lines.arena.failed;
    for (size_t i = 0; i < functions.count && !g->arena->failed; i++)
        is_hot[functions.rows[i].function - p->functions] =
            i < HOTTEST_BY_SELF || functions.rows[i].total >= functions.sum.value / SMALLEST_PART;
    for (size_t i = 0; i < lines.count && g->bytes < MOST_BYTES && !g->arena->failed; i++)
        if (is_hot[lines.rows[i].frame->function])
            keep_around(g, lines.rows[i].frame);
    table_free(&functions);
    table_free(&lines);
}

/* A line with no hash can only be judged by the times of its file and its module. */
static bool has_changed(const hot_file *file, const profile_frame *frame, const char *module)
{
    if (frame->line > file->text.count)
        return true;
    if (frame->source_hash)
        return !line_has_hash(file->text.lines[frame->line - 1], frame->source_hash);
    double built = time_of_change(module);
    return built > 0 && time_of_change(file->path) > built;
}

static void find_changed_files(gatherer *g, const hwt_profile *p)
{
    for (uint32_t i = 0; i < p->frame_count && !g->arena->failed; i++) {
        const profile_frame *frame = &p->frames[i];
        size_t index = frame->file && frame->line
                           ? intern_find(&g->paths, frame->file, strlen(frame->file))
                           : HWT_ABSENT;
        hot_file *file = index == HWT_ABSENT ? NULL : &g->files.items[index];
        if (file && !file->problem && has_changed(file, frame, module_of(p, function_of(p, i))))
            file->problem = "has changed since the build";
    }
}

hot_files read_hot_source(const hwt_results *results, hwt_arena *arena)
{
    const hwt_measurements *all = &results->measurements;
    gatherer g = {{hwt_arena_array(arena, MOST_FILES, sizeof(hot_file)), 0}, .arena = arena};
    for (size_t i = 0; i < all->count && !arena->failed; i++)
        if (all->items[i].profile)
            keep_hot_lines(&g, all->items[i].profile, all->items[i].profile_event);
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i].profile)
            find_changed_files(&g, all->items[i].profile);
    interner_free(&g.paths);
    return arena->failed ? (hot_files){0} : g.files;
}
