/* The context manager of a region, and the calls that switch regions on and report them. */
#include "native.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct region_object {
    PyObject base;
    PyObject *name;   /* bytes */
    const char *text; /* name's */
    uint64_t items;
    /* For telling when calls overlap. The depth is 0 unless just one call is open. */
    size_t open_calls, depth;
} region_object;

/* What this process knows of regions. The environment is read at the first mark. */
static enum { UNKNOWN, OFF, ON } state;

/* Regions that are open on this thread, while they are on. */
static _Thread_local size_t thread_depth;

static void forget_state(void)
{
    state = UNKNOWN;
}

/* Returns false with an exception. */
static bool learn_state(void)
{
    state = hwtally_regions_are_enabled() ? ON : OFF;
    if (state == OFF)
        return true;
    PyObject *module = PyImport_ImportModule("hwtally._exit");
    PyObject *result = module ? PyObject_CallMethod(module, "watch", NULL) : NULL;
    Py_XDECREF(module);
    Py_XDECREF(result);
    return result;
}

static int set_items(region_object *self, PyObject *value, void *Py_UNUSED(closure))
{
    if (!value) {
        PyErr_SetString(PyExc_AttributeError, "items cannot be deleted; set it to 0");
        return -1;
    }
    PyObject *number = PyNumber_Index(value);
    if (!number)
        return -1;
    unsigned long long items = PyLong_AsUnsignedLongLong(number);
    Py_DECREF(number);
    if (PyErr_Occurred()) {
        PyErr_SetString(PyExc_ValueError, "items must be from 0 to 2**64 - 1");
        return -1;
    }
    self->items = items;
    return 0;
}

static PyObject *get_items(region_object *self, void *Py_UNUSED(closure))
{
    return PyLong_FromUnsignedLongLong(self->items);
}

static PyObject *get_name(region_object *self, void *Py_UNUSED(closure))
{
    return text_or_none(self->text);
}

static PyObject *region_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {"name", "items", NULL};
    PyObject *items = NULL, *name = !keywords && PyTuple_Size(arguments) == 1
                                        ? PyTuple_GetItem(arguments, 0)
                                        : NULL;
    /* The parser would be a third of the cost of a region that is switched off. */
    if (!(name && PyUnicode_CheckExact(name)) &&
        !PyArg_ParseTupleAndKeywords(arguments, keywords, "U|O:region", names, &name, &items))
        return NULL;
    region_object *self = (region_object *)PyType_GenericAlloc(type, 0);
    if (!self)
        return NULL;
    char *text = NULL;
    self->name = PyUnicode_AsUTF8String(name);
    if (!self->name || PyBytes_AsStringAndSize(self->name, &text, NULL) < 0 ||
        (items && set_items(self, items, NULL) < 0)) {
        Py_DECREF(&self->base);
        return NULL;
    }
    self->text = text;
    return &self->base;
}

static void region_dealloc(region_object *self)
{
    Py_XDECREF(self->name);
    free_object(&self->base);
}

static PyObject *region_enter(region_object *self, PyObject *Py_UNUSED(ignored))
{
    if (state == UNKNOWN && !learn_state())
        return NULL;
    Py_INCREF(&self->base);
    if (state == ON) {
        thread_depth++;
        self->depth = self->open_calls++ ? 0 : thread_depth;
        hwtally_begin(self->text);
    }
    return &self->base;
}

/* The library cannot tell two tasks that interleave one name from a recursion. */
static PyObject *region_exit(region_object *self, PyObject *Py_UNUSED(arguments))
{
    if (!self->open_calls)
        return new_none();
    if (state == UNKNOWN && !learn_state())
        return NULL;
    hwtally_end_items(self->text, self->items);
    self->open_calls--;
    bool is_out_of_order = self->depth && self->depth != thread_depth;
    thread_depth -= thread_depth > 0;
    if (is_out_of_order &&
        PyErr_WarnFormat(PyExc_RuntimeWarning, 1,
                         "the region '%.200s' overlaps another, so the counts of both are wrong; "
                         "around an await or a yield, use hwtally.region as a decorator",
                         self->text) < 0)
        return NULL;
    return new_none();
}

static PyObject *enable_regions(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *events;
    hwtally_options options;
    hwtally_error err;
    if (!PyArg_ParseTuple(arguments, "zO&", &events, parse_options, &options))
        return NULL;
    forget_state();
    return none_or_raise(hwtally_regions_enable(events, &options, &err), &err);
}

static PyObject *regions_are_enabled(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(ignored))
{
    return state != UNKNOWN || learn_state() ? PyBool_FromLong(state == ON) : NULL;
}

static PyObject *save_regions(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *path;
    hwtally_error err;
    return PyArg_ParseTuple(arguments, "y", &path)
               ? none_or_raise(hwtally_regions_save(path, &err), &err)
               : NULL;
}

static PyObject *region_table(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(ignored))
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return PyErr_NoMemory();
    hwtally_error err;
    int code = hwtally_regions_print(out, &err);
    bool is_whole = fclose(out) == 0 && text;
    PyObject *table = code ? raise_error(&err) : is_whole ? text_or_none(text) : PyErr_NoMemory();
    free(text);
    return table;
}

int add_regions(PyObject *module)
{
    static PyMethodDef methods[] = {{"__enter__", (PyCFunction)region_enter, METH_NOARGS, NULL},
                                    {"__exit__", (PyCFunction)region_exit, METH_VARARGS, NULL},
                                    {0}};
    static PyGetSetDef properties[] = {
        {"name", (getter)get_name, NULL, "The region's name.", NULL},
        {"items", (getter)get_items, (setter)set_items,
         "How many items a call deals with, for counts per item. It is read as the call ends.",
         NULL},
        {0}};
    static PyType_Slot slots[] = {FUNCTION_SLOT(Py_tp_new, region_new),
                                  FUNCTION_SLOT(Py_tp_dealloc, region_dealloc),
                                  {Py_tp_methods, methods},
                                  {Py_tp_getset, properties},
                                  {0}};
    static PyType_Spec spec = {"hwtally._native.Region", sizeof(region_object), 0,
                               Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};
    static PyMethodDef functions[] = {
        {"enable_regions", enable_regions, METH_VARARGS, NULL},
        {"regions_are_enabled", regions_are_enabled, METH_NOARGS, NULL},
        {"save_regions", save_regions, METH_VARARGS, NULL},
        {"region_table", region_table, METH_NOARGS, NULL},
        {0}};
    if (pthread_atfork(NULL, NULL, forget_state)) {
        PyErr_NoMemory();
        return -1;
    }
    return add_type(module, &spec) ? PyModule_AddFunctions(module, functions) : -1;
}
