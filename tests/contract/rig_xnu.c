/* The macOS back ends on each machine of the XNU model. */
#include "rig.h"
#include "support/workloads.h"
#include "xnu_model.h"

#include <stdio.h>
#include <string.h>

enum { CPU_NS = 1000000 };

static const char *const chips[] = {"m1,gen=A", "m1,gen=B",      "m2,gen=A",      "m2,gen=B",
                                    "m3,gen=A", "m3,gen=B",      "m4,gen=A",      "m4,gen=B",
                                    "m5",       "unknown,gen=A", "unknown,gen=B", "intel"};
static const char *const guests[] = {"guest", "intel-guest", "guest,user"};

/* Each chip is a rig three times over. */
typedef enum { WITH_KPC, WITH_RECOUNT, AS_USER, WAYS_PER_CHIP, AS_GUEST } way;

/* What a script calls each event, on Apple's chips and on Intel's. */
static const char *const scripted_names[][3] = {
    {"branches", "INST_BRANCH", "BR_INST_RETIRED.ALL_BRANCHES"},
    {"branch-misses", "BRANCH_MISPRED_NONSPEC", "BR_MISP_RETIRED.ALL_BRANCHES"},
    {"l1d-misses", "L1D_CACHE_MISS_LD_NONSPEC", "MEM_LOAD_RETIRED.L1_MISS"},
    {"l1i-misses", "L1I_CACHE_MISS_DEMAND", "ICACHE_64B.IFTAG_MISS"},
    {"task-clock", "time", "time"}};

static rig_description current;
static char spec[32], state_at_boot[XNU_STATE_TEXT_SIZE];
static bool is_intel;
static bool uses_host_clock; /* an arm64 guest has only clock_gettime, which is not modelled */
static uint64_t faults_before;

static rig_description with_kpc(void)
{
    uint32_t modes = is_intel ? BOTH_MODES : HWTALLY_MODE_USER;
    int kernel_code = is_intel ? HWTALLY_OK : HWTALLY_ERR_UNSUPPORTED;
    return (rig_description){
        .backend = HWTALLY_BACKEND_KPC,
        .events = {{"branches", 1900, 0, modes},
                   {"instructions", 7000, 0, BOTH_MODES},
                   {"cycles", 3100, 0, BOTH_MODES},
                   {"l1i-misses", 1100, 0, modes},
                   {"l1d-misses", 1700, 0, modes},
                   {"branch-misses", 1300, 0, modes}},
        .modifier_codes = {HWTALLY_OK, kernel_code, kernel_code},
        .process_scope_code = HWTALLY_ERR_UNSUPPORTED,
        .missing_event = is_intel ? "l1d-store-misses" : "l2-misses",
        .missing_code = HWTALLY_ERR_UNSUPPORTED,
        .holds_the_machine = true,
    };
}

/* Root has to ask for it; a user gets it because nothing else is allowed. */
static rig_description with_recount(bool is_user)
{
    int kpc_code = is_user ? HWTALLY_ERR_PERMISSION : HWTALLY_ERR_UNSUPPORTED;
    return (rig_description){
        .options.backend = is_user ? HWTALLY_BACKEND_AUTO : HWTALLY_BACKEND_RECOUNT,
        .backend = HWTALLY_BACKEND_RECOUNT,
        .events = {{"instructions", 7000, 0, BOTH_MODES},
                   {"task-clock", 5000, 0, BOTH_MODES},
                   {"cycles", 3100, 0, BOTH_MODES}},
        .modifier_codes = {kpc_code, is_intel ? kpc_code : HWTALLY_ERR_UNSUPPORTED, HWTALLY_OK},
        .missing_event = "branches",
        .missing_code = kpc_code,
    };
}

static rig_description as_guest(void)
{
    return (rig_description){
        .backend = uses_host_clock ? HWTALLY_BACKEND_SYSTEM : HWTALLY_BACKEND_RECOUNT,
        .events = {{"task-clock", CPU_NS, uses_host_clock ? RIG_CLOCK_SLACK : 0, BOTH_MODES}},
        .modifier_codes = {HWTALLY_ERR_UNSUPPORTED, HWTALLY_ERR_UNSUPPORTED, HWTALLY_OK},
        .missing_event = "cycles",
        .missing_code = HWTALLY_ERR_NO_PMU,
    };
}

bool rig_describe(size_t index, rig_description *description)
{
    size_t chip_rigs = LENGTH(chips) * WAYS_PER_CHIP;
    if (index >= chip_rigs + LENGTH(guests))
        return false;
    way how = index < chip_rigs ? (way)(index % WAYS_PER_CHIP) : AS_GUEST;
    const char *machine =
        how == AS_GUEST ? guests[index - chip_rigs] : chips[index / WAYS_PER_CHIP];
    is_intel = strstr(machine, "intel") != NULL;
    uses_host_clock = how == AS_GUEST && !is_intel;
    snprintf(spec, sizeof spec, "%s%s", machine, how == AS_USER ? ",user" : "");
    current = how == WITH_KPC   ? with_kpc()
              : how == AS_GUEST ? as_guest()
                                : with_recount(how == AS_USER);
    snprintf(current.name, sizeof current.name, "%s%s", spec,
             how == WITH_KPC       ? ",kpc"
             : how == WITH_RECOUNT ? ",recount"
                                   : "");
    *description = current;
    return true;
}

bool rig_boot(void)
{
    xnu_boot(spec);
    xnu_set("migrate,noise");
    xnu_state_text(state_at_boot, sizeof state_at_boot);
    return true;
}

static const char *scripted_name(const char *event)
{
    for (size_t i = 0; i < LENGTH(scripted_names); i++)
        if (strcmp(scripted_names[i][0], event) == 0)
            return scripted_names[i][1 + is_intel];
    return event;
}

void rig_work(unsigned units)
{
    if (uses_host_clock)
        use_cpu_time((uint64_t)units * CPU_NS);
    for (const rig_event *event = current.events; event->name; event++)
        xnu_do(scripted_name(event->name), event->per_unit * units);
}

bool rig_work_in_kernel(unsigned units)
{
    for (const rig_event *event = current.events; event->name; event++)
        xnu_do_in_kernel(scripted_name(event->name), event->per_unit * units);
    return !uses_host_clock;
}

void rig_assert_idle(void)
{
    char text[XNU_STATE_TEXT_SIZE] = "";
    if (xnu_violations(text, sizeof text))
        fail_msg("%s", text);
    xnu_state_text(text, sizeof text);
    assert_string_equal(text, state_at_boot);
}

void rig_assert_released(void)
{
    rig_assert_idle();
}

bool rig_approach_wrap(unsigned bits)
{
    char setting[16];
    snprintf(setting, sizeof setting, "near=%u", bits);
    xnu_set(setting);
    return !uses_host_clock;
}

bool rig_fail_call(unsigned nth)
{
    if (uses_host_clock)
        return false;
    faults_before = xnu_faults_fired();
    xnu_fail_nth(nth, XNU_EIO);
    return true;
}

bool rig_call_failed(void)
{
    xnu_set("clear");
    return xnu_faults_fired() > faults_before;
}
