/* The rules of the x86 driver: counters for each code, extra registers, and top-down events. */
#include "kernel.h"

#include <errno.h>
#include <stddef.h>

enum { EVENT_AND_UMASK = 0xffff };

static void apply_constraint(pm_event *event)
{
    const pm_pmu *pmu = event->pmu;
    for (const pm_constraint *rule = pmu->constraints; rule && rule->mask; rule++) {
        uint64_t code = event->code & rule->mask;
        if (code < rule->first || code > rule->last)
            continue;
        event->counters =
            rule->fixed | (rule->general << pmu->fixed_counters & pm_general_counters(pmu));
        event->is_pair = rule->is_pair;
        return;
    }
}

static const pm_extra_register *extra_register_of(const pm_event *event)
{
    for (const pm_extra_register *extra = event->pmu->extra_registers; extra && extra->code;
         extra++)
        if (extra->code == (event->code & EVENT_AND_UMASK))
            return extra;
    return NULL;
}

bool pm_is_share_of_slots(const pm_event *event)
{
    for (unsigned i = 0; event->pmu && i < event->pmu->slot_shares; i++)
        if ((event->code & EVENT_AND_UMASK) == PM_SHARE_OF_SLOTS(i))
            return true;
    return false;
}

int pm_x86_configure(pm_event *event)
{
    if (event->cpu != -1 && &pm.machine->pmus[pm_core_of_cpu(event->cpu)] != event->pmu)
        return -ENOENT;
    const pm_extra_register *extra = extra_register_of(event);
    if (extra && event->config1 & ~extra->valid_bits)
        return -EINVAL;
    bool is_slots = event->pmu->slot_shares && (event->code & EVENT_AND_UMASK) == PM_SLOTS;
    bool has_filter = event->code > EVENT_AND_UMASK || event->attr.config1 || event->attr.config2;
    if ((is_slots || pm_is_share_of_slots(event)) && has_filter)
        return -EINVAL;
    if (event->code & PM_ANY_THREAD && pm_user_is_refused_above(0))
        return -EACCES;
    apply_constraint(event);
    return 0;
}

bool pm_extra_registers_suffice(pm_event *const *events, unsigned count)
{
    unsigned left[] = {[PM_OFFCORE] = 2, [PM_LOAD_LATENCY] = 1, [PM_FRONTEND] = 1};
    for (unsigned i = 0; i < count; i++) {
        const pm_extra_register *extra = extra_register_of(events[i]);
        bool is_new_value = extra;
        for (unsigned j = 0; j < i && is_new_value; j++) {
            const pm_extra_register *other = extra_register_of(events[j]);
            is_new_value =
                !other || other->kind != extra->kind || events[j]->config1 != events[i]->config1;
        }
        if (is_new_value && left[extra->kind]-- == 0)
            return false;
    }
    return true;
}
