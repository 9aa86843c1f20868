#include "host.h"

#include "support/workloads.h"

#include <dirent.h>
#include <dlfcn.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void make_faults(size_t count)
{
    fresh_pages pages = map_fresh_pages(count);
    touch_pages(&pages);
    unmap_pages(&pages);
}

void mark_faults(const char *name, size_t count)
{
    hwtally_begin(name);
    make_faults(count);
    hwtally_end(name);
}

void need_perf_event(void)
{
    hwtally_counters *counters = started("page-faults", NULL);
    if (hwtally_backend(counters) != HWTALLY_BACKEND_PERF_EVENT)
        _exit(77);
    hwtally_close(counters);
}

hwtally_value faults_in(const char *path)
{
    take_report();
    return hwt_tally_get(tally_of(region(path), "page-faults"));
}

int count_faults(hwtally_counters *counters, size_t count, hwtally_value *value)
{
    static hwtally_snapshot before, after;
    hwtally_value values[2];
    hwtally_read(counters, &before);
    make_faults(count);
    hwtally_read(counters, &after);
    int code = hwtally_delta(counters, &before, &after, values, LENGTH(values), &err);
    *value = values[hwtally_event_count(counters) - 1];
    return code;
}

size_t list_descriptors(int *fds, size_t capacity)
{
    size_t count = 0;
    DIR *folder = opendir("/dev/fd");
    assert_non_null(folder);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fd > STDERR_FILENO && fd != dirfd(folder) && count++ < capacity)
            fds[count - 1] = fd;
    }
    closedir(folder);
    return count;
}

void close_descriptors(void)
{
    int fds[64];
    size_t count = list_descriptors(fds, LENGTH(fds));
    assert_true(count <= LENGTH(fds));
    for (size_t i = 0; i < count; i++)
        close(fds[i]);
}

size_t count_in_files(const char *pattern, const char *part)
{
    glob_t found = {0};
    size_t count = 0;
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        for (const char *at = text_of(found.gl_pathv[i]); at && (at = strstr(at, part)); at++)
            count++;
    globfree(&found);
    return count;
}

void *mark_in_plugin(const char *path, const char *name)
{
    void *plugin = dlopen(path, RTLD_NOW);
    assert_non_null(plugin);
    void (*mark)(const char *name);
    *(void **)&mark = dlsym(plugin, "plugin_mark");
    assert_non_null(mark);
    mark(name);
    return plugin;
}
