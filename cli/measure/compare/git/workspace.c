#include "measure/compare/git/workspace.h"

#include "base/file.h"
#include "process/process_tree.h"
#include "process/signals.h"
#include "support/errors.h"
#include "support/invoker.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_OUTPUT = 256 << 20, GRACE_MS = 1000 };

/* If no line comes, hwtally has died, and its launcher needs a moment to kill the script. */
#define CLEANER                                                    \
    "trap '' HUP INT TERM; PATH=/usr/bin:/bin:$PATH\n"             \
    "read -r line || sleep 1\n"                                    \
    "for attempt in 1 2 3; do\n"                                   \
    "  rm -rf \"$1\" && exit\n"                                    \
    "  find \"$1\" -type d ! -perm -500 -exec chmod u+rx {} \\;\n" \
    "  find \"$1\" -type d ! -perm -200 -exec chmod u+w {} +\n"    \
    "done\n"                                                       \
    "exit 1"

/* A script is not in the terminal's process group, so a prompt would stop it for ever. */
#define SCRIPT_START "trap '' TTIN TTOU; %s >\"$1/output\" 2>\"$1/messages\"; shift\n"

const char *workspace_text(workspace *w, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = hwt_arena_array(&w->arena, size, 1);
    if (!text)
        return "";
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void workspace_show(const workspace *w)
{
    if (w->messages_end == w->messages)
        return;
    fwrite(w->messages, 1, (size_t)(w->messages_end - w->messages), stderr);
    putc('\n', stderr);
}

bool workspace_is_sound(workspace *w)
{
    if (w->arena.failed && !w->error.code)
        hwt_fail_no_memory(&w->error);
    return !w->error.code && !signals_stop_request();
}

/* Returns 0 or an errno. */
static int make_folder(workspace *w, const char *parent)
{
    static char shell[] = "/bin/sh", option[] = "-c", script[] = CLEANER;
    invoker_become();
    char *real = realpath(parent, NULL);
    char *folder =
        real ? hwt_arena_copy(&w->arena, workspace_text(w, "%s/hwtally-XXXXXX", real)) : NULL;
    int error = folder && mkdtemp(folder) ? 0 : errno;
    invoker_leave();
    free(real);
    if (error)
        return error;
    w->folder = folder;
    w->cleaner = tool_start_in_own_session((char *[]){shell, option, script, shell, folder, NULL});
    return w->cleaner.stream ? 0 : EAGAIN;
}

bool workspace_open(workspace *w)
{
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    if (launcher_add(&w->launcher, &w->error))
        return false;
    int error = make_folder(w, parent);
    if (error)
        hwt_fail_errno(&w->error, HWTALLY_ERR_SYSTEM, error,
                       "set TMPDIR to a folder that you may write",
                       "cannot make a temporary folder in %.400s", parent);
    /* TMPDIR may be inside the repository. */
    workspace_run(w, "echo '*' >\"$1\"; chmod +x \"$1\"; [ -x \"$1\" ]",
                  ARGUMENTS(workspace_text(w, "%s/.gitignore", error ? "" : w->folder)));
    if (workspace_is_sound(w) && w->end.exit_status)
        hwt_fail(&w->error, HWTALLY_ERR_SYSTEM, "set TMPDIR to a folder on another disk",
                 "%.400s is full, or does not let programs run", parent);
    return workspace_is_sound(w);
}

void workspace_close(workspace *w)
{
    if (w->cleaner.stream)
        (void)!write(fileno(w->cleaner.stream), "\n", 1);
    if (!tool_finish(&w->cleaner) && w->folder) {
        hwt_fail(&w->error, HWTALLY_ERR_SYSTEM, "remove it yourself",
                 "cannot remove the temporary folder %.400s", w->folder);
        complain(&w->error);
    }
    hwt_arena_free(&w->arena);
    *w = (workspace){0};
}

static void signal_script(const workspace *w, int number)
{
    process_tree_signal(launcher_pid(w->launcher), number);
    groups_signal(launcher_groups(w->launcher), number);
}

/* The terminal's Ctrl-Z does not reach the script. */
static void suspend_with_script(workspace *w)
{
    groups_stop(launcher_groups(w->launcher), launcher_pid(w->launcher));
    signals_suspend();
    signals_delay_suspension(true);
    groups_signal(launcher_groups(w->launcher), SIGCONT);
}

/* After a stop request, compilers get a moment to remove their own temporary files. */
static void wait_for_script(workspace *w)
{
    struct pollfd fds[] = {{launcher_fd(w->launcher), POLLIN, 0}, {signals_fd(), POLLIN, 0}};
    while (!fds->revents && !signals_stop_request()) {
        if (poll(fds, HWT_LENGTH(fds), -1) > 0 && fds[1].revents)
            signals_pass_on(0);
        if (signals_want_suspension())
            suspend_with_script(w);
    }
    if (!fds->revents) {
        launcher_set_deadline(hwt_os_now() + GRACE_MS * UINT64_C(1000000));
        signal_script(w, SIGTERM);
        if (poll(fds, 1, GRACE_MS) <= 0)
            signal_script(w, SIGKILL);
    }
    launcher_wait(w->launcher, &w->end, &w->error);
}

/* Returns the end of the text. */
static const char *read_result(workspace *w, const char *name, const char **text)
{
    hwt_bytes bytes = {0};
    const char *path = workspace_text(w, "%s/%s", w->folder, name);
    invoker_become();
    int error = hwt_read_file(path, MOST_OUTPUT, &bytes);
    invoker_leave();
    if (error == EFBIG && !w->error.code)
        hwt_fail(&w->error, HWTALLY_ERR_LIMIT,
                 "for a build, add --show-output, which keeps none of it",
                 "the build or git printed more than %d MiB", MOST_OUTPUT >> 20);
    if (error && !w->error.code)
        hwt_fail_errno(&w->error, HWTALLY_ERR_SYSTEM, error, "set TMPDIR to a folder with room",
                       "cannot read %.400s", path);
    size_t size = error ? 0 : bytes.size - (bytes.size && bytes.data[bytes.size - 1] == '\n');
    char *copy = size ? hwt_arena_array(&w->arena, size + 1, 1) : NULL;
    *text = copy ? memcpy(copy, bytes.data, size) : "";
    free(bytes.data);
    return *text + (copy ? size : 0);
}

bool workspace_run(workspace *w, const char *script, const char *const *arguments)
{
    program shell = {.path = "/bin/sh", .variables = w->variables, .input_path = "/dev/null"};
    w->output = w->output_end = w->messages = w->messages_end = "";
    if (!workspace_is_sound(w))
        return false;
    const char *const start[] = {
        "sh", "-ec", workspace_text(w, SCRIPT_START "%s", w->shows_output ? ":" : "exec", script),
        "sh", w->folder};
    for (size_t i = 0; i < HWT_LENGTH(start); i++)
        hwt_strings_add(&w->arena, &shell.arguments, start[i]);
    for (; *arguments; arguments++)
        hwt_strings_add(&w->arena, &shell.arguments, *arguments);
    pid_t child;
    signals_delay_suspension(true);
    bool has_started =
        workspace_is_sound(w) && !launcher_run(w->launcher, &shell, false, &child, &w->error);
    if (has_started)
        wait_for_script(w);
    signals_delay_suspension(false);
    if (signals_want_suspension())
        signals_suspend();
    if (!has_started)
        return false;
    int error = w->end.exec_error ? w->end.exec_error : w->end.setup_error;
    if (error)
        hwt_fail_errno(&w->error, HWTALLY_ERR_SYSTEM, error, "under sudo, try --keep-root",
                       "cannot run /bin/sh");
    w->output_end = read_result(w, "output", &w->output);
    w->messages_end = read_result(w, "messages", &w->messages);
    return workspace_is_sound(w) && w->end.exit_status == 0;
}
