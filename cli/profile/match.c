#include "profile/match.h"

#include "base/text.h"
#include "profile/intern.h"
#include "profile/names.h"

#include <string.h>

static bool has_module(const hwt_profile *p, const char *name)
{
    for (size_t i = 0; i < p->module_count; i++)
        if (strcmp(base_name(p->modules[i].path), name) == 0)
            return true;
    return false;
}

static bool is_shared_library(const char *name)
{
    return *name == '[' || strstr(name, ".so.") || hwt_ends_with_fold(name, ".so") ||
           hwt_ends_with_fold(name, ".dylib");
}

/* The one program that has named functions in p and is not in the other profile. */
static size_t find_own_program(const hwt_profile *p, const hwt_profile *other)
{
    size_t found = HWT_ABSENT, previous = HWT_ABSENT;
    for (size_t i = 0; i < p->function_count; i++) {
        const profile_function *f = &p->functions[i];
        if (!f->name || f->module == previous || f->module == found)
            continue;
        previous = f->module;
        const char *name = base_name(module_of(p, f));
        if (is_shared_library(name) || has_module(other, name))
            continue;
        if (found != HWT_ABSENT)
            return HWT_ABSENT;
        found = f->module;
    }
    return found;
}

renamed_program find_renamed_program(const hwt_profile *old, const hwt_profile *new)
{
    renamed_program found = {find_own_program(old, new), find_own_program(new, old)};
    return found.old == HWT_ABSENT || found.new == HWT_ABSENT ? NO_RENAMED_PROGRAM : found;
}

typedef struct matching {
    const hwt_profile *old, *new;
    renamed_program renamed;
    size_t *new_of_old;
    bool *is_taken; /* by function of new */
} matching;

/* How many parts of the module's path and of the file's must be equal. */
typedef struct strictness {
    size_t module_parts, file_parts;
} strictness;

/* The unmatched functions that have one key. */
typedef struct candidates {
    size_t old_count, new_count, old, new;
} candidates;

static size_t key_of(interner *keys, hwt_arena *arena, const char *module,
                     const profile_function *f, strictness level)
{
    return intern_names(keys, arena, path_tail(module, level.module_parts), f->name,
                        level.file_parts ? path_tail(f->file, level.file_parts) : NULL, f->offset);
}

/*
 * A name that is unique in its module may have moved to another file. One that is not has not, and
 * within one module its file's folder must agree too, since many files are named util.c or mod.rs.
 */
static bool may_be_same(const matching *m, const profile_function *a, const profile_function *b)
{
    size_t parts = strcmp(module_of(m->old, a), module_of(m->new, b)) == 0 ? 2 : 1;
    return !a->has_namesake || !b->has_namesake ||
           strcmp(path_tail(a->file, parts), path_tail(b->file, parts)) == 0;
}

/* Matches the functions whose key is unique on both sides. False if memory ran out. */
static bool match_at(matching *m, strictness level)
{
    hwt_arena scratch = {0};
    interner keys = {0};
    candidates *groups =
        hwt_arena_array(&scratch, m->old->function_count + m->new->function_count, sizeof *groups);
    for (size_t i = 0; i < m->old->function_count && !scratch.failed; i++) {
        const profile_function *f = &m->old->functions[i];
        const char *module = f->name && f->module == m->renamed.old
                                 ? m->new->modules[m->renamed.new].path
                                 : module_of(m->old, f);
        size_t key =
            m->new_of_old[i] == HWT_ABSENT ? key_of(&keys, &scratch, module, f, level) : HWT_ABSENT;
        if (key != HWT_ABSENT) {
            groups[key].old_count++;
            groups[key].old = i;
        }
    }
    for (size_t i = 0; i < m->new->function_count &&keys.count && !scratch.failed; i++) {
        const profile_function *f = &m->new->functions[i];
        size_t key =
            m->is_taken[i] ? HWT_ABSENT : key_of(&keys, &scratch, module_of(m->new, f), f, level);
        if (key != HWT_ABSENT) {
            groups[key].new_count++;
            groups[key].new = i;
        }
    }
    for (size_t key = 0; key < keys.count; key++) {
        const candidates *c = &groups[key];
        if (c->old_count == 1 && c->new_count == 1 &&
            may_be_same(m, &m->old->functions[c->old], &m->new->functions[c->new])) {
            m->new_of_old[c->old] = c->new;
            m->is_taken[c->new] = true;
        }
    }
    bool is_done = !scratch.failed;
    interner_free(&keys);
    hwt_arena_free(&scratch);
    return is_done;
}

size_t *match_functions(const hwt_profile *old, const hwt_profile *new, renamed_program renamed,
                        hwt_arena *arena)
{
    static const strictness levels[] = {
        {SIZE_MAX, SIZE_MAX}, {1, SIZE_MAX}, {2, 1}, {1, 3}, {1, 2}, {1, 1}, {1, 0}};
    matching m = {old, new, renamed, hwt_arena_array(arena, old->function_count, sizeof(size_t)),
                  hwt_arena_array(arena, new->function_count, sizeof(bool))};
    for (size_t i = 0; i < old->function_count && !arena->failed; i++)
        m.new_of_old[i] = HWT_ABSENT;
    for (size_t i = 0; i < HWT_LENGTH(levels) && !arena->failed; i++)
        arena->failed = !match_at(&m, levels[i]);
    return arena->failed ? NULL : m.new_of_old;
}
