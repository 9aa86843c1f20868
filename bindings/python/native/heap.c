/*
 * Giving each test the same heap to start from.
 *
 * What an allocation costs depends on the holes that earlier code has left, such as by compiling a
 * module that the next run finds cached. That can move a test's instructions by 5%. So the holes
 * are filled with blocks, which are held while the test runs.
 *
 * This knows the sizes of CPython's pools and glibc's bins. With other allocators it only does
 * less.
 */
#include "native.h"

#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

enum { STEP = 16, LARGEST_POOLED = 512, POOL_HEADER = 48 };

/* Lists through each block's first word. */
static void *pooled_blocks, *malloc_blocks;

static size_t held_bytes;

/* Returns false once there is no more to be had. */
static bool hold(void **list, void *(*allocate)(size_t), size_t size)
{
    enum { MOST_BYTES = 256 << 20 };
    void **block = held_bytes < MOST_BYTES ? allocate(size) : NULL;
    if (!block)
        return false;
    *block = *list;
    *list = block;
    held_bytes += size;
    return true;
}

static void release(void **list, void (*free_block)(void *))
{
    while (*list) {
        void *block = *list;
        *list = *(void **)block;
        free_block(block);
    }
}

/* Allocates until `span` bytes have come in ascending order, as only unused memory gives them. */
static void fill_pools(size_t size, size_t span)
{
    uintptr_t start = 0, previous = 0;
    while (hold(&pooled_blocks, PyObject_Malloc, size)) {
        uintptr_t address = (uintptr_t)pooled_blocks;
        if (address - previous > 2 * size + POOL_HEADER)
            start = address;
        if (address - start >= span)
            return;
        previous = address;
    }
}

#ifdef __GLIBC__

/* The free bytes at the heap's end, which change only when no hole could serve a request. */
static size_t top_size(void)
{
#if __GLIBC_PREREQ(2, 33)
    return mallinfo2().keepcost;
#else
    return (size_t)mallinfo().keepcost;
#endif
}

static void fill_bins(size_t size)
{
    enum { LARGEST_BATCH = 64 << 10 };
    size_t top = top_size(), batch = 1;
    do {
        for (size_t i = 0; i < batch; i++)
            if (!hold(&malloc_blocks, malloc, size))
                return;
        batch *= batch * size < LARGEST_BATCH ? 2 : 1;
    } while (top_size() == top);
}

/* Leaves `size` bytes free at the heap's end, since growing the heap during a test could make a
 * hole. Returns false if malloc does not use that heap, as on another thread. */
static bool make_room(size_t size)
{
    do {
        void *volatile block = malloc(size);
        free(block);
    } while (top_size() < size && hold(&malloc_blocks, malloc, size));
    return top_size() >= size;
}

static void fill_malloc(void)
{
    enum { LARGEST_CACHED = 1032, LARGEST_UNMAPPED = 32 << 20 };
    /* Left alone, these follow the largest block that has been freed. This is where they end. */
    mallopt(M_MMAP_THRESHOLD, LARGEST_UNMAPPED);
    mallopt(M_TRIM_THRESHOLD, 2 * LARGEST_UNMAPPED);
    /* This also merges the holes that touch. */
    malloc_trim(0);
    if (!make_room(LARGEST_UNMAPPED / 2))
        return;
    for (size_t size = 64 << 10; size > LARGEST_CACHED; size /= 2)
        fill_bins(size);
    for (size_t size = LARGEST_CACHED; size > STEP; size -= STEP)
        fill_bins(size);
}

#else

static void fill_malloc(void)
{
}

#endif

static PyObject *fill_heap(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    Py_ssize_t pool, arena;
    if (!PyArg_ParseTuple(arguments, "nn", &pool, &arena))
        return NULL;
    fill_pools(LARGEST_POOLED, (size_t)(arena - 2 * pool));
    for (size_t size = STEP; size <= LARGEST_POOLED; size += STEP)
        fill_pools(size, (size_t)pool);
    fill_malloc();
    return new_none();
}

static PyObject *release_heap(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(ignored))
{
    release(&malloc_blocks, free);
    release(&pooled_blocks, PyObject_Free);
    held_bytes = 0;
    return new_none();
}

int add_heap(PyObject *module)
{
    static PyMethodDef functions[] = {{"fill_heap", fill_heap, METH_VARARGS, NULL},
                                      {"release_heap", release_heap, METH_NOARGS, NULL},
                                      {0}};
    return PyModule_AddFunctions(module, functions);
}
