#include "sample/source_hashes.h"

#include "profile/intern.h"
#include "profile/names.h"
#include "support/source.h"

#include <string.h>

typedef struct source_file {
    source_text text;
    double changed;
} source_file;

bool add_source_hashes(hwt_profile *p, const char *tree)
{
    char room[HWT_PATH_SIZE];
    hwt_arena arena = {0};
    interner paths = {0};
    source_file *files = hwt_arena_array(&arena, p->frame_count, sizeof *files);
    double *built = hwt_arena_array(&arena, p->module_count, sizeof *built);
    for (size_t i = 0; built && i < p->module_count; i++)
        built[i] = time_of_change(path_in_tree(room, tree, p->modules[i].path));
    for (profile_frame *f = p->frames; files && built && f && f < p->frames + p->frame_count; f++) {
        if (!f->file || !f->line || is_library_file(f->file))
            continue;
        size_t known = paths.count, index = intern(&paths, &arena, f->file, strlen(f->file));
        if (index == HWT_ABSENT)
            break;
        source_file *file = &files[index];
        if (index == known) {
            const char *path = path_in_tree(room, tree, f->file);
            *file = (source_file){read_source_text(path, &arena), time_of_change(path)};
        }
        double build_time = built[p->functions[f->function].module];
        if (build_time > 0 && file->changed > build_time)
            f->source_hash = EDITED_SOURCE;
        else if (f->line <= file->text.count)
            f->source_hash = hash_line(file->text.lines[f->line - 1]);
    }
    bool has_memory = !arena.failed;
    interner_free(&paths);
    hwt_arena_free(&arena);
    return has_memory;
}
