#include "linux/tracepoint.h"

#include "base/number.h"
#include "linux/pmu.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>

enum { NAME_SIZE = HWT_MAX_EVENT_NAME + 1, PATH_SIZE = 2 * NAME_SIZE + 64 };

static bool stop_at_once(const char *name, void *context)
{
    (void)name, (void)context;
    return false;
}

/*
 * Sets *root to tracefs's folder of events. Returns 0 or a negative errno, -ENOENT as a last
 * resort.
 */
static int find_root(const char **root)
{
    static const char *const roots[] = {"/sys/kernel/tracing/events",
                                        "/sys/kernel/debug/tracing/events"};
    int result = -ENOENT;
    for (size_t i = 0; i < HWT_LENGTH(roots) && result != 0; i++) {
        int error = hwt_os_list_directory(roots[i], stop_at_once, NULL);
        result = error == -ENOENT ? result : error;
        *root = roots[i];
    }
    return result;
}

bool hwt_tracepoint_could_be(const char *name)
{
    for (const char *c = name; *c; c++)
        if (*c != hwt_lower(*c))
            return false;
    return strchr(name, ':');
}

static int fail_unreadable(int error, hwtally_error *err)
{
    if (error == -ENOENT)
        return hwt_fail(err, HWTALLY_ERR_UNSUPPORTED,
                        "sudo mount -t tracefs nodev /sys/kernel/tracing",
                        "tracepoints are named in tracefs, which is not mounted");
    return hwt_fail_errno(err, HWTALLY_ERR_PERMISSION, -error, "run as root",
                          "tracepoints are named in /sys/kernel/tracing, which cannot be read");
}

int hwt_tracepoint_id(const char *name, uint64_t *id, hwtally_error *err)
{
    const char *colon = strchr(name, ':'), *root;
    if (!colon || strchr(colon + 1, ':'))
        return HWTALLY_ERR_UNKNOWN_EVENT;
    int error = find_root(&root);
    if (error)
        return hwt_tracepoint_could_be(name) ? fail_unreadable(error, err)
                                             : HWTALLY_ERR_UNKNOWN_EVENT;

    char wanted[NAME_SIZE], entry[NAME_SIZE], path[PATH_SIZE], text[32];
    hwt_copy_part(wanted, sizeof wanted, name, (size_t)(colon - name));
    if (!hwt_find_entry(root, wanted, entry, sizeof entry))
        return HWTALLY_ERR_UNKNOWN_EVENT;
    hwt_format(path, sizeof path, "%s/%s", root, entry);
    if (!hwt_find_entry(path, colon + 1, entry, sizeof entry))
        return HWTALLY_ERR_UNKNOWN_EVENT;
    hwt_append(path, sizeof path, "/%s/id", entry);
    error = hwt_os_read_text(path, text, sizeof text);
    if (error == -EACCES || error == -EPERM)
        return fail_unreadable(error, err);
    return error == 0 && hwt_is_u64(text, 10, id) ? HWTALLY_OK : HWTALLY_ERR_UNKNOWN_EVENT;
}

typedef struct walk {
    hwt_os_visitor *visit;
    void *context;
    const char *root, *system;
    bool go_on;
} walk;

static bool visit_tracepoint(const char *entry, void *context)
{
    walk *w = context;
    char name[NAME_SIZE];
    if (strcmp(entry, "enable") != 0 && strcmp(entry, "filter") != 0 &&
        hwt_format(name, sizeof name, "%s:%s", w->system, entry))
        w->go_on = w->visit(name, w->context);
    return w->go_on;
}

static bool visit_system(const char *system, void *context)
{
    walk *w = context;
    char path[PATH_SIZE];
    hwt_format(path, sizeof path, "%s/%s", w->root, system);
    w->system = system;
    /* The tracer's own record types are listed like tracepoints, but cannot be counted. */
    if (strcmp(system, "ftrace") != 0)
        hwt_os_list_directory(path, visit_tracepoint, w);
    return w->go_on;
}

void hwt_tracepoint_list(hwt_os_visitor *visit, void *context)
{
    walk w = {.visit = visit, .context = context, .go_on = true};
    if (find_root(&w.root) == 0)
        hwt_os_list_directory(w.root, visit_system, &w);
}

bool hwt_tracepoint_is_pattern(const char *name)
{
    return strchr(name, ':') && strpbrk(name, "*?[");
}

typedef struct pattern_search {
    const char *pattern;
    hwt_os_visitor *visit;
    void *context;
} pattern_search;

static bool visit_if_matching(const char *name, void *context)
{
    const pattern_search *search = context;
    return fnmatch(search->pattern, name, FNM_CASEFOLD) != 0 ||
           search->visit(name, search->context);
}

void hwt_tracepoint_match(const char *pattern, hwt_os_visitor *visit, void *context)
{
    if (hwt_tracepoint_is_pattern(pattern))
        hwt_tracepoint_list(visit_if_matching, &(pattern_search){pattern, visit, context});
}

static bool keep_first_match(const char *name, void *context)
{
    hwt_copy(context, NAME_SIZE, name);
    return false;
}

int hwt_tracepoint_refuse_pattern(const char *pattern, hwtally_error *err)
{
    const char *root;
    char first[NAME_SIZE] = "";
    int error = find_root(&root);
    if (error)
        return fail_unreadable(error, err);
    hwt_tracepoint_match(pattern, keep_first_match, first);
    if (!*first)
        return hwt_fail(err, HWTALLY_ERR_UNKNOWN_EVENT, "`hwtally list :` shows the tracepoints",
                        "no tracepoint matches '%s'", pattern);
    hwt_set_error(err, HWTALLY_ERR_SYNTAX, 0, "", "'%s' is a pattern, where one event is needed",
                  pattern);
    hwt_set_remedy(
        err,
        "name each, as in %s; only the command's -e takes a pattern, and not with name=", first);
    return HWTALLY_ERR_SYNTAX;
}
