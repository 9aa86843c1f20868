#include "run/simulate/simulator.h"
int simulator_open(meter **result, schedule *s, const subject *what, hwtally_error *err)
{
    (void)result, (void)s, (void)what;
    return fail_usage(err, "", "not written");
}
