#include <hwtally.h>

void run_plugin(void);

void run_plugin(void)
{
    HWTALLY_REGION("plug-in");
}
