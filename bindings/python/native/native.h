/*
 * hwtally._native: the library's public API for Python 3.9 and later, on the stable ABI.
 * hwtally/_native.pyi lists what it offers. Every call holds the GIL throughout.
 */
#ifndef HWTALLY_PYTHON_NATIVE_H
#define HWTALLY_PYTHON_NATIVE_H

#define PY_SSIZE_T_CLEAN
#define Py_LIMITED_API 0x03090000
#include <Python.h>

#include <hwtally.h>

#include <stdbool.h>

/* Python's slots hold functions as object pointers, which POSIX allows. */
/* clang-format off */
#define FUNCTION_SLOT(slot, function) {slot, __extension__(void *)(function)}
/* clang-format on */

/* From Python 3.12's headers, Py_RETURN_NONE takes no reference, which earlier versions need. */
static inline PyObject *new_none(void)
{
    Py_INCREF(Py_None);
    return Py_None;
}

/* These raise hwtally.Error, and return NULL. */
PyObject *raise_error(const hwtally_error *err);
PyObject *raise_misuse(int code, const char *cause, const char *remedy);

/* None for HWTALLY_OK; otherwise it raises. */
PyObject *none_or_raise(int code, const hwtally_error *err);

/* A str, or None for NULL. It suits Py_BuildValue's "N". */
PyObject *text_or_none(const char *text);

/* An "O&" converter from (backend, scope, flags, read method, three paths as bytes or None). The
 * options borrow the paths. */
int parse_options(PyObject *tuple, void *options);

/* Appends item and releases it. If that fails or item is NULL, it clears *list. */
void append_or_clear(PyObject **list, PyObject *item);

/* Returns the type, which the module owns; NULL on failure. */
PyTypeObject *add_type(PyObject *module, PyType_Spec *spec);

/* Ends the tp_dealloc of any of our types. */
void free_object(PyObject *self);

/* Each adds one file's types and functions to the module, and returns 0 or -1. */
int add_handles(PyObject *module);
int add_regions(PyObject *module);
int add_catalog(PyObject *module);
int add_exit(PyObject *module);
int add_heap(PyObject *module);

#endif
