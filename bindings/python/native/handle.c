/* Handles, snapshots, and the block that reads a handle at each end. */
#include "native.h"

typedef struct snapshot_object {
    PyObject base;
    hwtally_snapshot snapshot;
} snapshot_object;

typedef struct handle_object {
    PyObject base;
    hwtally_counters *counters;
    PyObject *spare; /* the next read's snapshot, or NULL */
    bool is_open;
    /* Calls that are making objects of the library's strings. Any allocation can run a finalizer
     * that closes the handle, so the last of these calls frees it. */
    unsigned users;
} handle_object;

typedef struct block_object {
    PyObject base;
    handle_object *handle; /* while it is open */
    snapshot_object *before, *after;
    bool was_entered;
} block_object;

static PyTypeObject *snapshot_type, *handle_type;

/* NULL if the handle is closed, with an exception. */
static hwtally_counters *counters_of(const handle_object *self)
{
    if (self->is_open)
        return self->counters;
    raise_misuse(HWTALLY_ERR_NOT_RUNNING, "the counters were used after they were closed",
                 "open new ones with hwtally.Counters");
    return NULL;
}

static void free_if_unused(handle_object *self)
{
    if (self->is_open || self->users)
        return;
    hwtally_close(self->counters);
    self->counters = NULL;
}

static PyObject *handle_open(handle_object *self, PyObject *arguments)
{
    const char *events;
    hwtally_options options;
    hwtally_error err;
    if (!PyArg_ParseTuple(arguments, "sO&", &events, parse_options, &options))
        return NULL;
    if (self->counters)
        return raise_misuse(HWTALLY_ERR_ARGUMENT, "the counters are open already",
                            "make another hwtally.Counters");
    int code = hwtally_open(&self->counters, events, &options, &err);
    if (!code)
        code = hwtally_start(self->counters, &err);
    self->is_open = !code;
    free_if_unused(self);
    return none_or_raise(code, &err);
}

static PyObject *handle_start(handle_object *self, PyObject *Py_UNUSED(ignored))
{
    hwtally_error err;
    return counters_of(self) ? none_or_raise(hwtally_start(self->counters, &err), &err) : NULL;
}

static PyObject *handle_stop(handle_object *self, PyObject *Py_UNUSED(ignored))
{
    hwtally_error err;
    return counters_of(self) ? none_or_raise(hwtally_stop(self->counters, &err), &err) : NULL;
}

static PyObject *handle_close(handle_object *self, PyObject *Py_UNUSED(ignored))
{
    self->is_open = false;
    free_if_unused(self);
    return new_none();
}

static void handle_dealloc(handle_object *self)
{
    hwtally_close(self->counters);
    Py_XDECREF(self->spare);
    free_object(&self->base);
}

/* Returns false, with an exception, if the read failed. Only a delta can say why. */
static bool read_into(const handle_object *self, snapshot_object *into)
{
    if (!counters_of(self))
        return false;
    if (hwtally_read(self->counters, &into->snapshot) == HWTALLY_OK)
        return true;
    hwtally_value values[HWTALLY_MAX_EVENTS];
    hwtally_error err = {HWTALLY_ERR_SYSTEM, 0, "the counters could not be read", "try again"};
    hwtally_totals(self->counters, &into->snapshot, values, HWTALLY_MAX_EVENTS, &err);
    raise_error(&err);
    return false;
}

/* It is zeroed, so its pages have been touched. */
static PyObject *new_snapshot(void)
{
    return PyType_GenericAlloc(snapshot_type, 0);
}

/* Snapshots are made two at a time, so that no allocation falls between a pair of reads. */
static PyObject *handle_read(handle_object *self, PyObject *Py_UNUSED(ignored))
{
    PyObject *snapshot = self->spare;
    self->spare = snapshot ? NULL : new_snapshot();
    if (!snapshot && self->spare)
        snapshot = new_snapshot();
    if (snapshot && !read_into(self, (snapshot_object *)snapshot))
        Py_CLEAR(snapshot);
    return snapshot;
}

static PyObject *count_or_none(bool is_known, uint64_t count)
{
    if (!is_known)
        return new_none();
    return PyLong_FromUnsignedLongLong(count);
}

static const char *modes_name(uint32_t modes)
{
    bool user = modes & HWTALLY_MODE_USER, kernel = modes & HWTALLY_MODE_KERNEL;
    return user && kernel ? "user+kernel" : user ? "user" : kernel ? "kernel" : NULL;
}

static PyObject *value_to_dict(const hwtally_counters *counters, size_t index,
                               const hwtally_value *value)
{
    hwtally_event_info info = {.size = sizeof info};
    hwtally_error err;
    if (hwtally_describe(counters, index, &info, &err))
        return raise_error(&err);
    bool is_known = value->status != HWTALLY_UNAVAILABLE;
    /* clang-format off */
    return Py_BuildValue("{sN sN ss ss sN sN sN sz sz sd sN}",
        "name", text_or_none(info.name),
        "count", count_or_none(is_known, value->count),
        "status", hwtally_status_name(value->status),
        "unit", info.unit,
        "reason", text_or_none(value->reason),
        "remedy", text_or_none(value->remedy),
        "native", text_or_none(info.native),
        "backend", info.backend ? hwtally_backend_name(info.backend) : NULL,
        "modes", is_known ? modes_name(value->modes) : NULL,
        "coverage", value->coverage,
        "efficiency_count", count_or_none(is_known && value->has_core_split,
                                          value->efficiency_count));
    /* clang-format on */
}

/* With one snapshot it gives the totals since the start. */
static PyObject *handle_values(handle_object *self, PyObject *arguments)
{
    snapshot_object *first, *second = NULL;
    if (!PyArg_ParseTuple(arguments, "O!|O!:delta", snapshot_type, &first, snapshot_type,
                          &second) ||
        !counters_of(self))
        return NULL;
    hwtally_value values[HWTALLY_MAX_EVENTS];
    hwtally_error err;
    if (second ? hwtally_delta(self->counters, &first->snapshot, &second->snapshot, values,
                               HWTALLY_MAX_EVENTS, &err)
               : hwtally_totals(self->counters, &first->snapshot, values, HWTALLY_MAX_EVENTS, &err))
        return raise_error(&err);
    size_t count = hwtally_event_count(self->counters);
    self->users++;
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < count; i++)
        append_or_clear(&list, value_to_dict(self->counters, i, &values[i]));
    self->users--;
    free_if_unused(self);
    return list;
}

static PyObject *handle_backend(handle_object *self, void *Py_UNUSED(closure))
{
    return counters_of(self) ? text_or_none(hwtally_backend_name(hwtally_backend(self->counters)))
                             : NULL;
}

static PyObject *handle_is_running(handle_object *self, void *Py_UNUSED(closure))
{
    return PyBool_FromLong(self->is_open && hwtally_is_running(self->counters));
}

/* The subclass's _begin gives the handle and the result. The read comes last. */
static PyObject *block_enter(block_object *self, PyObject *Py_UNUSED(ignored))
{
    if (self->was_entered)
        return raise_misuse(HWTALLY_ERR_ARGUMENT, "one count() was entered twice",
                            "call count() again for each with statement");
    self->was_entered = true;
    self->before = (snapshot_object *)new_snapshot();
    self->after = self->before ? (snapshot_object *)new_snapshot() : NULL;
    PyObject *pair = self->after ? PyObject_CallMethod(&self->base, "_begin", NULL) : NULL;
    handle_object *handle;
    PyObject *result;
    if (!pair || !PyArg_ParseTuple(pair, "O!O", handle_type, &handle, &result)) {
        Py_XDECREF(pair);
        return NULL;
    }
    Py_INCREF(&handle->base);
    Py_INCREF(result);
    Py_DECREF(pair);
    if (read_into(handle, self->before)) {
        self->handle = handle;
        return result;
    }
    Py_DECREF(&handle->base);
    Py_DECREF(result);
    return NULL;
}

/* The read comes first. If it fails, the subclass's _end learns why from its delta. */
static PyObject *block_exit(block_object *self, PyObject *arguments)
{
    handle_object *handle = self->handle;
    if (!handle)
        return raise_misuse(HWTALLY_ERR_ARGUMENT, "a count() was left that was not open",
                            "use it in a with statement");
    if (handle->is_open)
        hwtally_read(handle->counters, &self->after->snapshot);
    self->handle = NULL;
    bool has_raised = PyTuple_Size(arguments) > 0 && PyTuple_GetItem(arguments, 0) != Py_None;
    return PyObject_CallMethod(&self->base, "_end", "NOON", handle, self->before, self->after,
                               PyBool_FromLong(has_raised));
}

static void block_dealloc(block_object *self)
{
    Py_XDECREF((PyObject *)self->handle);
    Py_XDECREF((PyObject *)self->before);
    Py_XDECREF((PyObject *)self->after);
    free_object(&self->base);
}

static PyMethodDef handle_methods[] = {
    {"_open", (PyCFunction)handle_open, METH_VARARGS, NULL},
    {"_values", (PyCFunction)handle_values, METH_VARARGS, NULL},
    {"start", (PyCFunction)handle_start, METH_NOARGS,
     "start($self)\n--\n\nCounts again after stop(). Earlier snapshots do not pair with later "
     "ones."},
    {"stop", (PyCFunction)handle_stop, METH_NOARGS,
     "stop($self)\n--\n\nStops counting, and puts back what starting changed in the machine."},
    {"close", (PyCFunction)handle_close, METH_NOARGS,
     "close($self)\n--\n\nStops and frees the counters. Any thread may call it, more than once."},
    {"read", (PyCFunction)handle_read, METH_NOARGS,
     "read($self)\n--\n\nTakes a Snapshot, for delta() or totals()."},
    {0}};

static PyGetSetDef handle_properties[] = {
    {"backend", (getter)handle_backend, NULL, "The main back end, such as 'perf_event'.", NULL},
    {"is_running", (getter)handle_is_running, NULL, "False once stopped or closed.", NULL},
    {0}};

static PyMethodDef block_methods[] = {{"__enter__", (PyCFunction)block_enter, METH_NOARGS, NULL},
                                      {"__exit__", (PyCFunction)block_exit, METH_VARARGS, NULL},
                                      {0}};

int add_handles(PyObject *module)
{
    static PyType_Slot snapshot_slots[] = {
        {Py_tp_doc, "The counters at one moment, from Counters.read(). It is opaque."}, {0}};
    static PyType_Slot handle_slots[] = {FUNCTION_SLOT(Py_tp_dealloc, handle_dealloc),
                                         {Py_tp_methods, handle_methods},
                                         {Py_tp_getset, handle_properties},
                                         {0}};
    static PyType_Slot block_slots[] = {
        FUNCTION_SLOT(Py_tp_dealloc, block_dealloc), {Py_tp_methods, block_methods}, {0}};
    static PyType_Spec snapshot = {"hwtally._native.Snapshot", sizeof(snapshot_object), 0,
                                   Py_TPFLAGS_DEFAULT, snapshot_slots};
    static PyType_Spec handle = {"hwtally._native.Handle", sizeof(handle_object), 0,
                                 Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, handle_slots};
    static PyType_Spec block = {"hwtally._native.Block", sizeof(block_object), 0,
                                Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, block_slots};
    snapshot_type = add_type(module, &snapshot);
    handle_type = snapshot_type ? add_type(module, &handle) : NULL;
    return handle_type && add_type(module, &block) ? 0 : -1;
}
