#include <hwtally.h>

void run_plugin(void);

void run_plugin(void)
{
    HWTALLY_SCOPE("plug-in");
}
