#include "measure/compare/git/sides.h"

#include "measure/compare/git/file_copy.h"
#include "process/words.h"
#include "support/errors.h"

#include <string.h>

#define WORKING_TREE "working tree"
#define UPDATE_SUBMODULES "`git submodule update --init --recursive`"

static int check_options(const git_options *given, const variant_options *commands,
                         hwtally_error *err)
{
    if (!*given->revision || *given->revision == '-')
        return fail_usage(err, "put a branch, tag or commit after --git, such as HEAD or main",
                          "'%.200s' is not a revision", given->revision);
    if (commands->commands.count != 1)
        return fail_usage(err, "put it in quotes, as in './app input'; --scan varies it",
                          "--git takes one command, which both sides run");
    if (commands->names.count > 2)
        return fail_usage(err, "give one for the revision, and one for the working tree",
                          "--git takes at most two names");
    return HWTALLY_OK;
}

/* The paths are equally long, since a path's length can change a program's counts. */
static void place_side(git_sides *s, git_side *side, const char *name, const char *title)
{
    workspace *w = &s->space;
    const char *top = strrchr(s->original.tree, '/');
    int length = (int)strlen(s->prefix);
    side->title = title;
    side->tree = workspace_text(w, "%s/%s%s", w->folder, name, top && top[1] ? top : "");
    side->folder =
        length ? workspace_text(w, "%s/%.*s", side->tree, length - 1, s->prefix) : side->tree;
}

static void double_command(git_sides *s, variant_options *commands)
{
    const char *const names[] = {s->given.revision, WORKING_TREE};
    const variant_options given = *commands;
    commands->commands = commands->names = (hwt_strings){0};
    for (size_t i = 0; i < HWT_LENGTH(names); i++) {
        hwt_strings_add(&s->space.arena, &commands->commands, given.commands.items[0]);
        hwt_strings_add(&s->space.arena, &commands->names,
                        i < given.names.count ? given.names.items[i] : names[i]);
    }
}

static int outcome(workspace *w, hwtally_error *err)
{
    workspace_is_sound(w);
    return w->error.code ? hwt_pass_error(err, &w->error) : HWTALLY_OK;
}

int git_sides_open(git_sides *s, const git_options *given, variant_options *commands,
                   hwtally_error *err)
{
    workspace *w = &s->space;
    if (!given->revision)
        return given->build ? fail_usage(err, "add --git REVISION, or build with --setup",
                                         "--build goes with --git")
                            : HWTALLY_OK;
    int code = check_options(given, commands, err);
    if (code)
        return code;
    *s = (git_sides){.given = *given, .shows_output = commands->show_output};
    double_command(s, commands);
    add_git_variables(&w->arena, &w->variables);
    if (workspace_open(w) && repository_find(w, &s->original, &s->prefix) &&
        (s->commit = repository_commit(w, s->original, given->revision, true))) {
        place_side(s, &s->old, "old", workspace_text(w, "%s (%.12s)", given->revision, s->commit));
        place_side(s, &s->new, "new", "the " WORKING_TREE);
    }
    return outcome(w, err);
}

static void refuse_scan_in_build(git_sides *s, const variant *one)
{
    const char *build = s->given.build;
    for (size_t i = 0; build && i < one->parameters.count; i += 2)
        if (has_placeholder(build, one->parameters.items[i]))
            fail_usage(&s->space.error, "build with --setup, which runs for each value",
                       "--build runs once for each side, so it cannot have {%.100s}",
                       one->parameters.items[i]);
}

static void record_commits(git_sides *s, hwt_results *results)
{
    workspace *w = &s->space;
    hwt_arena *arena = &results->arena;
    const char *head = repository_commit(w, s->original, "HEAD", false);
    git_do(w, s->original, "get the status of the " WORKING_TREE,
           "repo status --porcelain --untracked-files=normal --ignore-submodules=none", NULL);
    results->git = (hwt_commits){.revision = hwt_arena_copy(arena, s->given.revision),
                                 .commit = hwt_arena_copy(arena, s->commit),
                                 .head = hwt_arena_copy(arena, head),
                                 .has_changes = *w->output};
    if (!results->git.has_changes && hwt_same_text(head, s->commit))
        hwt_strings_add(arena, &results->warnings,
                        "both sides have the same source: the revision is the commit that is "
                        "checked out, and nothing has been changed");
}

static void warn_of_unfetched(git_sides *s, hwt_results *results)
{
    for (size_t i = 0; i < s->empty.unfetched.count; i++)
        hwt_add_warning_from(
            &results->arena, &results->warnings, NULL,
            workspace_text(&s->space, "the submodule %s was never fetched, so it is empty in %s",
                           s->empty.unfetched.items[i], s->old.title));
}

static const char *remedy_for_build(git_sides *s, const git_side *side, bool had_folder)
{
    workspace *w = &s->space;
    if (!had_folder)
        return workspace_text(w, "git has no files in %.200s there; run hwtally in another folder",
                              s->prefix);
    if (side == &s->old && s->empty.unfetched.count)
        return workspace_text(
            w, "check out that revision once and run " UPDATE_SUBMODULES ", if it needs %s",
            s->empty.unfetched.items[0]);
    if (s->empty.uninitialised.count)
        return workspace_text(w, "run " UPDATE_SUBMODULES ", if it needs %s",
                              s->empty.uninitialised.items[0]);
    return "see its output above; it runs in a fresh copy, without the files that git ignores";
}

static void build_side(git_sides *s, const git_side *side)
{
    workspace *w = &s->space;
    bool had_folder = mode_of_file(side->folder);
    git_do(w, s->original, workspace_text(w, "make the folder %s in %s", s->prefix, side->title),
           "mkdir -p \"$1\"", ARGUMENTS(side->folder));
    if (!s->given.build || !workspace_is_sound(w))
        return;
    fprintf(stderr, "  Building %s\n", side->title);
    fflush(stderr);
    w->shows_output = s->shows_output;
    bool is_built = workspace_run(w, "cd \"$1\"; exec /bin/sh -c -- \"$2\" >&2",
                                  ARGUMENTS(side->folder, s->given.build));
    w->shows_output = false;
    if (is_built || !workspace_is_sound(w))
        return;
    workspace_show(w);
    char how[64];
    describe_end(how, sizeof how, &w->end);
    hwt_fail(&w->error, HWTALLY_ERR_SYSTEM, remedy_for_build(s, side, had_folder),
             "the build of %.200s failed: '%.200s' %s", side->title, s->given.build, how);
}

static void move_variant(git_sides *s, variant *one, const git_side *side, hwt_arena *arena)
{
    program *programs[] = {&one->program, &one->setup, &one->prepare, &one->cleanup};
    one->tree = side->tree;
    for (size_t i = 0; i < HWT_LENGTH(programs); i++) {
        hwt_strings *variables = &programs[i]->variables;
        add_git_variables(arena, variables);
        hwt_strings_add(arena, variables, workspace_text(&s->space, "PWD=%s", side->folder));
        programs[i]->folder = side->folder;
    }
}

int git_sides_build(git_sides *s, const variants *all, hwt_results *results, hwtally_error *err)
{
    workspace *w = &s->space;
    if (!s->commit)
        return HWTALLY_OK;
    refuse_scan_in_build(s, all->items);
    record_commits(s, results);
    copy_working_tree(w, s->original, s->new.tree);
    copy_commit(w, s->original, s->commit, s->old.tree, &s->empty);
    warn_of_unfetched(s, results);
    /* This one is the likelier to fail. */
    build_side(s, &s->new);
    build_side(s, &s->old);
    for (size_t i = 0; i < all->count; i++)
        move_variant(s, &all->items[i], all->items[i].baseline == i ? &s->old : &s->new, &w->arena);
    return outcome(w, err);
}

/* Whether the working tree's copy has a program that this one was probably meant to be. */
static bool has_own_program(git_sides *s, const program *p)
{
    const char *name = p->arguments.items[0];
    size_t length = strlen(s->original.tree);
    const char *own = NULL;
    if (strncmp(p->path, s->original.tree, length) == 0 && p->path[length] == '/')
        own = workspace_text(&s->space, "%s%s", s->new.tree, p->path + length);
    else if (!strchr(name, '/'))
        own = workspace_text(&s->space, "%s/%s", s->new.folder, name);
    mode_t mode = own ? mode_of_file(own) : 0;
    return S_ISREG(mode) && (mode & S_IXUSR);
}

/* Whether the two are one file, which was written after the temporary folder was made. */
static bool is_built_in_one_place(workspace *w, const char *path, const char *other)
{
    return workspace_run(w, "[ \"$1\" -ef \"$2\" ] && [ \"$1\" -nt \"$3/.gitignore\" ]",
                         ARGUMENTS(path, other, w->folder));
}

void git_sides_check_programs(git_sides *s, const variants *all, hwt_results *results)
{
    for (size_t i = 0; s->commit && i < all->count; i++) {
        const program *p = &all->items[i].program;
        const char *other = all->items[all->items[i].baseline].program.path;
        if (all->items[i].baseline == i || !p->path || !other)
            continue;
        const char *remedy = NULL;
        if (is_built_in_one_place(&s->space, p->path, other))
            remedy = "build it inside each copy, and give a relative path";
        else if (strcmp(p->path, other) == 0 && has_own_program(s, p))
            remedy = "give a relative path";
        if (!remedy)
            continue;
        results->why_undecided = "both sides ran the same file";
        hwt_add_warning_from(&results->arena, &results->warnings, NULL,
                             workspace_text(&s->space,
                                            "both sides ran the same file, %s; to run each "
                                            "side's own, %s, as in ./%s",
                                            p->path, remedy, strrchr(p->path, '/') + 1));
    }
}

void git_sides_close(git_sides *s)
{
    workspace_close(&s->space);
}
