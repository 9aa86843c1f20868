/* The public calls that go straight to the platform. */
#include "events/platform.h"

#include "apple/database.h"
#include "base/sized.h"

static bool platform_has_backend(uint32_t backend)
{
    for (size_t i = 0; i < HWT_LENGTH(hwt_platform.backends); i++)
        if (hwt_platform.backends[i].backend == backend)
            return true;
    return backend == HWTALLY_BACKEND_AUTO || backend >= HWTALLY_BACKEND_SYSTEM;
}

int hwt_options_import(hwtally_options *options, const hwtally_options *given, hwtally_error *err)
{
    int code = hwt_sized_import(options, sizeof *options, given, "hwtally_options", err);
    if (code)
        return code;
    const char *wrong = NULL;
    if (options->backend > HWTALLY_BACKEND_SIMULATOR)
        wrong = "backend";
    else if (options->scope > HWTALLY_SCOPE_PROCESS)
        wrong = "scope";
    else if (options->flags & ~(HWTALLY_ALLOW_MISSING | HWTALLY_ALLOW_MULTIPLEX |
                                HWT_DATABASE_AS_INVOKER | HWT_CAUSE_WITHOUT_NAME))
        wrong = "flags";
    else if (options->read_method > HWTALLY_READ_DIRECT)
        wrong = "read_method";
    if (wrong)
        return hwt_fail(err, HWTALLY_ERR_ARGUMENT,
                        "start from HWTALLY_OPTIONS_INIT and use the constants in hwtally.h",
                        "hwtally_options.%s has an unknown value", wrong);
    if (!platform_has_backend(options->backend))
        return hwt_fail(err, HWTALLY_ERR_UNSUPPORTED, "use HWTALLY_BACKEND_AUTO",
                        "%s has no %s back end", hwt_platform.name,
                        hwtally_backend_name(options->backend));
    return HWTALLY_OK;
}

int hwtally_catalog_open(hwtally_catalog **catalog, const hwtally_options *options,
                         hwtally_error *err)
{
    if (!catalog)
        return hwt_fail(err, HWTALLY_ERR_ARGUMENT, "pass the address of a pointer",
                        "hwtally_catalog_open was given NULL for its result");
    *catalog = NULL;
    hwtally_options checked;
    int code = hwt_options_import(&checked, options, err);
    if (code)
        return code;
    if (checked.database_path)
        return hwt_database_read(checked.database_path, checked.flags & HWT_DATABASE_AS_INVOKER,
                                 catalog, err);
    return hwt_platform.open_catalog(catalog, &checked, err);
}

int hwtally_cpu_identify(hwtally_cpu *cpu, hwtally_error *err)
{
    hwtally_cpu found = {0};
    hwt_platform.identify_cpu(&found);
    return hwt_sized_export(cpu, &found, sizeof found, "hwtally_cpu", err);
}

void hwtally_restore(void)
{
    if (hwt_platform.restore)
        hwt_platform.restore();
}
