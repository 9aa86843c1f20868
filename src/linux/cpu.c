#include "linux/cpu.h"

#include "linux/pmu.h"

#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

/* Returns the rest of the first line of /proc/cpuinfo that starts "key<tabs>: ", or NULL. */
static const char *find_field(const char *text, const char *key)
{
    for (const char *line = text; line; line = strchr(line, '\n')) {
        line += strspn(line, "\n");
        const char *rest = hwt_skip_prefix_fold(line, key);
        if (rest && rest[strspn(rest, " \t")] == ':')
            return rest + strspn(rest, " \t:");
    }
    return NULL;
}

static void append_field(char *out, size_t size, const char *text, const char *key)
{
    const char *value = find_field(text, key);
    if (value)
        hwt_append(out, size, "%s%.*s", *out ? "-" : "", (int)strcspn(value, "\n"), value);
}

static bool is_virtual(const char *cpuinfo)
{
    static const char *const makers[] = {"qemu", "kvm", "vmware", "virtual", "xen", "parallels"};
    static const char *const files[] = {"/sys/class/dmi/id/sys_vendor",
                                        "/sys/class/dmi/id/product_name", "/sys/hypervisor/type",
                                        "/sys/firmware/devicetree/base/compatible"};
    if (find_field(cpuinfo, "flags"))
        return strstr(cpuinfo, " hypervisor") != NULL;
    for (size_t f = 0; f < HWT_LENGTH(files); f++) {
        char text[128];
        if (hwt_os_read_text(files[f], text, sizeof text) < 0)
            continue;
        for (size_t m = 0; m < HWT_LENGTH(makers); m++)
            if (hwt_contains_fold(text, makers[m]) || hwt_ends_with_fold(text, "-virt"))
                return true;
    }
    return false;
}

void hwt_linux_identify_cpu(hwtally_cpu *cpu)
{
    static const char *const id_fields[] = {"vendor_id", "cpu family", "model", "CPU implementer",
                                            "CPU part"};
    /* The first CPU's entry is enough, and the kernel makes the others only if they are read. */
    char cpuinfo[3072];
    if (hwt_os_read_text("/proc/cpuinfo", cpuinfo, sizeof cpuinfo) < 0)
        cpuinfo[0] = '\0';
    for (size_t i = 0; i < HWT_LENGTH(id_fields); i++)
        append_field(cpu->id, sizeof cpu->id, cpuinfo, id_fields[i]);
    append_field(cpu->name, sizeof cpu->name, cpuinfo, "model name");
    cpu->is_virtual = is_virtual(cpuinfo);

    struct utsname system;
    if (uname(&system) == 0) {
        hwt_format(cpu->os, sizeof cpu->os, "Linux %s", system.release);
        hwt_copy(cpu->architecture, sizeof cpu->architecture,
                 strcmp(system.machine, "aarch64") == 0 ? "arm64" : system.machine);
    }
    if (!*cpu->name)
        hwt_format(cpu->name, sizeof cpu->name, "%s CPU %s", cpu->architecture, cpu->id);

    char online[HWT_CPU_LIST_SIZE];
    hwt_online_cpus(online);
    cpu->cpu_count = *online ? hwt_cpu_list_count(online) : (uint32_t)sysconf(_SC_NPROCESSORS_ONLN);
    hwt_core_pmus cores;
    hwt_find_core_pmus(&cores);
    cpu->core_type_count = (uint32_t)cores.count;
    for (size_t i = 0; i < cores.count; i++) {
        const hwt_pmu *pmu = &cores.items[i];
        hwt_copy(cpu->core_types[i].name, sizeof cpu->core_types[i].name, pmu->name);
        cpu->core_types[i].cpu_count = *pmu->cpus ? hwt_cpu_list_count(pmu->cpus) : cpu->cpu_count;
        cpu->core_types[i].is_efficiency = pmu->is_efficiency;
    }
}
