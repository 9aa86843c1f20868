#include "scheduler.h"

#include "interrupts.h"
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

/* Does `amount` in pieces, so that each interrupt sees the counts of its own moment. */
static void run_for(struct thread *thread, struct movement moving, struct usage each,
                    uint64_t amount, enum mode mode)
{
    struct cpu *cpu = &machine->cpus[thread->cpu];
    scheduler_run(thread);
    while (amount) {
        uint64_t piece = interrupts_limit(cpu, moving, amount);
        for (unsigned number = 0; number < XNU_MAX_COUNTERS; number++)
            cpu->counter[number] += moving.counters >> number & 1 ? piece : 0;
        charge(thread, (struct usage){each.instructions * piece, each.cycles * piece,
                                      each.user_ns * piece, each.system_ns * piece, 0});
        interrupts_advance(thread, moving, piece, mode);
        amount -= piece;
    }
}

void scheduler_work(struct thread *thread, struct work work, uint64_t count, enum mode mode)
{
    const struct platform *platform = &machine->platform;
    struct movement moving = {0};
    struct usage each = {0};
    switch (work.kind) {
    case WORK_CYCLES:
        moving.counters = is_intel() ? 2 : 1;
        each.cycles = 1;
        break;
    case WORK_INSTRUCTIONS:
        moving.counters = is_intel() ? 1 : 2;
        each.instructions = 1;
        break;
    case WORK_REFERENCE_CYCLES:
        moving.counters = is_intel() && platform->fixed_count > 2 ? 4 : 0;
        break;
    case WORK_TIME:
        moving.time = true;
        each = (struct usage){.user_ns = mode == USER_MODE, .system_ns = mode == KERNEL_MODE};
        break;
    case WORK_ENERGY:
        scheduler_run(thread);
        thread->unbilled_energy += is_intel() ? 0 : count;
        break;
    case WORK_EVENT:
    case WORK_NOTHING:
        break;
    }

    for (unsigned word = 0; word < platform->config_count; word++) {
        unsigned number = platform->fixed_count + word;
        if (work.event.mask >> number & 1 && kpc_selected(word, mode) == work.event.selector)
            moving.counters |= 1U << number;
    }
    run_for(thread, moving, each, moving.time ? count : miscounted(work, count), mode);
}

void scheduler_work_everything(struct thread *thread, uint64_t count)
{
    const struct platform *platform = &machine->platform;
    struct movement moving = {(1U << platform->fixed_count) - 1, true};
    for (unsigned word = 0; word < platform->config_count; word++)
        if (kpc_selected(word, USER_MODE) > 0 || kpc_selected(word, KERNEL_MODE) > 0)
            moving.counters |= 1U << (platform->fixed_count + word);
    run_for(thread, moving, (struct usage){.instructions = 1, .cycles = 1, .user_ns = 1}, count,
            USER_MODE);
}
