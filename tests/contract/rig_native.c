/* The shipped library on the kernel that runs the tests: Linux or macOS, with or without a PMU. */
#include "rig.h"
#include "support/workloads.h"

#include <fcntl.h>

#ifdef MAC_ON_MODEL
#include <xnu_model.h>
#endif

enum { PAGES = 1000, CPU_NS = 1000000, DESCRIPTORS_CHECKED = 256 };

/* Slack covers the suite's own work, such as a fork, and stays under half a unit. */
#define FAULTS(name, count) \
    {                       \
        name, count, 450, 0 \
    }
#define LOOP(name, per_turn)                                                   \
    {                                                                          \
        name, UINT64_C(per_turn) * TURNS, TURNS *UINT64_C(per_turn) * 2 / 5, 0 \
    }
#define HOST_DECIDES                                                  \
    {                                                                 \
        RIG_DEPENDS_ON_HOST, RIG_DEPENDS_ON_HOST, RIG_DEPENDS_ON_HOST \
    }

#ifdef IS_MAC
enum { TURNS = 25000000 }; /* its instruction counts include the kernel's */
#else
enum { TURNS = 2000000 };
#endif

#ifndef IS_MAC
static void take_faults(unsigned units)
{
    fresh_pages pages = map_fresh_pages((size_t)units * PAGES);
    touch_pages(&pages);
    unmap_pages(&pages);
}
#endif

static void run_loop(unsigned units)
{
#ifdef MAC_ON_MODEL
    xnu_do("instructions", UINT64_C(2) * units * TURNS);
    xnu_do("INST_BRANCH", (uint64_t)units * TURNS);
#else
    if (!spin((uint64_t)units * TURNS))
        skip();
#endif
}

static void use_time(unsigned units)
{
    use_cpu_time((uint64_t)units * CPU_NS);
}

typedef struct native_rig {
    void (*work)(unsigned units);
    rig_description description;
} native_rig;

/* clang-format off */
static const native_rig rigs[] = {
#ifndef IS_MAC /* whose faults are a whole process's, and this suite makes threads */
    {take_faults, {.name = "faults",
                   .events = {FAULTS("page-faults", PAGES), FAULTS("major-faults", 0),
                              FAULTS("minor-faults", PAGES)},
                   .modifier_codes = HOST_DECIDES}},
    {take_faults, {.name = "getrusage", .options.backend = HWTALLY_BACKEND_SYSTEM,
                   .backend = HWTALLY_BACKEND_SYSTEM,
                   .events = {FAULTS("page-faults", PAGES), FAULTS("major-faults", 0)},
                   .modifier_codes = {HWTALLY_ERR_UNSUPPORTED, HWTALLY_ERR_UNSUPPORTED}}},
#endif
    {use_time, {.name = "clock", .options.backend = HWTALLY_BACKEND_SYSTEM,
                .backend = HWTALLY_BACKEND_SYSTEM,
                .events = {{"task-clock", CPU_NS, RIG_CLOCK_SLACK, BOTH_MODES}},
                .modifier_codes = {HWTALLY_ERR_UNSUPPORTED, HWTALLY_ERR_UNSUPPORTED}}},
#ifdef IS_MAC
    {run_loop, {.name = "recount", .backend = HWTALLY_BACKEND_RECOUNT,
                .events = {LOOP("instructions", 2)}, .modifier_codes = HOST_DECIDES}},
    {run_loop, {.name = "kpc", .backend = HWTALLY_BACKEND_KPC,
                .events = {LOOP("branches", 1), LOOP("instructions", 2)},
                .modifier_codes = HOST_DECIDES, .process_scope_code = HWTALLY_ERR_UNSUPPORTED,
                .holds_the_machine = true}},
#else
    {run_loop, {.name = "pmu-read", .options.read_method = HWTALLY_READ_SYSCALL,
                .backend = HWTALLY_BACKEND_PERF_EVENT,
                .events = {LOOP("instructions:u", 2), FAULTS("page-faults", 0)},
                .modifier_codes = HOST_DECIDES}},
    {run_loop, {.name = "pmu-direct", .options.read_method = HWTALLY_READ_DIRECT,
                .backend = HWTALLY_BACKEND_PERF_EVENT,
                .events = {LOOP("instructions:u", 2), FAULTS("page-faults", 0)},
                .modifier_codes = HOST_DECIDES}},
    {run_loop, {.name = "simulator", .options.backend = HWTALLY_BACKEND_SIMULATOR,
                .backend = HWTALLY_BACKEND_SIMULATOR, .status = HWTALLY_SIMULATED,
                .events = {LOOP("branches", 1), LOOP("instructions", 2)},
                .modifier_codes = {HWTALLY_OK, HWTALLY_ERR_UNSUPPORTED, HWTALLY_ERR_UNSUPPORTED}}},
#endif
};
/* clang-format on */

static const native_rig *current;
static unsigned descriptors_at_boot;

bool rig_describe(size_t index, rig_description *description)
{
    if (index >= LENGTH(rigs))
        return false;
    current = &rigs[index];
    *description = current->description;
#ifdef IS_MAC
    description->missing_event = "cpu-migrations";
#else
    description->missing_event = "energy";
#endif
    description->missing_code = HWTALLY_ERR_UNSUPPORTED;
    return true;
}

static unsigned open_descriptors(void)
{
    unsigned count = 0;
    for (int fd = 0; fd < DESCRIPTORS_CHECKED; fd++)
        count += fcntl(fd, F_GETFD) >= 0;
    return count;
}

/* Only what the host lacks is a reason to skip: any other failure is for the tests to report. */
bool rig_boot(void)
{
    hwtally_options options = current->description.options;
    options.size = sizeof options;
    int code = try_begin(current->description.events[0].name, &options);
    bool lacks_direct_reads = code == HWTALLY_OK && options.read_method == HWTALLY_READ_DIRECT &&
                              described(counters, 0).read_method != HWTALLY_READ_DIRECT;
    close_handle();
    descriptors_at_boot = open_descriptors();
    return code != HWTALLY_ERR_NO_PMU && code != HWTALLY_ERR_PERMISSION &&
           code != HWTALLY_ERR_UNSUPPORTED && code != HWTALLY_ERR_BUSY && !lacks_direct_reads;
}

void rig_work(unsigned units)
{
    current->work(units);
}

/* A real kernel does not show whether an open event is enabled. */
void rig_assert_idle(void)
{
}

void rig_assert_released(void)
{
    assert_int_equal(open_descriptors(), descriptors_at_boot);
}

bool rig_work_in_kernel(unsigned units)
{
    (void)units;
    return false;
}

bool rig_approach_wrap(unsigned bits)
{
    (void)bits;
    return false;
}

bool rig_fail_call(unsigned nth)
{
    (void)nth;
    return false;
}

bool rig_call_failed(void)
{
    return false;
}
