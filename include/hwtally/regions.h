/*
 * Named regions: what one part of a program costs.
 *
 *     hwtally_begin("probe");
 *     ...
 *     hwtally_end("probe");
 *
 * They need no set-up, and do next to nothing until one of these switches them on:
 *
 *     hwtally stat --regions ./prog
 *     HWTALLY_EVENTS=cycles,instructions HWTALLY_JSON=out.json ./prog
 *     hwtally_regions_enable("cycles,instructions", NULL, &err);
 *
 * Regions nest and recurse, on any thread; each ends on the thread that began it. A region is known
 * by its text and those of the regions around it. A forked child starts with none.
 *
 * A region must not span a coroutine's suspension: it would count whatever else the thread runs
 * meanwhile. End it before suspending, and begin it again after.
 *
 * On x86-64 and arm64, each call here needs at most 4 KiB of its caller's stack, and so do the end
 * of a thread and the report at exit. Larger jobs run on a stack that the library maps.
 *
 * Mistakes never stop the program. A mismatched end, a region left open and going past a limit are
 * warnings in the report. None of these calls may be made from a signal handler.
 *
 * Define HWTALLY_NO_REGIONS to compile the marks out; their arguments are then not evaluated.
 */
#ifndef HWTALLY_REGIONS_H
#define HWTALLY_REGIONS_H

#include <hwtally/counters.h>

#include <stdio.h>

#define HWTALLY_MAX_REGION_NAME 1024 /* bytes */
#define HWTALLY_MAX_REGION_DEPTH 256
#define HWTALLY_MAX_REGIONS 65536

/* The name's buffer need not outlive the call. */
HWTALLY_API void hwtally_begin(const char *name);
HWTALLY_API void hwtally_end(const char *name);

/* Also says how many items this call dealt with, for counts per item. */
HWTALLY_API void hwtally_end_items(const char *name, uint64_t items);

/*
 * For hot loops: a name that has been looked up once. It is never NULL, needs no freeing, suits any
 * thread, and may be got while regions are off. It stands for the same region as its text does.
 */
typedef struct hwtally_region hwtally_region;
HWTALLY_API const hwtally_region *hwtally_region_get(const char *name);
HWTALLY_API void hwtally_region_begin(const hwtally_region *region);
HWTALLY_API void hwtally_region_end(const hwtally_region *region);
HWTALLY_API void hwtally_region_end_items(const hwtally_region *region, uint64_t items);

/*
 * Switches regions on, for the rest of the process. NULL events means those of the environment if
 * it has switched regions on, and otherwise the defaults. Once they are on, other events give
 * HWTALLY_ERR_CONFLICT. Nothing is printed or saved unless you, or the environment, ask.
 *
 * options may be NULL, which allows missing events and multiplexing. The scope must be a thread's.
 */
HWTALLY_API int hwtally_regions_enable(const char *events, const hwtally_options *options,
                                       hwtally_error *err);

/* 1 if regions are on, else 0. */
HWTALLY_API int hwtally_regions_are_enabled(void);

/* These cover the calls that have ended so far, on all threads. Any thread may call them. In the
 * path, %p, %h and %r stand for the pid, the host and the MPI rank; "-" is standard output. Under
 * sudo the file is written with the rights of the user who ran it. */
HWTALLY_API int hwtally_regions_print(FILE *out, hwtally_error *err);
HWTALLY_API int hwtally_regions_save(const char *path, hwtally_error *err);

/*
 * Makes now the report that the environment asks for at exit, for a process that is about to leave
 * by _exit or exec. Only the first call, or exit, makes it. Make no marks afterwards. It does
 * nothing if the process has made no mark, or if the environment did not switch regions on.
 */
HWTALLY_API void hwtally_regions_finish(void);

/* The regions as data. What a report hands out is valid until it is closed; closing accepts NULL.
 */
typedef struct hwtally_report hwtally_report;
HWTALLY_API int hwtally_report_open(hwtally_report **report, hwtally_error *err);
HWTALLY_API void hwtally_report_close(hwtally_report *report);

typedef struct hwtally_region_info {
    size_t size; /* set this to sizeof(hwtally_region_info) */
    const char *name;
    uint64_t calls, items;
    uint64_t threads;
    uint32_t depth;        /* 0 at the top */
    uint32_t is_too_short; /* 1 if the marks themselves are over a tenth of what it counted */
} hwtally_region_info;

/* Regions come in program order, each followed by those inside it. */
HWTALLY_API size_t hwtally_report_count(const hwtally_report *report);
HWTALLY_API int hwtally_report_region(const hwtally_report *report, size_t index,
                                      hwtally_region_info *info, hwtally_error *err);

/* The index of the first region of this name, or -1. */
HWTALLY_API int hwtally_report_find(const hwtally_report *report, const char *name);

/* An event's total over calls and threads, and the part of it outside inner regions. Either result
 * may be NULL. */
HWTALLY_API int hwtally_report_value(const hwtally_report *report, size_t index, const char *event,
                                     hwtally_value *total, uint64_t *self, hwtally_error *err);

/* NULL after the last. */
HWTALLY_API const char *hwtally_report_warning(const hwtally_report *report, size_t index);

/*
 * HWTALLY_REGION("name"); marks a region that ends with the enclosing block, in C or C++. It is
 * made of these two. The first gives the library's own copy of the name, or NULL if nothing began.
 */
HWTALLY_API const char *hwtally_block_begin(const char *name);
HWTALLY_API void hwtally_block_end(const char *const *name);

/* Names that end in an underscore are not for use outside these headers. */
#define HWTALLY_PASTE_(a, b) a##b
#define HWTALLY_JOIN_(a, b) HWTALLY_PASTE_(a, b)

#if defined(HWTALLY_NO_REGIONS)

#define hwtally_begin(name) ((void)sizeof(name))
#define hwtally_end(name) ((void)sizeof(name))
#define hwtally_end_items(name, items) ((void)sizeof(name), (void)sizeof(items))
#define hwtally_region_get(name) ((void)sizeof(name), (const hwtally_region *)NULL)
#define hwtally_region_begin(region) ((void)(0 && (region)))
#define hwtally_region_end(region) ((void)(0 && (region)))
#define hwtally_region_end_items(region, items) ((void)(0 && (region)), (void)sizeof(items))
#define HWTALLY_REGION(name) ((void)sizeof(name))

#elif defined(__cplusplus)

namespace hwtally
{
class scoped_region
{
  public:
    explicit scoped_region(const char *name) : name_(hwtally_block_begin(name))
    {
    }
    ~scoped_region()
    {
        hwtally_block_end(&name_);
    }
    scoped_region(const scoped_region &) = delete;
    scoped_region &operator=(const scoped_region &) = delete;

  private:
    const char *name_;
};
} // namespace hwtally
#define HWTALLY_REGION(name) \
    const hwtally::scoped_region HWTALLY_JOIN_(hwtally_block_, __COUNTER__)(name)

#else

#define HWTALLY_REGION(name)                               \
    const char *HWTALLY_JOIN_(hwtally_block_, __COUNTER__) \
        __attribute__((cleanup(hwtally_block_end), unused)) = hwtally_block_begin(name)

#endif

#endif
