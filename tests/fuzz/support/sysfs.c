#include "support/sysfs.h"

#include "linux/pmu.h"
#include "support/fuzz.h"

#include <errno.h>

static struct {
    char path[400];
    const char *contents;
} files[64];
static size_t file_count;

void sysfs_set(char *lines)
{
    file_count = 0;
    for (char *line; file_count < HWT_LENGTH(files) && (line = strsep(&lines, "\n"));) {
        const char *path = strsep(&line, " ");
        files[file_count].contents = line ? line : "";
        file_count += hwt_format(files[file_count].path, sizeof files->path, "%s%s",
                                 *path == '/' ? "" : HWT_PMU_DIRECTORY "/", path);
    }
}

int __wrap_hwt_os_read_text(const char *path, char *text, size_t size);
int __wrap_hwt_os_list_directory(const char *path, hwt_os_visitor *visit, void *context);
int __wrap_hwt_os_perf_open(struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd);
void *__wrap_hwt_os_load_libpfm(void);

int __wrap_hwt_os_read_text(const char *path, char *text, size_t size)
{
    for (size_t i = 0; i < file_count; i++) {
        if (strcmp(files[i].path, path) == 0) {
            hwt_copy(text, size, files[i].contents);
            return 0;
        }
    }
    return -ENOENT;
}

static bool is_first_with_prefix(size_t index, size_t length)
{
    for (size_t i = 0; i < index; i++)
        if (strncmp(files[i].path, files[index].path, length) == 0 &&
            strchr("/", files[i].path[length]))
            return false;
    return true;
}

int __wrap_hwt_os_list_directory(const char *path, hwt_os_visitor *visit, void *context)
{
    int result = -ENOENT;
    size_t start = strlen(path) + 1;
    for (size_t i = 0; i < file_count; i++) {
        if (strncmp(files[i].path, path, start - 1) != 0 || files[i].path[start - 1] != '/')
            continue;
        result = 0;
        char name[256];
        size_t length = strcspn(files[i].path + start, "/");
        if (hwt_copy_part(name, sizeof name, files[i].path + start, length) && *name &&
            *name != '.' && is_first_with_prefix(i, start + length) && !visit(name, context))
            break;
    }
    return result;
}

int __wrap_hwt_os_perf_open(struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd)
{
    (void)attr, (void)pid, (void)cpu, (void)group_fd;
    return -ENOENT;
}

void *__wrap_hwt_os_load_libpfm(void)
{
    return NULL;
}
