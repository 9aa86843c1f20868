#include "scheduler.h"

#include "kpc.h"
#include "recount.h"

unsigned scheduler_pick_cpu(unsigned level)
{
    do
        machine->last_cpu = (machine->last_cpu + 1) % CPU_COUNT;
    while (machine->cpus[machine->last_cpu].level != level);
    return machine->last_cpu;
}

/* Charges a thread and its process alike. */
static void charge(struct thread *thread, struct usage amount)
{
    unsigned level = machine->cpus[thread->cpu].level;
    recount_add(&thread->usage[level], amount);
    recount_add(&process_of(thread)->usage[level], amount);
}

static void switch_out(struct cpu *cpu)
{
    struct thread *thread = cpu->running == NONE ? NULL : &machine->threads[cpu->running];
    if (machine->kpc.thread_counting)
        kpc_update_thread(cpu, thread);
    if (thread) {
        charge(thread, (struct usage){.energy_nj = thread->unbilled_energy});
        thread->unbilled_energy = 0;
    }
    cpu->running = NONE;
}

void scheduler_run(struct thread *thread)
{
    struct cpu *cpu = &machine->cpus[thread->cpu];
    if (cpu->running != thread_slot(thread)) {
        switch_out(cpu);
        cpu->running = thread_slot(thread);
    }
    /* The buffer that a context switch asked for arrives on the way back to user mode. */
    thread->has_buffer |= thread->wants_buffer;
}

void scheduler_block(struct thread *thread)
{
    struct cpu *cpu = &machine->cpus[thread->cpu];
    if (cpu->running == thread_slot(thread))
        switch_out(cpu);
}

void scheduler_move(struct thread *thread, unsigned cpu)
{
    scheduler_block(thread);
    thread->cpu = cpu;
    scheduler_run(thread);
}

void scheduler_spend_cycle(struct thread *thread)
{
    machine->cpus[thread->cpu].counter[is_intel() ? 1 : 0]++;
    charge(thread, (struct usage){.cycles = 1});
}

static uint64_t miscounted(struct work work, uint64_t count)
{
    const struct faults *faults = &machine->faults;
    if (faults->miscount_selector != NONE && faults->miscount_selector != work.event.selector)
        return count;
    return count / 100 * faults->miscount_percent + count % 100 * faults->miscount_percent / 100;
}

void scheduler_work(struct thread *thread, struct work work, uint64_t count, enum mode mode)
{
    const struct platform *platform = &machine->platform;
    uint64_t *counter = machine->cpus[thread->cpu].counter;
    uint64_t seen = miscounted(work, count);
    scheduler_run(thread);

    switch (work.kind) {
    case WORK_CYCLES:
        counter[is_intel() ? 1 : 0] += seen;
        charge(thread, (struct usage){.cycles = seen});
        break;
    case WORK_INSTRUCTIONS:
        counter[is_intel() ? 0 : 1] += seen;
        charge(thread, (struct usage){.instructions = seen});
        break;
    case WORK_REFERENCE_CYCLES:
        if (is_intel() && platform->fixed_count > 2)
            counter[2] += seen;
        break;
    case WORK_TIME:
        charge(thread, mode == USER_MODE ? (struct usage){.user_ns = count}
                                         : (struct usage){.system_ns = count});
        break;
    case WORK_ENERGY:
        thread->unbilled_energy += is_intel() ? 0 : count;
        break;
    case WORK_EVENT:
    case WORK_NOTHING:
        break;
    }

    for (unsigned word = 0; word < platform->config_count; word++) {
        unsigned number = platform->fixed_count + word;
        if (work.event.mask >> number & 1 && kpc_selected(word, mode) == work.event.selector)
            counter[number] += seen;
    }
}

void scheduler_work_everything(struct thread *thread, uint64_t count)
{
    const struct platform *platform = &machine->platform;
    uint64_t *counter = machine->cpus[thread->cpu].counter;
    scheduler_run(thread);
    charge(thread, (struct usage){.instructions = count, .cycles = count, .user_ns = count});
    for (unsigned number = 0; number < platform->fixed_count; number++)
        counter[number] += count;
    for (unsigned word = 0; word < platform->config_count; word++)
        if (kpc_selected(word, USER_MODE) > 0 || kpc_selected(word, KERNEL_MODE) > 0)
            counter[platform->fixed_count + word] += count;
}
