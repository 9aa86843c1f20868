#include "measure/compare/git/trees.h"

#include "measure/compare/git/file_copy.h"
#include "results/destination.h"
#include "support/errors.h"

#include <errno.h>
#include <string.h>

/* $1 is the new folder, and $2 its commit if it has one. The link lets the objects' path have a
 * newline. */
#define MAKE_REPOSITORY                                                                       \
    "mkdir -p \"$1\"; cd \"$1\"\n"                                                            \
    "hash=sha1; [ ${#2} -ne 64 ] || hash=sha256\n"                                            \
    "(export GIT_DEFAULT_HASH=$hash GIT_DEFAULT_REF_FORMAT=files; git init -q --template=)\n" \
    "git config core.hooksPath /dev/null; git config core.fsmonitor ''\n"                     \
    "ln -s \"$(repo rev-parse --git-path objects)\" .git/borrowed\n"                          \
    "echo ../borrowed >.git/objects/info/alternates\n"                                        \
    "repo for-each-ref --format='%(objectname) %(refname)' >.git/packed-refs\n"               \
    "shallow=$(repo rev-parse --git-path shallow)\n"                                          \
    "[ ! -f \"$shallow\" ] || cp \"$shallow\" .git\n"                                         \
    "[ -z \"$2\" ] || echo \"$2\" >.git/HEAD\n"

/* The original writes the files, so that its filters and line endings apply. */
#define CHECK_OUT                                              \
    "export GIT_INDEX_FILE=\"$1/.git/index\"\n"                \
    "repo -c core.sparseCheckout=false -c index.sparse=false " \
    "read-tree --reset -u --no-recurse-submodules \"$2\"\n"    \
    "repo ls-tree -r -z \"$2\""

/* Prints the git folder of the submodule at $1, or named $2, that has the commit $3. Failing that,
 * it prints one that lacks it. */
#define FIND_SUBMODULE                                                                     \
    "own=$(repo rev-parse --absolute-git-dir) common=$(repo rev-parse --git-common-dir)\n" \
    "found=\n"                                                                             \
    "for from in \"$common/modules/$2\" \"$own/modules/$2\" \"$1/.git\"; do\n"             \
    "  repo rev-parse --git-dir >/dev/null || continue\n"                                  \
    "  found=$from\n"                                                                      \
    "  if repo cat-file -e \"$3\"; then printf %s \"$found\"; exit; fi\n"                  \
    "done\n"                                                                               \
    "printf %s \"$found\"; exit 1"

/* A script's output of entries that each end in a NUL. */
typedef struct listing {
    const char *next, *end;
} listing;

static listing latest_listing(const workspace *w)
{
    return (listing){w->output, w->output_end};
}

static const char *next_entry(workspace *w, listing *l)
{
    const char *entry = l->next;
    if (entry >= l->end || !workspace_is_sound(w))
        return NULL;
    l->next += strlen(entry) + 1;
    return entry;
}

static bool has_repository(const char *folder)
{
    char path[HWT_PATH_SIZE];
    return hwt_format(path, sizeof path, "%s/.git", folder) && mode_of_file(path);
}

/* A submodule is stored under its name, which stays when it is moved. */
static const char *name_of_submodule(workspace *w, repository r, const char *commit,
                                     const char *path)
{
    git_ask(w, r, "repo config -z --blob \"$1:.gitmodules\" --get-regexp '^submodule\\..*\\.path$'",
            ARGUMENTS(commit));
    listing settings = latest_listing(w);
    for (const char *entry; (entry = next_entry(w, &settings));) {
        const char *name = entry + strlen("submodule."), *end = strstr(name, ".path\n");
        if (end && strcmp(end + strlen(".path\n"), path) == 0)
            return workspace_text(w, "%.*s", (int)(end - name), name);
    }
    return path;
}

static void fail_for_submodule(workspace *w, repository r, const char *original, const char *commit)
{
    const char *fetch = repository_fetch_words(w, r, 1);
    const char *place = has_repository(original) ? workspace_text(w, "-C %s", quoted(w, original))
                                                 : workspace_text(w, "--work-tree=. --git-dir=%s",
                                                                  quoted(w, r.git_folder));
    if (workspace_is_sound(w))
        fail_usage(
            &w->error,
            workspace_text(w, "run `git %s %s %s`", place, fetch ? fetch : "fetch URL", commit),
            "the revision needs commit %.12s of the submodule %.400s, which lacks it", commit,
            original);
}

/* A commit to write into r.tree, and the folder that it stands for in the user's tree. */
typedef struct commit_copy {
    repository r;
    const char *commit, *original;
} commit_copy;

/* Returns whether there is anything to copy. */
static bool find_submodule(workspace *w, const commit_copy *parent, const char *path,
                           commit_copy *sub, empty_submodules *empty)
{
    sub->original = workspace_text(w, "%s/%s", parent->original, path);
    sub->r.tree = workspace_text(w, "%s/%s", parent->r.tree, path);
    if (workspace_run(w, "[ -d \"$1\" ] && [ -z \"$(ls -A \"$1\")\" ]", ARGUMENTS(sub->original))) {
        hwt_strings_add(&w->arena, &empty->uninitialised, sub->original);
        return false;
    }
    const char *name = name_of_submodule(w, parent->r, parent->commit, path);
    bool has_commit =
        git_ask(w, parent->r, FIND_SUBMODULE, ARGUMENTS(sub->original, name, sub->commit));
    sub->r.git_folder = w->output;
    if (!*sub->r.git_folder)
        hwt_strings_add(&w->arena, &empty->unfetched, sub->original);
    else if (!has_commit)
        fail_for_submodule(w, sub->r, sub->original, sub->commit);
    return has_commit;
}

static void check_out(workspace *w, const commit_copy *job, empty_submodules *empty)
{
    static const char submodule[] = "160000 commit ";
    git_do(w, job->r, workspace_text(w, "check out %.12s of %s", job->commit, job->original),
           MAKE_REPOSITORY CHECK_OUT, ARGUMENTS(job->r.tree, job->commit));
    listing files = latest_listing(w);
    for (const char *entry; (entry = next_entry(w, &files));) {
        const char *tab = strchr(entry, '\t'), *commit = hwt_skip_prefix_fold(entry, submodule);
        if (!tab || !commit)
            continue;
        commit_copy sub = {.commit = workspace_text(w, "%.*s", (int)(tab - commit), commit)};
        if (find_submodule(w, job, tab + 1, &sub, empty))
            check_out(w, &sub, empty);
    }
}

void copy_commit(workspace *w, repository r, const char *commit, const char *folder,
                 empty_submodules *empty)
{
    check_out(w, &(commit_copy){{r.git_folder, folder}, commit, r.tree}, empty);
}

/* Untracked files are backdated, or make would take what an earlier build left for up to date. */
static void copy_files(workspace *w, repository r, const char *folder, bool are_untracked)
{
    git_do(w, r, workspace_text(w, "list the files of %s", r.tree),
           are_untracked ? "repo ls-files -z --others --exclude-standard" : "repo ls-files -z",
           NULL);
    listing files = latest_listing(w);
    for (const char *name; (name = next_entry(w, &files));) {
        char source[HWT_PATH_SIZE], target[HWT_PATH_SIZE];
        hwt_format(source, sizeof source, "%s/%s", r.tree, name);
        hwt_format(target, sizeof target, "%s/%s", folder, name);
        int error = copy_file(r.tree, folder, name, are_untracked);
        if (error)
            hwt_fail_errno(&w->error, HWTALLY_ERR_SYSTEM, error,
                           error == EACCES ? "make it readable, or have git ignore it"
                                           : "set TMPDIR to a folder with room",
                           "cannot copy %.400s", source);
        else if (S_ISDIR(mode_of_file(target)) && has_repository(source) && !has_repository(target))
            copy_working_tree(w, (repository){workspace_text(w, "%s/.git", source), source},
                              target);
    }
}

void copy_working_tree(workspace *w, repository r, const char *folder)
{
    const char *head = repository_commit(w, r, "HEAD", false);
    const char *what = workspace_text(w, "copy %s", r.tree);
    git_do(w, r, what, MAKE_REPOSITORY, ARGUMENTS(folder, head ? head : ""));
    copy_files(w, r, folder, true);
    copy_files(w, r, folder, false);
    git_do(w, r, what,
           "cd \"$1\"; repo ls-files -z --stage | git update-index -z --index-info\n"
           "git update-index -q --unmerged --refresh || :",
           ARGUMENTS(folder));
}
