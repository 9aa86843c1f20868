#include "measure/darwin/machine_meter.h"

#include "apple/machine.h"
#include "measure/darwin/kpc_passes.h"
#include "support/errors.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { AT_BEGIN, AT_PREVIOUS_TAKE, AT_TAKE, READING_COUNT };

typedef struct machine_meter {
    meter base;
    kpc_passes kpc;
    uint32_t cpu_count;
    id_list chosen;                    /* empty for every CPU */
    uint64_t *readings[READING_COUNT]; /* by CPU, then by counter */
    hwtally_error disturbance;
} machine_meter;

static size_t reading_size(const machine_meter *m)
{
    return (size_t)m->cpu_count * HWTALLY_KPC_MAX_COUNTERS * sizeof(uint64_t);
}

static int take(meter *base, const program *p, const run_end *end, hwtally_error *err)
{
    (void)p, (void)end;
    machine_meter *m = (machine_meter *)base;
    if (!m->kpc.running)
        return HWTALLY_OK;
    memcpy(m->readings[AT_PREVIOUS_TAKE], m->readings[AT_TAKE], reading_size(m));
    errno = 0;
    if (m->kpc.share.kpc.calls.kpc_get_cpu_counters(true, HWT_KPC_CLASSES, NULL,
                                                    m->readings[AT_TAKE]))
        return hwt_kpc_explain_read(errno ? errno : EIO, err);
    if (!m->disturbance.code)
        hwt_lease_check(&m->kpc.share, &m->disturbance);
    return HWTALLY_OK;
}

static int begin(meter *base, size_t pass, hwtally_error *err)
{
    machine_meter *m = (machine_meter *)base;
    m->disturbance.code = HWTALLY_OK;
    int code = kpc_passes_select(&m->kpc, pass, err);
    if (!code)
        code = take(base, NULL, NULL, err);
    memcpy(m->readings[AT_BEGIN], m->readings[AT_TAKE], reading_size(m));
    return code;
}

static void leave_out(meter *base)
{
    machine_meter *m = (machine_meter *)base;
    for (size_t i = 0; i < reading_size(m) / sizeof(uint64_t); i++)
        m->readings[AT_BEGIN][i] += m->readings[AT_TAKE][i] - m->readings[AT_PREVIOUS_TAKE][i];
}

static size_t counted_cpus(const machine_meter *m)
{
    return m->chosen.count ? m->chosen.count : m->cpu_count;
}

static size_t cpu_of(const machine_meter *m, size_t part)
{
    return m->chosen.count && part != WHOLE_SUBJECT ? (size_t)m->chosen.items[part] : part;
}

static bool is_in_part(const machine_meter *m, size_t part, size_t cpu)
{
    return part == WHOLE_SUBJECT ? !m->chosen.count || id_list_has(&m->chosen, (int)cpu)
                                 : cpu_of(m, part) == cpu;
}

static void fill_values(const meter *base, span since, size_t part, hwtally_value *values,
                        meter_part *description)
{
    const machine_meter *m = (const machine_meter *)base;
    description->id = cpu_of(m, part);
    description->active_ns =
        description->elapsed_ns * (part == WHOLE_SUBJECT ? counted_cpus(m) : 1);
    if (!m->kpc.running)
        return;
    const uint64_t *before = m->readings[since == SINCE_BEGIN ? AT_BEGIN : AT_PREVIOUS_TAKE];
    size_t width = kpc_passes_counter_count(&m->kpc);
    uint64_t deltas[HWTALLY_KPC_MAX_COUNTERS] = {0}, any_bits = 0;
    for (size_t i = 0; i < m->cpu_count * width; i++) {
        any_bits |= m->readings[AT_TAKE][i];
        uint64_t delta = m->readings[AT_TAKE][i] - before[i], *sum = &deltas[i % width];
        /* A CPU that went backwards leaves the sum negative, so that no other can hide it. */
        if (is_in_part(m, part, i / width) && (int64_t)*sum >= 0)
            *sum = (int64_t)delta < 0 ? delta : *sum + delta;
    }
    hwt_kpc_values(m->kpc.running, m->kpc.share.slots, NULL, deltas,
                   part == WHOLE_SUBJECT && since == SINCE_BEGIN && !m->chosen.count, values);
    if (!any_bits)
        kpc_passes_degrade(&m->kpc, values, HWTALLY_UNAVAILABLE, HWT_ONLY_ZEROS, HWT_REPORT_BUG);
    if (m->disturbance.code)
        kpc_passes_degrade(&m->kpc, values, HWTALLY_UNAVAILABLE, m->disturbance.cause,
                           m->disturbance.remedy);
}

static void close_meter(meter *base)
{
    machine_meter *m = (machine_meter *)base;
    kpc_passes_close(&m->kpc);
    for (size_t i = 0; i < READING_COUNT; i++)
        free(m->readings[i]);
    free(m);
}

/* The usual remedy says that cycles need no root, which here they do. */
static void ask_for_root(schedule *s)
{
    for (size_t pass = 0; pass < s->pass_count; pass++)
        for (size_t i = 0; i < s->passes[pass].events.count; i++)
            if (s->passes[pass].events.items[i].why_not.code == HWTALLY_ERR_PERMISSION)
                hwt_set_remedy(&s->passes[pass].events.items[i].why_not, "run with sudo");
}

int machine_meter_open(meter **result, schedule *s, const subject *what, hwtally_error *err)
{
    static const meter_ops ops = {.begin = begin,
                                  .take = take,
                                  .leave_out = leave_out,
                                  .values = fill_values,
                                  .close = close_meter};
    machine_meter *m = calloc(1, sizeof *m);
    if (!m)
        return hwt_fail_no_memory(err);
    *result = &m->base;
    m->base.ops = &ops;
    int error = hwt_sysctl_u32("hw.ncpu", &m->cpu_count);
    if (error)
        return hwt_kpc_explain(error, "count the CPUs", err);
    m->chosen = what->cpus;
    int highest = m->chosen.count ? m->chosen.items[m->chosen.count - 1] : 0;
    if ((uint32_t)highest >= m->cpu_count)
        return fail_usage(err, "give -C some of those", "there is no CPU %d; this Mac has 0-%u",
                          highest, m->cpu_count - 1);
    m->base.part_count = what->in_parts ? counted_cpus(m) : 0;
    for (size_t i = 0; i < READING_COUNT; i++)
        if (!(m->readings[i] = calloc(1, reading_size(m) + 1)))
            return hwt_fail_no_memory(err);
    int code = kpc_passes_plan(&m->kpc, s, true, err);
    hwtally_error why;
    if (!code && kpc_passes_try(&m->kpc, &why))
        kpc_passes_give_up(&m->kpc, &why);
    ask_for_root(s);
    return code;
}
