#include "apple/machine.h"

#include "apple/database.h"
#include "events/platform.h"
#include "os/apple_paths.h"
#include "os/darwin.h"

#include <hwtally/apple.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MACH_CPU_ARM = 12, MACH_CPU_FAMILY_MASK = 0xff };

int hwt_sysctl_u32(const char *name, uint32_t *value)
{
    size_t size = sizeof *value;
    *value = 0;
    return hwt_os_sysctl(name, value, &size, NULL, 0);
}

int hwt_sysctl_text(const char *name, char *text, size_t size)
{
    memset(text, 0, size--);
    return hwt_os_sysctl(name, text, &size, NULL, 0);
}

int hwt_apple_is_translated(bool *translated)
{
    uint32_t value;
    int error = hwt_sysctl_u32("sysctl.proc_translated", &value);
    *translated = value != 0;
    return error == ENOENT ? 0 : error;
}

int hwt_apple_is_arm(bool *is_arm)
{
    uint32_t type;
    int error = hwt_sysctl_u32("hw.cputype", &type);
    *is_arm = (type & MACH_CPU_FAMILY_MASK) == MACH_CPU_ARM;
    return error || *is_arm ? error : hwt_apple_is_translated(is_arm);
}

void hwt_apple_explain_no_pmu(hwtally_error *err)
{
    uint32_t is_virtual;
    if (hwt_sysctl_u32("kern.hv_vmm_present", &is_virtual) == 0 && !is_virtual)
        hwt_set_error(err, HWTALLY_ERR_NO_PMU, 0, HWT_REPORT_BUG,
                      "this Mac's kernel does not offer its hardware counters");
    else
        hwt_set_error(err, HWTALLY_ERR_NO_PMU, 0, "run on the Mac itself; times are still measured",
                      "this Mac is a virtual machine, and has no hardware counters");
}

int hwt_apple_core_types(hwtally_cpu *cpu)
{
    uint32_t levels;
    int error = hwt_sysctl_u32("hw.nperflevels", &levels);
    if (error)
        return error == ENOENT ? 0 : error;
    for (uint32_t i = 0; i < levels && i < HWTALLY_MAX_CORE_TYPES && !error; i++) {
        hwtally_core_type *type = &cpu->core_types[cpu->core_type_count++];
        char name[48];
        hwt_format(name, sizeof name, "hw.perflevel%u.name", i);
        error = hwt_sysctl_text(name, type->name, sizeof type->name);
        /* macOS 12 has the levels but not their names. */
        if (error == ENOENT) {
            bool is_slowest = i > 0 && i == levels - 1;
            hwt_copy(type->name, sizeof type->name, is_slowest ? "Efficiency" : "Performance");
            error = 0;
        }
        type->is_efficiency = levels > 1 && hwt_equal_fold(type->name, "Efficiency");
    }
    return error;
}

static int read_cpu_id(char *id, size_t size, uint32_t *type, uint32_t *family)
{
    uint32_t subtype = 0;
    *family = 0;
    int error = hwt_sysctl_u32("hw.cputype", type);
    if (!error)
        error = hwt_sysctl_u32("hw.cpusubtype", &subtype);
    if (!error)
        error = hwt_sysctl_u32("hw.cpufamily", family);
    hwt_format(id, size, "cpu_%x_%x_%x", *type, subtype, *family);
    return error;
}

void hwt_apple_identify_cpu(hwtally_cpu *cpu)
{
    uint32_t type, family;
    char version[32];
    bool translated;
    read_cpu_id(cpu->id, sizeof cpu->id, &type, &family);
    hwt_copy(cpu->architecture, sizeof cpu->architecture,
             (type & MACH_CPU_FAMILY_MASK) == MACH_CPU_ARM ? "arm64" : "x86_64");
    hwt_sysctl_text("machdep.cpu.brand_string", cpu->name, sizeof cpu->name);
    hwt_sysctl_text("kern.osproductversion", version, sizeof version);
    hwt_format(cpu->os, sizeof cpu->os, "macOS %s", version);
    hwt_sysctl_u32("hw.ncpu", &cpu->cpu_count);
    hwt_sysctl_u32("kern.hv_vmm_present", &cpu->is_virtual);
    hwt_apple_is_translated(&translated);
    cpu->is_translated = translated;
    hwt_apple_core_types(cpu);
    for (uint32_t i = 0; i < cpu->core_type_count; i++) {
        char name[48];
        hwt_format(name, sizeof name, "hw.perflevel%u.logicalcpu", i);
        hwt_sysctl_u32(name, &cpu->core_types[i].cpu_count);
    }
}

bool hwt_apple_may_use_kpc(void)
{
    uint32_t classes;
    int error = hwt_sysctl_u32("kpc.counting", &classes);
    return !error || error == EBUSY;
}

/*
 * kperfdata looks in $KPEP_DB_PATH first, so with root it would read a file of anyone's choosing,
 * and its selectors would be programmed. So this fallback is refused while the variable is set.
 */
static int ask_kperfdata(const char *path, hwtally_catalog **catalog, hwtally_error *err)
{
    if (getenv("KPEP_DB_PATH"))
        return hwt_fail(err, HWTALLY_ERR_DATABASE, "", "KPEP_DB_PATH is set, and is not honoured");
    hwtally_kperfdata *kperfdata;
    int code = hwtally_kperfdata_open(&kperfdata, path, err);
    if (code)
        return code;
    struct kpep_db *db = NULL;
    void *plist = NULL;
    size_t size = 0;
    if (!kperfdata->kpep_db_serialize)
        code = hwt_fail(err, HWTALLY_ERR_DATABASE, "", "kperfdata lacks kpep_db_serialize");
    if (!code)
        code = hwtally_kpep_error(kperfdata->kpep_db_create(NULL, &db), err);
    if (!code)
        code = hwtally_kpep_error(kperfdata->kpep_db_serialize(db, &plist, &size), err);
    hwt_bytes bytes = {code ? NULL : calloc(1, size + 1), size};
    if (bytes.data) {
        memcpy(bytes.data, plist, size);
        code = hwt_database_parse(bytes, "kperfdata.framework", catalog, err);
    } else if (!code) {
        code = hwt_fail_no_memory(err);
    }
    free(plist);
    if (db)
        kperfdata->kpep_db_free(db);
    hwtally_kperfdata_close(kperfdata);
    return code;
}

int hwt_apple_open_catalog(hwtally_catalog **catalog, const hwtally_options *options,
                           hwtally_error *err)
{
    if (options->database_path)
        return hwt_database_read(options->database_path, options->flags & HWT_DATABASE_AS_INVOKER,
                                 catalog, err);

    char id[64], path[HWT_APPLE_PATH_SIZE];
    uint32_t type, family;
    bool translated;
    int error = hwt_apple_is_translated(&translated);
    if (!error)
        error = read_cpu_id(id, sizeof id, &type, &family);
    if (error)
        return hwt_fail_errno(err, HWTALLY_ERR_SYSTEM, error, HWT_REPORT_BUG,
                              "the CPU could not be identified");
    if (translated)
        return hwt_fail(err, HWTALLY_ERR_UNSUPPORTED, "build the program for arm64",
                        "under Rosetta the real CPU is hidden, and so are its events");

    hwtally_error why;
    hwt_os_apple_path(HWT_PLACE_DATABASES, path);
    hwt_append(path, sizeof path, "/%s.plist", id);
    int code = hwt_database_read(path, false, catalog, &why);
    if (code == HWTALLY_ERR_DATABASE && why.system_error) {
        code = ask_kperfdata(options->kperfdata_path, catalog, &why);
        if (code && code != HWTALLY_ERR_NO_MEMORY)
            return hwt_fail(err, HWTALLY_ERR_DATABASE,
                            "update macOS, or name a database with database_path or --db",
                            "there is no event database at %.200s, and %.250s", path, why.cause);
    }
    if (code)
        return hwt_pass_error(err, &why);
    (*catalog)->cpu_family = family;
    return HWTALLY_OK;
}

pid_t hwt_trace_holder(char *name, size_t size)
{
    uint32_t state = 0, owner = 0;
    hwt_sysctl_u32("ktrace.state", &state);
    if (state != HWT_KTRACE_FOREGROUND || hwt_sysctl_u32("ktrace.owning_pid", &owner) || !owner ||
        (pid_t)owner == getpid())
        return 0;
    /* ktrace.owning_pid keeps naming a dead owner until another process takes the trace. */
    int error = hwt_os_process_name((pid_t)owner, name, size);
    if (error && hwt_sysctl_text("ktrace.configured_by", name, size))
        hwt_copy(name, size, "another tool");
    return error == ESRCH ? 0 : (pid_t)owner;
}
