/* The module, and the conversions that its parts share. */
#include "native.h"

#include <string.h>

static PyObject *make_error;

PyObject *text_or_none(const char *text)
{
    if (!text)
        return new_none();
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

static PyObject *raise_parts(int code, const char *cause, const char *remedy, int system_error)
{
    PyObject *error =
        PyObject_CallFunction(make_error, "sNNi", hwtally_error_name(code), text_or_none(cause),
                              text_or_none(remedy), system_error);
    if (error)
        PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_XDECREF(error);
    return NULL;
}

PyObject *raise_error(const hwtally_error *err)
{
    return raise_parts(err->code, err->cause, err->remedy, err->system_error);
}

PyObject *raise_misuse(int code, const char *cause, const char *remedy)
{
    return raise_parts(code, cause, remedy, 0);
}

PyObject *none_or_raise(int code, const hwtally_error *err)
{
    if (code)
        return raise_error(err);
    return new_none();
}

static int parse_path(PyObject *path, void *result)
{
    *(char **)result = NULL;
    return path == Py_None || PyBytes_AsStringAndSize(path, result, NULL) == 0;
}

int parse_options(PyObject *tuple, void *options)
{
    hwtally_options *o = options;
    *o = (hwtally_options)HWTALLY_OPTIONS_INIT;
    return PyArg_ParseTuple(tuple, "IIIIO&O&O&", &o->backend, &o->scope, &o->flags, &o->read_method,
                            parse_path, &o->kperf_path, parse_path, &o->kperfdata_path, parse_path,
                            &o->database_path);
}

void append_or_clear(PyObject **list, PyObject *item)
{
    if (!item || PyList_Append(*list, item) < 0)
        Py_CLEAR(*list);
    Py_XDECREF(item);
}

PyTypeObject *add_type(PyObject *module, PyType_Spec *spec)
{
    PyObject *type = PyType_FromSpec(spec);
    if (type && PyObject_SetAttrString(module, strrchr(spec->name, '.') + 1, type) < 0)
        Py_CLEAR(type);
    return (PyTypeObject *)type;
}

void free_object(PyObject *self)
{
    PyTypeObject *type = Py_TYPE(self);
    (__extension__(freefunc) PyType_GetSlot(type, Py_tp_free))(self);
    Py_DECREF(type);
}

static int add_constants(PyObject *module)
{
#define ADD(name) PyModule_AddIntConstant(module, #name, HWTALLY_##name)
    return PyModule_AddStringConstant(module, "VERSION", hwtally_version()) || ADD(BACKEND_AUTO) ||
           ADD(BACKEND_PERF_EVENT) || ADD(BACKEND_KPC) || ADD(BACKEND_RECOUNT) ||
           ADD(BACKEND_SYSTEM) || ADD(BACKEND_SIMULATOR) || ADD(SCOPE_THREAD) ||
           ADD(SCOPE_PROCESS) || ADD(ALLOW_MISSING) || ADD(ALLOW_MULTIPLEX) || ADD(READ_AUTO) ||
           ADD(READ_SYSCALL) || ADD(READ_DIRECT) || ADD(MAX_REGION_NAME);
}

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "hwtally._native",
                                     .m_size = -1};
    PyObject *errors = PyImport_ImportModule("hwtally._errors");
    make_error = errors ? PyObject_GetAttrString(errors, "error_from_c") : NULL;
    Py_XDECREF(errors);
    PyObject *module = make_error ? PyModule_Create(&definition) : NULL;
    if (module && (add_constants(module) || add_handles(module) || add_regions(module) ||
                   add_catalog(module) || add_exit(module) || add_heap(module)))
        Py_CLEAR(module);
    return module;
}
