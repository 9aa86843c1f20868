#include "commands/defaults.h"

#include "measure/simulated/simulator.h"
#include "regions/environment.h"

const char *default_events(const settings *given, subject_kind kind)
{
    /* Choosing them can take questions to the kernel. */
    if (given->events.count || given->metrics.count)
        return NULL;
    if (given->simulate)
        return SIMULATED_EVENTS;
    return given->regions ? hwt_default_region_events()
                          : meter_default_events(kind, given->separator || given->json_lines);
}
