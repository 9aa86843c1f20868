/* sysfs, procfs and tracefs: a list of files, in which directories are implied by the paths. */
#include "kernel.h"
#include "os/linux.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEVICES "/sys/bus/event_source/devices"
#define SYSCTL "/proc/sys/kernel"
#define TRACING "/sys/kernel/tracing"

enum { MAX_PATH = 256, MAX_NAMES = 128 };

typedef struct file {
    struct file *next;
    char path[MAX_PATH];
    char text[];
} file;

/* Newest first, so that no listing comes out sorted. */
static file *files;

/* The rest of a path below a directory, or NULL if it is not inside. */
static const char *below(const char *directory, const char *path)
{
    size_t length = strlen(directory);
    if (length > 0 && directory[length - 1] == '/')
        length--;
    return strncmp(path, directory, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

static void write_file(const char *path, const char *text)
{
    for (file **link = &files; *link;) {
        file *old = *link;
        if (strcmp(old->path, path) == 0 || below(path, old->path)) {
            *link = old->next;
            free(old);
        } else {
            link = &old->next;
        }
    }
    if (!text)
        return;
    size_t size = strlen(text) + 1;
    file *added = pm_allocate(sizeof *added + size);
    snprintf(added->path, sizeof added->path, "%s", path);
    memcpy(added->text, text, size);
    added->next = files;
    files = added;
}

__attribute__((format(printf, 2, 3))) static void put(const char *text, const char *format, ...)
{
    char path[MAX_PATH];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    write_file(path, text);
}

/* The result lasts until the next call. */
static const char *decimal(int64_t number)
{
    static char text[24];
    snprintf(text, sizeof text, "%" PRId64, number);
    return text;
}

void perf_model_write_file(const char *path, const char *text)
{
    pm_lock();
    write_file(path, text);
    pm_unlock();
}

static void show_core_pmu(const pm_pmu *pmu)
{
    put(decimal(pmu->type), DEVICES "/%s/type", pmu->name);
    put(pmu->cpus, DEVICES "/%s/cpus", pmu->name);
    for (const pm_format *format = pmu->formats; format->term; format++)
        put(format->bits, DEVICES "/%s/format/%s", pmu->name, format->term);

    for (const pm_file *extra = pmu->files; extra && extra->path; extra++)
        put(extra->text, DEVICES "/%s/%s", pmu->name, extra->path);

    const pm_source *source;
    for (unsigned i = 0; (source = pm_source_at(pmu, i)); i++) {
        char terms[32];
        int digits = pm.machine->driver == PM_ARM ? 4 : 2;
        snprintf(terms, sizeof terms, "event=0x%0*x", digits, (unsigned)source->code);
        if (source->name)
            put(source->terms ? source->terms : terms, DEVICES "/%s/events/%s", pmu->name,
                source->name);
    }
}

static void show_other_x86_pmus(void)
{
    put(decimal(PM_MSR_TYPE), DEVICES "/msr/type");
    put("config:0-63", DEVICES "/msr/format/event");
    put("event=0x00", DEVICES "/msr/events/tsc");

    put(decimal(PM_UNCORE_TYPE), DEVICES "/uncore_imc_0/type");
    put("0", DEVICES "/uncore_imc_0/cpumask");
    put("config:0-7", DEVICES "/uncore_imc_0/format/event");
    put("config:8-15", DEVICES "/uncore_imc_0/format/umask");
    put("event=0x04,umask=0x03", DEVICES "/uncore_imc_0/events/cas_count_read");
    put("6.103515625e-5", DEVICES "/uncore_imc_0/events/cas_count_read.scale");
    put("MiB", DEVICES "/uncore_imc_0/events/cas_count_read.unit");

    put(decimal(PM_POWER_TYPE), DEVICES "/power/type");
    put("0", DEVICES "/power/cpumask");
    put("config:0-7", DEVICES "/power/format/event");
    put("event=0x02", DEVICES "/power/events/energy-pkg");
    put("2.3283064365386962890625e-10", DEVICES "/power/events/energy-pkg.scale");
    put("Joules", DEVICES "/power/events/energy-pkg.unit");
}

static void show_cpus(void)
{
    put(pm.machine->cpuinfo, "/proc/cpuinfo");
    put("0-7", "/sys/devices/system/cpu/online");
    put("0-7", "/sys/devices/system/cpu/possible");
    if (pm.machine->driver == PM_X86)
        return;
    for (int cpu = 0; cpu < PM_CPU_COUNT; cpu++) {
        bool is_little = pm.machine->pmu_count > 1 && cpu < PM_CPU_COUNT / 2;
        put(is_little ? "446" : "1024", "/sys/devices/system/cpu/cpu%d/cpu_capacity", cpu);
    }
}

static void show_tracepoints(void)
{
    for (const pm_kernel_event *event = pm_kernel_events; event->name; event++) {
        const char *colon = strchr(event->name, ':');
        if (colon)
            put(decimal((int64_t)event->config), TRACING "/events/%.*s/%s/id",
                (int)(colon - event->name), event->name, colon + 1);
    }
}

static void show_process_status(void)
{
    bool root = pm.settings[PERF_MODEL_ROOT];
    int uid = root ? 0 : 1000;
    char text[256];
    snprintf(text, sizeof text,
             "Name:\ttest\nUid:\t%d\t%d\t%d\t%d\nCapEff:\t%s\nNoNewPrivs:\t0\nSeccomp:\t%d\n", uid,
             uid, uid, uid, root ? "000001ffffffffff" : "0000000000000000",
             pm.settings[PERF_MODEL_SECCOMP] ? 2 : 0);
    write_file("/proc/self/status", text);
}

void pm_show_setting(perf_model_setting setting)
{
    const char *value = decimal(pm.settings[setting]);
    switch (setting) {
    case PERF_MODEL_ROOT:
    case PERF_MODEL_SECCOMP:
        show_process_status();
        break;
    case PERF_MODEL_PARANOID:
        write_file(SYSCTL "/perf_event_paranoid", value);
        break;
    case PERF_MODEL_WATCHDOG:
        write_file(SYSCTL "/nmi_watchdog", value);
        break;
    case PERF_MODEL_USER_ACCESS:
        if (pm.machine->driver == PM_ARM)
            write_file(SYSCTL "/perf_user_access", value);
        for (unsigned i = 0; pm.machine->driver == PM_X86 && i < pm.machine->pmu_count; i++)
            put(value, DEVICES "/%s/rdpmc", pm.machine->pmus[i].name);
        break;
    case PERF_MODEL_NO_PERF_EVENT:
        if (pm.settings[setting]) {
            write_file(SYSCTL "/perf_event_paranoid", NULL);
            write_file("/sys/bus/event_source", NULL);
        }
        break;
    default:
        break;
    }
}

void pm_reset_files(void)
{
    write_file("/", NULL);
    put(decimal(PERF_TYPE_SOFTWARE), DEVICES "/software/type");
    put(decimal(PERF_TYPE_TRACEPOINT), DEVICES "/tracepoint/type");
    put(decimal(PERF_TYPE_BREAKPOINT), DEVICES "/breakpoint/type");
    for (unsigned i = 0; i < pm.machine->pmu_count; i++)
        show_core_pmu(&pm.machine->pmus[i]);
    if (pm.machine->driver == PM_X86 && pm.machine->pmu_count > 0)
        show_other_x86_pmus();
    show_cpus();
    show_tracepoints();
    for (int setting = 0; setting < PERF_MODEL_SETTING_COUNT; setting++)
        pm_show_setting((perf_model_setting)setting);
}

static int enter_file_call(const char *path)
{
    int error = pm_enter_call(PERF_MODEL_FILES);
    if (error)
        return error;
    if (pm_out_of_descriptors())
        return -EMFILE;
    bool is_private = below(TRACING, path) || below("/sys/kernel/debug", path);
    return is_private && !pm.settings[PERF_MODEL_ROOT] ? -EACCES : 0;
}

static int read_text(const char *path, char *text, size_t size)
{
    for (const file *entry = files; entry; entry = entry->next) {
        if (below(path, entry->path))
            return -EISDIR;
        if (below(entry->path, path))
            return -ENOTDIR;
        if (strcmp(entry->path, path) == 0) {
            snprintf(text, size, "%s", entry->text);
            size_t length = strlen(text);
            if (length > 0 && text[length - 1] == '\n')
                text[length - 1] = '\0';
            return 0;
        }
    }
    return -ENOENT;
}

int hwt_os_read_text(const char *path, char *text, size_t size)
{
    pm_lock();
    int result = enter_file_call(path);
    if (result == 0)
        result = read_text(path, text, size);
    pm_unlock();
    return result;
}

typedef struct listing {
    unsigned count;
    char names[MAX_NAMES][MAX_PATH];
} listing;

static int list_names(const char *path, listing *list)
{
    for (const file *entry = files; entry; entry = entry->next) {
        if (strcmp(entry->path, path) == 0)
            return -ENOTDIR;
        const char *rest = below(path, entry->path);
        if (!rest)
            continue;
        if (list->count == MAX_NAMES)
            pm_panic("%s has too many entries", path);
        char *name = list->names[list->count];
        snprintf(name, MAX_PATH, "%.*s", (int)strcspn(rest, "/"), rest);
        unsigned first = 0;
        while (strcmp(list->names[first], name) != 0)
            first++;
        list->count += first == list->count;
    }
    return list->count > 0 ? 0 : -ENOENT;
}

static bool is_task_directory(const char *path)
{
    const char *process = below("/proc", path);
    const char *rest = process ? strchr(process, '/') : NULL;
    return rest && strcmp(rest, "/task") == 0;
}

static int list_real_directory(const char *path, hwt_os_visitor *visit, void *context)
{
    DIR *directory = opendir(path);
    if (!directory)
        return -errno;
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (entry->d_name[0] != '.' && !visit(entry->d_name, context))
            break;
    closedir(directory);
    return 0;
}

/* Visitors call the kernel themselves, so they run without the lock, on a copy. */
int hwt_os_list_directory(const char *path, hwt_os_visitor *visit, void *context)
{
    listing list = {0};
    pm_lock();
    int result = enter_file_call(path);
    if (result == 0 && !is_task_directory(path))
        result = list_names(path, &list);
    pm_unlock();

    if (result == 0 && is_task_directory(path))
        return list_real_directory(path, visit, context);
    for (unsigned i = 0; result == 0 && i < list.count; i++)
        if (!visit(list.names[i], context))
            break;
    return result;
}
