#include "papi.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct {
    int (*library_init)(int version);
    int (*create_eventset)(int *set);
    int (*add_named_event)(int set, const char *name);
    int (*start)(int set);
    int (*read)(int set, long long *values);
    int (*hl_region_begin)(const char *name);
    int (*hl_region_end)(const char *name);
} papi;

static int event_set = -1;

static bool resolve(void *library, const char *name, void *function_pointer)
{
    void *address = dlsym(library, name);
    memcpy(function_pointer, &address, sizeof address);
    return address != NULL;
}

bool papi_load(void)
{
    const char *path = getenv("PAPI_LIBRARY");
    void *library = dlopen(path ? path : "libpapi.so.7.0", RTLD_NOW);
#define RESOLVE(name) resolve(library, "PAPI_" #name, &papi.name)
    return library && RESOLVE(library_init) && RESOLVE(create_eventset) &&
           RESOLVE(add_named_event) && RESOLVE(start) && RESOLVE(read) &&
           RESOLVE(hl_region_begin) && RESOLVE(hl_region_end);
}

/* It refuses at once any version but its own. */
bool papi_initialise(void)
{
    for (int minor = 0; minor < 10; minor++)
        if (papi.library_init(7 << 24 | minor << 16) > 0)
            return true;
    return false;
}

bool papi_start(const char *events)
{
    char names[256], *rest = names;
    snprintf(names, sizeof names, "%s", events);
    bool is_ready = papi_load() && papi_initialise() && papi.create_eventset(&event_set) == 0;
    while (is_ready && rest)
        is_ready = papi.add_named_event(event_set, strsep(&rest, ",")) == 0;
    return is_ready && papi.start(event_set) == 0;
}

bool papi_start_regions(const char *events)
{
    setenv("PAPI_EVENTS", events, 1);
    return papi_load() && papi.hl_region_begin("r") == 0 && papi.hl_region_end("r") == 0;
}

void papi_read(size_t times)
{
    long long values[8];
    while (times--)
        papi.read(event_set, values);
}

void papi_region(size_t times)
{
    while (times--) {
        papi.hl_region_begin("r");
        papi.hl_region_end("r");
    }
}
