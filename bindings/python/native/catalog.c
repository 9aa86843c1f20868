/* The catalogue of events, and the CPU. */
#include "native.h"

static const char *origin_name(uint32_t origin)
{
    static const char *const names[] = {[HWTALLY_ORIGIN_DATABASE] = "database",
                                        [HWTALLY_ORIGIN_KERNEL] = "kernel",
                                        [HWTALLY_ORIGIN_SYSFS] = "sysfs",
                                        [HWTALLY_ORIGIN_VENDOR] = "vendor",
                                        [HWTALLY_ORIGIN_TRACEPOINT] = "tracepoint"};
    return origin < sizeof names / sizeof *names ? names[origin] : NULL;
}

static PyObject *event_to_dict(const hwtally_event *event)
{
    /* clang-format off */
    return Py_BuildValue("{sN sN sN sz sN sI sI sI sN sN sN}",
        "name", text_or_none(event->name),
        "alias", text_or_none(event->alias),
        "description", text_or_none(event->description),
        "origin", origin_name(event->origin),
        "number", event->has_number ? PyLong_FromUnsignedLongLong(event->number)
                                    : new_none(),
        "umask", event->umask,
        "other", event->other,
        "counters", event->counters,
        "is_fixed", PyBool_FromLong(event->is_fixed),
        "fallback", text_or_none(event->fallback),
        "errata", text_or_none(event->errata));
    /* clang-format on */
}

static PyObject *database_to_dict(const hwtally_database *database)
{
    /* clang-format off */
    return Py_BuildValue("{sN sN sN sN sI sI sI}",
        "name", text_or_none(database->name),
        "marketing_name", text_or_none(database->marketing_name),
        "architecture", text_or_none(database->architecture),
        "path", text_or_none(database->path),
        "fixed_counters", database->fixed_counters,
        "configurable_counters", database->configurable_counters,
        "power_counters", database->power_counters);
    /* clang-format on */
}

static void close_catalog(PyObject *capsule)
{
    hwtally_catalog_close(PyCapsule_GetPointer(capsule, "hwtally_catalog"));
}

/* Gives a capsule for find_event, the database, and the events. */
static PyObject *open_catalog(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    hwtally_options options;
    hwtally_catalog *catalog;
    hwtally_error err;
    if (!PyArg_ParseTuple(arguments, "O&", parse_options, &options))
        return NULL;
    if (hwtally_catalog_open(&catalog, &options, &err))
        return raise_error(&err);
    PyObject *capsule = PyCapsule_New(catalog, "hwtally_catalog", close_catalog);
    if (!capsule) {
        hwtally_catalog_close(catalog);
        return NULL;
    }
    PyObject *database = database_to_dict(hwtally_catalog_database(catalog));
    PyObject *events = database ? PyList_New(0) : NULL;
    for (size_t i = 0; events && i < hwtally_catalog_count(catalog); i++)
        append_or_clear(&events, event_to_dict(hwtally_catalog_event(catalog, i)));
    return Py_BuildValue("NNN", capsule, database, events);
}

static PyObject *find_event(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *capsule;
    const char *name;
    if (!PyArg_ParseTuple(arguments, "Os:find", &capsule, &name))
        return NULL;
    const hwtally_catalog *catalog = PyCapsule_GetPointer(capsule, "hwtally_catalog");
    if (!catalog)
        return NULL;
    const hwtally_event *event;
    hwtally_error err;
    return hwtally_catalog_find(catalog, name, &event, &err) ? raise_error(&err)
                                                             : event_to_dict(event);
}

static PyObject *identify_cpu(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(ignored))
{
    hwtally_cpu cpu = {.size = sizeof cpu};
    hwtally_error err;
    if (hwtally_cpu_identify(&cpu, &err))
        return raise_error(&err);
    PyObject *core_types = PyList_New(0);
    for (size_t i = 0; core_types && i < cpu.core_type_count; i++)
        append_or_clear(&core_types,
                        Py_BuildValue("NIN", text_or_none(cpu.core_types[i].name),
                                      cpu.core_types[i].cpu_count,
                                      PyBool_FromLong(cpu.core_types[i].is_efficiency)));
    /* clang-format off */
    return Py_BuildValue("{sN sN sN sN sI sN sN sN}",
        "name", text_or_none(cpu.name),
        "id", text_or_none(cpu.id),
        "architecture", text_or_none(cpu.architecture),
        "os", text_or_none(cpu.os),
        "cpu_count", cpu.cpu_count,
        "is_virtual", PyBool_FromLong(cpu.is_virtual),
        "is_translated", PyBool_FromLong(cpu.is_translated),
        "core_types", core_types);
    /* clang-format on */
}

int add_catalog(PyObject *module)
{
    static PyMethodDef functions[] = {{"open_catalog", open_catalog, METH_VARARGS, NULL},
                                      {"find_event", find_event, METH_VARARGS, NULL},
                                      {"identify_cpu", identify_cpu, METH_NOARGS, NULL},
                                      {0}};
    return PyModule_AddFunctions(module, functions);
}
