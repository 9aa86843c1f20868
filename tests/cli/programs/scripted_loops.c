/* The self-test's loops as scripted work: on the XNU model, real instructions do not count. */
#include "commands/doctor/loops.h"
#include "xnu_model.h"

bool loops_exist(void)
{
    return true;
}

/* An event of another chip moves nothing, so both vendors' are done. */
static void do_event(const char *apple_name, const char *intel_name, uint64_t count)
{
    xnu_do(apple_name, count);
    xnu_do(intel_name, count);
}

void loop_count_down(uint64_t iterations)
{
    xnu_do("instructions", 2 * iterations);
    xnu_do("cycles", iterations);
    xnu_do("INST_BRANCH", iterations);
}

void loop_branch_at_random(uint64_t iterations)
{
    xnu_do("BRANCH_MISPRED_NONSPEC", iterations / 2);
}

void loop_follow_chain(void *const *link, uint64_t iterations)
{
    (void)link;
    do_event("L1D_CACHE_MISS_LD_NONSPEC", "MEM_LOAD_RETIRED.L1_MISS", iterations);
}
