#include "kpc.h"

#include <string.h>

#include "interrupts.h"

enum { ARM_USER_32 = 1 << 16, ARM_USER = 1 << 17, ARM_KERNEL = 1 << 18, ARM_MONITOR = 1 << 19 };
enum { X86_USER = 1 << 16, X86_KERNEL = 1 << 17 };

#define X86_WRITABLE UINT64_C(0xffc7ffff)
#define X86_QUALIFIERS UINT64_C(0xff840000) /* edge, invert and counter mask */

bool kpc_forced(void)
{
    return machine->kpc.force_holder != NONE || (is_gen_b() && !machine->platform.power_mask);
}

int kpc_force(struct thread *caller, bool on)
{
    int *holder = &machine->kpc.force_holder;
    if (*holder != NONE && *holder != caller->process)
        return is_gen_b() ? 0 : XNU_EACCES;
    *holder = on ? caller->process : NONE;
    return 0;
}

static bool shared_with_power_manager(void)
{
    return machine->platform.power_mask && !kpc_forced();
}

/* The config words in `classes`. The power manager programs its own, so POWER never has any. */
static uint32_t word_mask(uint32_t classes)
{
    uint32_t all = (1U << machine->platform.config_count) - 1;
    if (!(classes & KPC_CONFIGURABLE))
        return 0;
    return kpc_forced() ? all : all & ~machine->platform.power_mask;
}

/* The counters in `classes`, fixed ones first. */
static uint32_t counter_mask(uint32_t classes)
{
    unsigned fixed = machine->platform.fixed_count;
    return (classes & KPC_FIXED ? (1U << fixed) - 1 : 0) | word_mask(classes) << fixed;
}

unsigned kpc_counter_count(uint32_t classes)
{
    return (unsigned)__builtin_popcount(counter_mask(classes));
}

static unsigned fixed_word_count(uint32_t classes)
{
    return is_intel() && classes & KPC_FIXED ? 1 : 0;
}

static unsigned raw_word_count(uint32_t classes)
{
    if (!(classes & KPC_RAWPMU) || is_intel() || shared_with_power_manager())
        return 0;
    return is_gen_b() ? 7 : 11;
}

unsigned kpc_config_count(uint32_t classes)
{
    return fixed_word_count(classes) + (unsigned)__builtin_popcount(word_mask(classes)) +
           raw_word_count(classes);
}

/* ---- Running ---- */

uint32_t kpc_counting(void)
{
    const struct kpc *kpc = &machine->kpc;
    uint32_t available = word_mask(KPC_CONFIGURABLE);
    bool all_running = (kpc->running_mask & available) == available;
    return kpc->running_classes & (all_running ? KPC_FIXED | KPC_CONFIGURABLE : KPC_FIXED);
}

/* Stopping on generation B clears the mode bits, and leaves the selectors on show. */
static void clear_modes(void)
{
    for (unsigned word = 0; !is_intel() && word < XNU_MAX_COUNTERS; word++)
        machine->kpc.live[word] &= 0xffff;
}

/* Generation B forgets the sums of a set that it takes down, but not the snapshots of them. */
static void remove_set(void)
{
    const struct platform *platform = &machine->platform;
    if (!machine->kpc.enabled_mask)
        return;
    machine->kpc.enabled_mask = 0;
    clear_modes();
    memset(machine->kpc.live_period, 0, sizeof machine->kpc.live_period);
    for (unsigned cpu = 0; cpu < CPU_COUNT; cpu++)
        for (unsigned word = 0; word < platform->config_count; word++)
            machine->cpus[cpu].counter[platform->fixed_count + word] = 0;
}

static void apply_set(void)
{
    struct kpc *kpc = &machine->kpc;
    if (kpc->staged_is_newer)
        remove_set();
    if (!kpc->enabled_mask)
        interrupts_load_periods();
    kpc->staged_is_newer = false;
    /* A set with no event in it leaves the selectors' registers unwritten. */
    for (unsigned word = 0; word < XNU_MAX_COUNTERS; word++)
        if (is_intel() || (uint16_t)kpc->staged[word])
            memcpy(kpc->live, kpc->staged, sizeof kpc->live);
    kpc->enabled_mask = (1U << machine->platform.config_count) - 1;
}

void kpc_set_counting(uint32_t classes)
{
    struct kpc *kpc = &machine->kpc;
    kpc->running_mask = word_mask(classes);
    kpc->running_classes = classes & KPC_POWER ? classes | KPC_CONFIGURABLE : classes;
    if (!is_gen_b())
        kpc->enabled_mask = (kpc->enabled_mask & ~word_mask(KPC_CONFIGURABLE)) | kpc->running_mask;
    else if (kpc->running_classes & KPC_CONFIGURABLE)
        apply_set();
    else
        remove_set();
    for (unsigned word = 0; is_intel() && word < machine->platform.config_count; word++)
        kpc->live[word] |= X86_ENABLE | X86_INTERRUPT;
}

int kpc_selected(unsigned word, enum mode mode)
{
    uint64_t config = machine->kpc.live[word];
    uint64_t needed = mode == USER_MODE ? ARM_USER : ARM_KERNEL;
    if (is_intel())
        needed = X86_ENABLE | (mode == USER_MODE ? X86_USER : X86_KERNEL);
    if (!(machine->kpc.enabled_mask >> word & 1) || (config & needed) != needed)
        return NONE;
    /* A qualified event is a different one, and no test can do it. */
    if (is_intel() && config & X86_QUALIFIERS)
        return NONE;
    return (int)(config & 0xffff);
}

/* ---- Config words ---- */

static uint16_t selector_of(uint64_t word)
{
    bool narrow = !is_intel() && machine->platform.series < 3 && !is_gen_b();
    return (uint16_t)(narrow ? word & 0xff : word);
}

/* What the registers hold once `word` has been written. */
static uint64_t effective(uint64_t word)
{
    if (is_intel())
        return word & X86_WRITABLE;
    uint64_t permitted = machine->platform.macos < 15 ? ARM_USER | ARM_KERNEL : ARM_USER;
    uint64_t modes = word & permitted;
    /* Generation A takes the 32-bit mode as asked for, and then masks it off. */
    if (!modes && word && (is_gen_b() || !(word & ARM_USER_32)))
        modes = permitted;
    return selector_of(word) | modes | (modes & ARM_KERNEL ? ARM_MONITOR : 0);
}

int kpc_get_config(uint32_t classes, uint64_t *words)
{
    if (classes & KPC_RAWPMU && shared_with_power_manager())
        return XNU_EPERM;
    if (fixed_word_count(classes))
        *words++ = 0xbbb; /* IA32_FIXED_CTR_CTRL: every ring, with interrupts */
    for (unsigned word = 0; word < XNU_MAX_COUNTERS; word++)
        if (word_mask(classes) >> word & 1)
            *words++ = machine->faults.config_reads_zero ? 0 : machine->kpc.live[word];
    memset(words, 0, raw_word_count(classes) * sizeof *words);
    return 0;
}

static void audit_word(const struct thread *caller, unsigned word, uint64_t value)
{
    unsigned counter = machine->platform.fixed_count + word;
    struct event event;
    if (selector_of(value) != (uint16_t)value)
        violation(caller, "selector %#x is wider than this chip's 8 bits", (uint16_t)value);
    else if (events_find_selector((uint16_t)value, &event) && !(event.mask >> counter & 1))
        violation(caller, "%s was put on counter %u, which cannot count it", event.name, counter);
}

int kpc_set_config(struct thread *caller, uint32_t classes, const uint64_t *words)
{
    struct kpc *kpc = &machine->kpc;
    if (classes & KPC_RAWPMU)
        violation(caller, "kpc.config was written with RAWPMU");
    if (is_gen_b()) {
        /* The payload was sized before this, so the words that it adds are stale scratch. */
        if (!kpc_forced())
            violation(caller, "kpc.config was written before the counters were forced");
        kpc_force(caller, true);
    }
    if (classes & KPC_RAWPMU && shared_with_power_manager())
        return is_gen_b() ? XNU_EXDEV : XNU_EPERM;
    if (!is_gen_b())
        words += fixed_word_count(classes);

    uint32_t mask = word_mask(classes);
    for (int i = 0; i < __builtin_popcount(mask); i++)
        if (!events_allowed(selector_of(words[i])))
            return XNU_EPERM;
    for (unsigned word = 0; word < XNU_MAX_COUNTERS; word++) {
        if (!(mask >> word & 1))
            continue;
        audit_word(caller, word, *words);
        kpc->staged[word] = effective(*words++);
        if (!is_gen_b())
            kpc->live[word] = kpc->staged[word];
    }
    kpc->staged_is_newer = true;
    return 0;
}

/* ---- Periods and actions ---- */

static uint64_t counter_maximum(void)
{
    unsigned width = is_intel() ? 48 : machine->platform.series == 1 ? 47 : 63;
    return (UINT64_C(1) << width) - 1;
}

void kpc_get_period(uint32_t classes, uint64_t *periods)
{
    for (unsigned counter = 0; counter < XNU_MAX_COUNTERS; counter++) {
        uint64_t period = machine->kpc.period[counter];
        if (counter_mask(classes) >> counter & 1)
            *periods++ = period || is_gen_b() ? period : counter_maximum();
    }
}

/* Generation A adds every register to its sum, but reloads only those that are being written. */
static void reload_counters(uint32_t written)
{
    const struct platform *platform = &machine->platform;
    for (struct cpu *cpu = machine->cpus; cpu < machine->cpus + CPU_COUNT; cpu++) {
        for (unsigned n = platform->fixed_count; n < platform->fixed_count + platform->config_count;
             n++) {
            uint64_t in_register = written >> n & 1 ? 0 : cpu->counter[n] - cpu->at_reload[n];
            cpu->counter[n] += in_register;
            cpu->at_reload[n] = cpu->counter[n] - in_register;
        }
    }
    interrupts_load_periods();
}

int kpc_set_period(uint32_t classes, const uint64_t *periods)
{
    struct kpc *kpc = &machine->kpc;
    if (is_gen_b()) {
        for (unsigned i = 0; i < kpc_counter_count(classes); i++)
            if (periods[i] > counter_maximum())
                return XNU_EINVAL;
        memset(kpc->period, 0, sizeof kpc->period);
        kpc->staged_is_newer = true;
    } else if (classes & KPC_FIXED) {
        if (is_intel())
            return XNU_EINVAL;
        if (shared_with_power_manager())
            return XNU_EPERM;
        /* The fixed periods are not skipped, so they land on the configurable counters. */
        classes &= ~(uint32_t)KPC_FIXED;
    }
    for (unsigned counter = 0; counter < XNU_MAX_COUNTERS; counter++) {
        if (!(counter_mask(classes) >> counter & 1))
            continue;
        uint64_t period = *periods++;
        kpc->period[counter] = period == counter_maximum() && !is_gen_b() ? 0 : period;
    }
    if (!is_gen_b())
        reload_counters(counter_mask(classes));
    return 0;
}

void kpc_get_actionid(uint32_t classes, uint32_t *ids)
{
    for (unsigned counter = 0; counter < XNU_MAX_COUNTERS; counter++)
        if (counter_mask(classes) >> counter & 1)
            *ids++ = machine->kpc.actionid[counter];
}

void kpc_set_actionid(uint32_t classes, const uint32_t *ids)
{
    for (unsigned counter = 0; counter < XNU_MAX_COUNTERS; counter++)
        if (counter_mask(classes) >> counter & 1)
            machine->kpc.actionid[counter] = *ids++;
}

/* ---- Reading ---- */

unsigned kpc_read_cpu(const struct cpu *cpu, uint32_t classes, uint64_t *values)
{
    uint32_t mask = counter_mask(classes);
    unsigned count = 0;
    for (unsigned counter = 0; counter < XNU_MAX_COUNTERS; counter++)
        if (mask >> counter & 1)
            values[count++] = cpu->counter[counter];
    return count;
}

uint32_t kpc_thread_counting(void)
{
    return machine->kpc.thread_counting ? machine->kpc.thread_classes : 0;
}

void kpc_set_thread_counting(struct thread *caller, uint32_t classes)
{
    struct kpc *kpc = &machine->kpc;
    kpc->thread_counting = kpc_counter_count(classes) > 0;
    if (!kpc->thread_counting)
        return;
    kpc->thread_classes = classes;
    kpc->thread_value_count = kpc_counter_count(classes);
    caller->has_buffer = true;
}

void kpc_update_thread(struct cpu *cpu, struct thread *thread)
{
    const uint64_t *before = cpu->snapshot[cpu->latest];
    cpu->latest ^= 1;
    uint64_t *now = cpu->snapshot[cpu->latest];
    kpc_read_cpu(cpu, machine->kpc.thread_classes, now);
    if (!thread)
        return;
    thread->wants_buffer = true;
    for (unsigned i = 0; thread->has_buffer && i < machine->kpc.thread_value_count; i++)
        thread->buffer[i] += now[i] - before[i];
}

int kpc_read_thread(struct thread *thread, uint64_t *values, unsigned *count)
{
    if (!thread->has_buffer)
        return XNU_EINVAL;
    kpc_update_thread(&machine->cpus[thread->cpu], thread);
    if (thread->buffer[0] == 0 && thread->buffer[1] == 0 && !thread->has_read_buffer) {
        scheduler_spend_cycle(thread);
        kpc_update_thread(&machine->cpus[thread->cpu], thread);
    }
    thread->has_read_buffer = true;
    *count = machine->kpc.thread_value_count;
    for (unsigned i = 0; i < *count; i++)
        values[i] = machine->faults.zero_counts ? 0 : thread->buffer[i];
    return 0;
}
