/* A plug-in with its own copy of the library. */
#include <hwtally.h>

#include <stdlib.h>

void plugin_mark(const char *name);

static hwtally_counters *counters;

void plugin_mark(const char *name)
{
    HWTALLY_REGION(name);
    if (!counters)
        hwtally_open(&counters, "task-clock", NULL, NULL);
}

/* The library must still work in the plug-in's own destructors. */
__attribute__((destructor)) static void close_counters(void)
{
    hwtally_close(counters);
    if (getenv("MARK_IN_DESTRUCTOR")) {
        HWTALLY_REGION("destructor");
    }
}

/* This one runs after the library's report. */
__attribute__((destructor(101))) static void mark_last(void)
{
    if (getenv("MARK_LAST")) {
        HWTALLY_REGION("last");
    }
}
