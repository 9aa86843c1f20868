#include "measure/compare/git/repository.h"

#include "process/words.h"
#include "support/errors.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define GIT_START                                                                   \
    "export GIT_OPTIONAL_LOCKS=0 GIT_TERMINAL_PROMPT=0; from=$1 tree=$2; shift 2\n" \
    "git() { command git -c core.hooksPath=/dev/null -c core.fsmonitor= "           \
    "-c core.splitIndex=false \"$@\"; }\n"                                          \
    "repo() { git -C \"$tree\" --git-dir=\"$from\" --work-tree=\"$tree\" \"$@\"; }\n"

void add_git_variables(hwt_arena *arena, hwt_strings *names)
{
    static const char *const all[] = {
        "GIT_DIR",    "GIT_WORK_TREE",        "GIT_INDEX_FILE", "GIT_COMMON_DIR",
        "GIT_PREFIX", "GIT_OBJECT_DIRECTORY", "GIT_CONFIG",     "GIT_IMPLICIT_WORK_TREE"};
    for (size_t i = 0; i < HWT_LENGTH(all); i++)
        hwt_strings_add(arena, names, all[i]);
}

const char *quoted(workspace *w, const char *word)
{
    const char *text = quote_words(&w->arena, &(hwt_strings){&word, 1});
    return text ? text : "";
}

bool git_ask(workspace *w, repository r, const char *script, const char *const *arguments)
{
    const char *all[8] = {r.git_folder, r.tree};
    for (size_t i = 0; arguments && arguments[i]; i++)
        all[2 + i] = arguments[i];
    return workspace_run(w, workspace_text(w, GIT_START "%s", script), all);
}

bool git_do(workspace *w, repository r, const char *what, const char *script,
            const char *const *arguments)
{
    if (!git_ask(w, r, script, arguments) && workspace_is_sound(w)) {
        workspace_show(w);
        hwt_fail(&w->error, HWTALLY_ERR_SYSTEM,
                 "see git's message above; if the disk is full, set TMPDIR to another",
                 "cannot %.400s", what);
    }
    return workspace_is_sound(w);
}

/* A hook gets GIT_DIR alone, with which git would take any folder for the top of the tree. */
static bool ask_where(workspace *w, const char *question, const char **answer)
{
    const char *folder = getenv("GIT_DIR"), *tree = getenv("GIT_WORK_TREE");
    bool is_known = git_ask(w, folder && tree ? (repository){folder, tree} : (repository){"", ""},
                            "[ -z \"$from\" ] || export GIT_DIR=\"$from\" GIT_WORK_TREE=\"$tree\"\n"
                            "git rev-parse \"$1\"",
                            ARGUMENTS(question));
    *answer = w->output;
    return is_known;
}

bool repository_find(workspace *w, repository *found, const char **prefix)
{
    if (ask_where(w, "--show-toplevel", &found->tree) && *found->tree &&
        ask_where(w, "--absolute-git-dir", &found->git_folder) &&
        ask_where(w, "--show-prefix", prefix))
        return true;
    if (!workspace_is_sound(w))
        return false;
    if (w->end.exit_status == EXIT_NOT_FOUND) {
        hwt_fail(&w->error, HWTALLY_ERR_SYSTEM, "install git, or add its folder to PATH",
                 "--git needs git, which is not on PATH");
        return false;
    }
    workspace_show(w);
    fail_usage(&w->error, "run hwtally inside your checkout, or do what git says above",
               "--git needs a working tree, and git finds none here that it can use");
    return false;
}

static bool is_shallow(workspace *w, repository r)
{
    return git_ask(w, r, "[ \"$(repo rev-parse --is-shallow-repository)\" = true ]", NULL);
}

static const char *find_remote(workspace *w, repository r)
{
    git_ask(w, r, "repo remote | grep -x origin || repo remote | head -n 1", NULL);
    return *w->output ? w->output : NULL;
}

const char *repository_fetch_words(workspace *w, repository r, uint64_t depth)
{
    const char *remote = find_remote(w, r);
    return !remote ? NULL
           : is_shallow(w, r)
               ? workspace_text(w, "fetch --depth=%" PRIu64 " %s", depth, quoted(w, remote))
               : workspace_text(w, "fetch %s", quoted(w, remote));
}

static bool is_hexadecimal(const char *text)
{
    return *text && !text[strspn(text, "0123456789abcdef")];
}

/* In two steps, since ":/text" would take the suffix for part of its text. */
static const char *resolve(workspace *w, repository r, const char *revision)
{
    bool is_found = git_ask(w, r,
                            "object=$(repo rev-parse -q --verify \"$1\")\n"
                            "repo rev-parse -q --verify \"$object^{commit}\"",
                            ARGUMENTS(revision));
    return is_found && is_hexadecimal(w->output) ? w->output : NULL;
}

/* How many commits a suffix such as "~2^" goes back. */
static uint64_t steps_back(const char *suffix)
{
    uint64_t steps = 0;
    for (; *suffix; suffix++) {
        uint64_t count = 1;
        if (*suffix == '~' && !hwt_parse_u64(suffix + 1, 10, &count))
            count = 1;
        steps += *suffix == '~' || (*suffix == '^' && suffix[1] != '{') ? count : 0;
    }
    return steps;
}

static const char *remedy_for_missing(workspace *w, repository r, const char *revision)
{
    enum { SHORTEST_ABBREVIATION = 7, SHA1_DIGITS = 40 };
    size_t length = strcspn(revision, "~^");
    const char *name = workspace_text(w, "%.*s", (int)length, revision);
    const char *remote = find_remote(w, r), *start = resolve(w, r, name);
    uint64_t steps = steps_back(revision + length);
    if (!remote || (start && !is_shallow(w, r)) || !*name || strpbrk(name, ": ") ||
        strstr(name, "..") || strstr(name, "@{"))
        return "name one branch, tag or commit; `git log --oneline --all` lists them";
    if (start)
        return workspace_text(w, "run `git fetch --deepen=%" PRIu64 " %s %s`", steps ? steps : 1,
                              quoted(w, remote), start);
    if (resolve(w, r, workspace_text(w, "%s/%s", remote, name)))
        return workspace_text(w, "write %s/%s", remote, revision);
    const char *fetch = repository_fetch_words(w, r, steps + 1);
    if (is_hexadecimal(name) && length >= SHA1_DIGITS)
        return workspace_text(w, "run `git %s %s`", fetch, name);
    if (is_hexadecimal(name) && length >= SHORTEST_ABBREVIATION)
        return workspace_text(w, "run `git %s COMMIT` with all of the commit's digits", fetch);
    size_t remote_length = strlen(remote);
    if (strncmp(name, remote, remote_length) == 0 && name[remote_length] == '/')
        return workspace_text(
            w, "run `git %s %s`", fetch,
            quoted(w, workspace_text(w, "%s:refs/remotes/%s", name + remote_length + 1, name)));
    return workspace_text(w, "check its spelling, or run `git %s %s`; for a tag, `git %s tag %s`",
                          fetch, quoted(w, workspace_text(w, "%s:%s", name, name)), fetch,
                          quoted(w, name));
}

const char *repository_commit(workspace *w, repository r, const char *revision, bool is_needed)
{
    const char *commit = resolve(w, r, revision);
    if (commit || !is_needed)
        return commit;
    if (git_ask(w, r, "[ -z \"$(repo rev-list -n 1 --all)\" ]", NULL)) {
        fail_usage(&w->error, "commit or fetch the version to compare with",
                   "this repository has no commits");
        return NULL;
    }
    const char *remedy = remedy_for_missing(w, r, revision);
    const char *place = is_shallow(w, r) ? "shallow clone" : "repository";
    if (workspace_is_sound(w))
        fail_usage(&w->error, remedy, "this %s has no commit '%.300s'", place, revision);
    return NULL;
}
