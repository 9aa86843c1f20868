/* Emulating rdpmc and rdtsc when they fault, so that the product's own instructions are tested. */
#include "kernel.h"

#if defined(__x86_64__)

#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <ucontext.h>

enum { ESCAPE = 0x0f, RDTSC = 0x31, RDPMC = 0x33, INSTRUCTION_LENGTH = 2 };

static struct sigaction displaced;
static _Thread_local volatile sig_atomic_t probing;
static volatile sig_atomic_t rdpmc_faults;

static bool emulate(unsigned char opcode, uint32_t counter, uint64_t *value)
{
    if (probing) {
        rdpmc_faults = 1;
        return true;
    }
    /* The fault is synchronous and comes from outside the model, so the lock is not ours yet. */
    pm_lock();
    bool emulated = opcode == RDTSC;
    if (emulated)
        *value = pm_read_timestamp();
    else if (opcode == RDPMC)
        emulated = pm_read_register(counter, value);
    pm_unlock();
    return emulated;
}

static void on_fault(int number, siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const unsigned char *code = (const unsigned char *)registers[REG_RIP];
    uint64_t value = 0;
    if (info->si_code == SI_KERNEL && code[0] == ESCAPE && (code[1] == RDPMC || code[1] == RDTSC) &&
        emulate(code[1], (uint32_t)registers[REG_RCX], &value)) {
        registers[REG_RAX] = (greg_t)(value & UINT32_MAX);
        registers[REG_RDX] = (greg_t)(value >> 32);
        registers[REG_RIP] += INSTRUCTION_LENGTH;
        return;
    }
    /* A real crash: it happens again, for whoever was handling crashes before. */
    sigaction(number, &displaced, NULL);
}

/* cmocka puts in its own handler for each test, so once is not enough. */
void pm_install_trap_handler(void)
{
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, old;
    sigaction(SIGSEGV, &action, &old);
    if (old.sa_sigaction != on_fault)
        displaced = old;
}

static void probe(void)
{
    pm_install_trap_handler();
    probing = 1;
    __asm__ volatile("rdpmc" : : "c"(0) : "rax", "rdx", "memory");
    probing = 0;
}

bool perf_model_emulates_rdpmc(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, probe);
    return rdpmc_faults;
}

bool perf_model_script_timestamps(bool on)
{
    pm_lock();
    pm_install_trap_handler();
    bool done = prctl(PR_SET_TSC, on ? PR_TSC_SIGSEGV : PR_TSC_ENABLE) == 0;
    pm.scripted_timestamps = on && done;
    for (pm_event *event = pm.events; event; event = event->next)
        pm_publish(event);
    pm_unlock();
    return done;
}

#else

void pm_install_trap_handler(void)
{
}

bool perf_model_emulates_rdpmc(void)
{
    return false;
}

bool perf_model_script_timestamps(bool on)
{
    return !on;
}

#endif
