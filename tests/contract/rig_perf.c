/* The Linux back end on each machine of the scripted perf_event kernel. */
#include "perf_model.h"
#include "rig.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

typedef struct perf_rig {
    const char *machine;
    bool is_direct, is_hybrid, is_user;
    uint32_t flags;
} perf_rig;

static const perf_rig rigs[] = {
    {.machine = "intel-server"},
    {"intel-server", .is_direct = true},
    {"intel-server", .is_direct = true, .flags = HWTALLY_ALLOW_MULTIPLEX},
    {"intel-server", .is_user = true},
    {"amd-server", .is_direct = true},
    {.machine = "arm-server"},
    {"arm-server", .is_direct = true, .is_user = true},
    {"intel-hybrid", .is_hybrid = true},
    {"intel-hybrid", .is_hybrid = true, .flags = HWTALLY_ALLOW_MULTIPLEX},
    {"asahi-m1", .is_hybrid = true},
    {"arm-big-little", .is_hybrid = true, .is_user = true},
    {.machine = "vm"},
};

static const perf_rig *current;
static rig_description described_rig;
static uint64_t failures_before;

static bool is_machine(const char *name)
{
    return strcmp(current->machine, name) == 0;
}

static void choose_events(rig_description *rig)
{
    uint32_t modes = current->is_user ? HWTALLY_MODE_USER : BOTH_MODES;
    rig_event *next = rig->events;
    if (!is_machine("vm")) {
        *next++ = (rig_event){"instructions", 7000, 0, modes};
        *next++ = (rig_event){"cycles", 3100, 0, modes};
        /* Asahi's kernel has names for no others. */
        *next++ = (rig_event){is_machine("asahi-m1") ? "r8d" : "branches", 1900, 0, modes};
        *next++ = (rig_event){is_machine("asahi-m1") ? "rcb" : "branch-misses", 1300, 0, modes};
    }
    *next = (rig_event){"page-faults", 1100, 0, modes};
}

bool rig_describe(size_t index, rig_description *description)
{
    if (index >= LENGTH(rigs))
        return false;
    current = &rigs[index];
    int kernel_code = current->is_user ? HWTALLY_ERR_PERMISSION : HWTALLY_OK;
    described_rig = (rig_description){
        .options = {.flags = current->flags,
                    .read_method = current->is_direct ? HWTALLY_READ_DIRECT : HWTALLY_READ_SYSCALL},
        .backend = HWTALLY_BACKEND_PERF_EVENT,
        .modifier_codes = {HWTALLY_OK, kernel_code, kernel_code},
        .missing_event = is_machine("vm") ? "cycles" : "l1d-store-misses",
        .missing_code = is_machine("vm") ? HWTALLY_ERR_NO_PMU : HWTALLY_ERR_UNSUPPORTED,
    };
    snprintf(described_rig.name, sizeof described_rig.name, "%s%s%s%s", current->machine,
             current->is_direct ? ",direct" : "", current->flags ? ",multiplex" : "",
             current->is_user ? ",user" : "");
    choose_events(&described_rig);
    *description = described_rig;
    return true;
}

bool rig_boot(void)
{
    perf_model_boot(current->machine);
    perf_model_set(PERF_MODEL_ROOT, !current->is_user);
    perf_model_set(PERF_MODEL_USER_ACCESS, current->is_direct);
    perf_model_set(PERF_MODEL_WRAP_AFTER, 500);
    return !current->is_direct || perf_model_emulates_rdpmc();
}

/* On a hybrid machine the thread changes cores for each unit. */
static void run(unsigned units, bool in_kernel)
{
    static _Thread_local bool on_efficiency_core;
    while (units--) {
        on_efficiency_core = current->is_hybrid && !on_efficiency_core;
        perf_model_work work = {.ns = 1000,
                                .in_kernel = in_kernel,
                                .core = on_efficiency_core ? PERF_MODEL_E_CORE : PERF_MODEL_P_CORE};
        for (size_t i = 0; described_rig.events[i].name; i++) {
            work.does[i].event = described_rig.events[i].name;
            work.does[i].count = described_rig.events[i].per_unit;
        }
        perf_model_run(&work);
    }
}

void rig_work(unsigned units)
{
    run(units, false);
}

bool rig_work_in_kernel(unsigned units)
{
    run(units, true);
    return true;
}

void rig_assert_idle(void)
{
    assert_int_equal(perf_model_used().enabled_events, 0);
}

void rig_assert_released(void)
{
    assert_int_equal(perf_model_used().descriptors, 0);
    assert_int_equal(perf_model_used().mappings, 0);
}

bool rig_approach_wrap(unsigned bits)
{
    for (size_t i = 0; described_rig.events[i].name; i++)
        perf_model_do(described_rig.events[i].name, (UINT64_MAX >> (64 - bits)) - 999);
    return true;
}

bool rig_fail_call(unsigned nth)
{
    failures_before = perf_model_used().failures;
    perf_model_fail(PERF_MODEL_ANY_CALL, nth, EIO);
    return true;
}

bool rig_call_failed(void)
{
    perf_model_fail(0, 0, 0);
    return perf_model_used().failures > failures_before;
}
