#include "mac.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *name;
    const char *apple, *intel;
    uint64_t count;
} workload[] = {
    {"cycles", "cycles", "cycles", 9001},
    {"instructions", "instructions", "instructions", 7001},
    {"branches", "INST_BRANCH", "BR_INST_RETIRED.ALL_BRANCHES", 1009},
    {"branch-misses", "BRANCH_MISPRED_NONSPEC", "BR_MISP_RETIRED.ALL_BRANCHES", 101},
    {"l1d-misses", "L1D_CACHE_MISS_LD_NONSPEC", "MEM_LOAD_RETIRED.L1_MISS", 211},
    {"l1d-store-misses", "L1D_CACHE_MISS_ST_NONSPEC", NULL, 223},
    {"l1i-misses", "L1I_CACHE_MISS_DEMAND", "ICACHE_64B.IFTAG_MISS", 307},
    {"l2-misses", NULL, "L2_RQSTS.MISS", 401},
    {"llc-misses", NULL, "LONGEST_LAT_CACHE.MISS", 409},
    {"dtlb-misses", "L2_TLB_MISS_DATA", "DTLB_LOAD_MISSES.WALK_COMPLETED", 503},
    {"itlb-misses", "L2_TLB_MISS_INSTRUCTION", "ITLB_MISSES.WALK_COMPLETED", 601},
    {"ref-cycles", NULL, "CPU_CLK_UNHALTED.REF_TSC", 8009},
    {"task-clock", "time", "time", 5000},
    /* Near matches, which no portable name stands for. */
    {"", "INST_BRANCH_TAKEN", "BR_INST_RETIRED.NEAR_TAKEN", 13},
    {"", "L1D_CACHE_MISS_LD", NULL, 17},
    {"", "L1D_TLB_MISS", "DTLB_LOAD_MISSES.STLB_HIT", 19},
};

static char spec[4200], noted_state[XNU_STATE_TEXT_SIZE];
static bool is_intel;

void boot(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(spec, sizeof spec, format, arguments);
    va_end(arguments);
    close_handle();
    /* A test that failed may have left a handle running, which would fail the next ones too. */
    hwtally_restore();
    xnu_boot(spec);
    is_intel = strncmp(spec, "intel", 5) == 0;
    note_state();
}

void set(const char *format, ...)
{
    char settings[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(settings, sizeof settings, format, arguments);
    va_end(arguments);
    xnu_set(settings);
}

int shut_down(void **state)
{
    (void)state;
    close_handle();
    xnu_shutdown();
    return 0;
}

const char *on_mac(const char *name)
{
    static char path[4096];
    snprintf(path, sizeof path, "%s/%s", xnu_model_root(), name);
    return path;
}

struct xnu_state state_now(void)
{
    struct xnu_state state;
    xnu_get_state(&state);
    return state;
}

void note_state(void)
{
    xnu_state_text(noted_state, sizeof noted_state);
}

bool is_as_noted(void)
{
    char state[XNU_STATE_TEXT_SIZE];
    xnu_state_text(state, sizeof state);
    return strcmp(state, noted_state) == 0;
}

void check_tidy(const char *file, int line)
{
    char text[XNU_STATE_TEXT_SIZE];
    if (xnu_violations(text, sizeof text)) {
        print_error("on %s: %s", spec, text);
    } else if (!is_as_noted()) {
        xnu_state_text(text, sizeof text);
        print_error("on %s the state was %s", spec, noted_state);
        print_error("and is now %s", text);
    } else if (access(on_mac("run/hwtally.lock"), F_OK) == 0) {
        print_error("on %s the lock file is still there\n", spec);
    } else {
        return;
    }
    _fail(file, line);
}

void work(uint64_t rounds)
{
    for (size_t i = 0; i < LENGTH(workload); i++) {
        const char *event = is_intel ? workload[i].intel : workload[i].apple;
        if (event)
            xnu_do(event, rounds * workload[i].count);
    }
}

uint64_t per_round(const char *name)
{
    for (size_t i = 0; i < LENGTH(workload); i++)
        if (strcmp(workload[i].name, name) == 0)
            return workload[i].count;
    fail_msg("the workload has no %s", name);
    return 0;
}

void check_rounds(const hwtally_counters *handle, const hwtally_value *found, uint64_t rounds,
                  const char *file, int line)
{
    for (size_t i = 0; i < hwtally_event_count(handle); i++) {
        const char *name = described(handle, i).name;
        if (found[i].status != HWTALLY_EXACT || found[i].count != rounds * per_round(name))
            print_error("%s on %s: ", name, spec);
        check_exact(&found[i], rounds * per_round(name), file, line);
    }
}

void check_counts(hwtally_counters *handle, const char *file, int line)
{
    hwtally_snapshot first, second;
    hwtally_value found[HWTALLY_MAX_EVENTS];
    hwtally_read(handle, &first);
    work(3);
    hwtally_read(handle, &second);
    int code = hwtally_delta(handle, &first, &second, found, LENGTH(found), &err);
    check_code(code, HWTALLY_OK, NULL, file, line);
    check_rounds(handle, found, 3, file, line);
}

void check_measures(const char *events, const char *file, int line)
{
    hwtally_counters *handle;
    check_code(hwtally_open(&handle, events, NULL, &err), HWTALLY_OK, NULL, file, line);
    check_code(hwtally_start(handle, &err), HWTALLY_OK, NULL, file, line);
    check_counts(handle, file, line);
    check_code(hwtally_stop(handle, &err), HWTALLY_OK, NULL, file, line);
    hwtally_close(handle);
}

static void check_right_or_unavailable(void)
{
    for (size_t i = 0; i < hwtally_event_count(counters); i++) {
        hwtally_event_info info = described(counters, i);
        /* The host's clock, which stands in when the kernel has no times, knows nothing of work. */
        if (values[i].status == HWTALLY_UNAVAILABLE)
            assert_unavailable(values[i], "");
        else if (info.backend != HWTALLY_BACKEND_SYSTEM)
            assert_exact(values[i], per_round(info.name));
    }
}

int measure_despite_faults(const char *events, const hwtally_options *options)
{
    int code = try_begin(events, options);
    if (code) {
        assert_explained(code);
        assert_false(hwtally_is_running(counters));
        close_handle();
        return code;
    }
    xnu_migrate(is_intel ? 0 : 1);
    work(1);
    code = try_end();
    assert_explained(code);
    check_right_or_unavailable();
    int stop_code = hwtally_stop(counters, &err);
    assert_explained(stop_code);
    assert_false(hwtally_is_running(counters));
    close_handle();
    return code ? code : stop_code;
}

int lowest_free_descriptor(void)
{
    int descriptor = dup(STDERR_FILENO);
    close(descriptor);
    return descriptor;
}
