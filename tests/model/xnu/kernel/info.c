/* The read-only nodes that describe the machine. */
#include "info.h"

#include <stdio.h>
#include <string.h>

#include "request.h"

struct cpu_id info_native_cpu(void)
{
    return (struct cpu_id){is_intel() ? 7 : 0x0100000c, machine->platform.cpu_subtype,
                           machine->platform.cpu_family};
}

/* Rosetta presents a Westmere. */
static struct cpu_id visible_cpu(void)
{
    return machine->platform.rosetta ? (struct cpu_id){7, 4, 0x573b5eec} : info_native_cpu();
}

static int level_sysctl(struct request *request, unsigned level, const char *node)
{
    uint32_t cpus = 0;
    for (unsigned cpu = 0; cpu < CPU_COUNT; cpu++)
        cpus += machine->cpus[cpu].level == level;
    uint32_t cores = is_intel() ? cpus / 2 : cpus;
    bool fast = level == 0;
    const struct {
        const char *node;
        uint32_t value;
    } numbers[] = {
        {"physicalcpu", cores},
        {"physicalcpu_max", cores},
        {"logicalcpu", cpus},
        {"logicalcpu_max", cpus},
        {"cpusperl2", cpus},
        {"l1icachesize", (fast ? 192U : 128U) << 10},
        {"l1dcachesize", (fast ? 128U : 64U) << 10},
        {"l2cachesize", (fast ? 12U : 4U) << 20},
    };

    if (level >= machine->platform.levels)
        return XNU_ENOENT;
    if (strcmp(node, "name") == 0)
        return request_text(request, machine->platform.level_names[level]);
    for (size_t i = 0; i < LENGTH(numbers); i++)
        if (strcmp(node, numbers[i].node) == 0)
            return request_constant32(request, numbers[i].value);
    return XNU_ENOENT;
}

static int text_sysctl(struct request *request)
{
    const struct platform *platform = &machine->platform;
    char release[16];
    char product[16];
    snprintf(release, sizeof release, "%u.4.0",
             is_gen_b() ? platform->macos - 1 : platform->macos + 9);
    snprintf(product, sizeof product, "%u.4", platform->macos);
    const char *const texts[][2] = {
        {"machdep.cpu.brand_string",
         platform->rosetta ? "VirtualApple @ 2.50GHz" : platform->brand},
        {"hw.machine", is_intel() || platform->rosetta ? "x86_64" : "arm64"},
        {"hw.model", platform->guest ? "VirtualMac2,1" : "Model1,1"},
        {"kern.ostype", "Darwin"},
        {"kern.osrelease", release},
        {"kern.osproductversion", product},
    };
    for (size_t i = 0; i < LENGTH(texts); i++)
        if (strcmp(request->name, texts[i][0]) == 0)
            return request_text(request, texts[i][1]);
    return XNU_ENOENT;
}

int info_sysctl(struct request *request)
{
    const struct platform *platform = &machine->platform;
    const char *name = request->name;
    const struct {
        const char *name;
        uint32_t value;
        bool exists;
    } numbers[] = {
        {"hw.cputype", visible_cpu().type, true},
        {"hw.cpusubtype", visible_cpu().subtype, true},
        {"hw.cpufamily", visible_cpu().family, true},
        {"hw.ncpu", CPU_COUNT, true},
        {"hw.activecpu", CPU_COUNT, true},
        {"hw.logicalcpu", CPU_COUNT, true},
        {"hw.logicalcpu_max", CPU_COUNT, true},
        {"hw.physicalcpu", is_intel() ? CPU_COUNT / 2 : CPU_COUNT, true},
        {"hw.nperflevels", platform->levels, true},
        {"hw.optional.arm64", 1, !is_intel()},
        {"machdep.cpu.model", 94, is_intel()},
        {"kern.hv_vmm_present", platform->guest, true},
        {"kern.monotonic.supported", !platform->guest, is_intel() || !platform->guest},
        {"kern.cpc.secure", 1, !is_intel() && !platform->guest && platform->macos >= 14},
        {"sysctl.proc_translated", platform->rosetta, !is_intel()},
    };
    for (size_t i = 0; i < LENGTH(numbers); i++)
        if (numbers[i].exists && strcmp(name, numbers[i].name) == 0)
            return request_constant32(request, numbers[i].value);

    const size_t digit = strlen("hw.perflevel");
    if (strncmp(name, "hw.perflevel", digit) == 0 && name[digit] && name[digit + 1] == '.')
        return level_sysctl(request, (unsigned)(name[digit] - '0'), name + digit + 2);
    if (strcmp(name, "hw.memsize") == 0)
        return request_constant64(request, UINT64_C(16) << 30);
    return text_sysctl(request);
}
