#include "os/side_stack.h"

#include "base/text.h"
#include "os/posix.h"
#include "os/unload.h"
#include "os/valgrind.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

/* There is room for dlopen, the user database and the program's signal handlers. The guard is a
 * whole number of pages everywhere. */
enum { SIDE_STACK_SIZE = 320 * 1024, SIDE_STACK_GUARD = 64 * 1024 };

typedef struct side_job {
    int (*work)(void *context);
    void *context;
    int result;
} side_job;

/* Stacks that are not in use. There is no lock, so they are safe across a fork. */
static _Atomic(char *) spare_stacks[8];
static HWT_THREAD_LOCAL bool is_on_side_stack;

static void unmap_spare_stacks(void)
{
    for (size_t i = 0; i < HWT_LENGTH(spare_stacks); i++) {
        char *stack = atomic_exchange(&spare_stacks[i], NULL);
        if (stack)
            munmap(stack, SIDE_STACK_SIZE);
    }
}

static char *take_stack(void)
{
    for (size_t i = 0; i < HWT_LENGTH(spare_stacks); i++) {
        char *stack = atomic_exchange(&spare_stacks[i], NULL);
        if (stack)
            return stack;
    }
    char *stack =
        mmap(NULL, SIDE_STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (stack == MAP_FAILED)
        return NULL;
    mprotect(stack, SIDE_STACK_GUARD, PROT_NONE);
    return stack;
}

static void give_stack_back(char *stack)
{
    for (size_t i = 0; i < HWT_LENGTH(spare_stacks); i++) {
        char *none = NULL;
        if (atomic_compare_exchange_strong(&spare_stacks[i], &none, stack))
            return;
    }
    munmap(stack, SIDE_STACK_SIZE);
}

static void run_side_job(side_job *job)
{
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    hwt_os_on_unload(unmap_spare_stacks);
    job->result = job->work(job->context);
    pthread_setcancelstate(cancel_state, NULL);
}

/*
 * The registers that the call may change are not all listed, so this must itself be called through
 * a volatile pointer. An allocation of unknown size makes the unwind tables go by the frame
 * pointer, which stays right while the stack pointer is elsewhere.
 */
static void switch_stack(side_job *job, uintptr_t top)
{
    volatile size_t one = 1;
    __asm__ volatile("" : : "r"(__builtin_alloca(one)) : "memory");
#if defined(__x86_64__) && !defined(__ILP32__)
    void (*run)(side_job *) = run_side_job;
    __asm__ volatile("mov %%rsp, %%r12\n mov %1, %%rsp\n call *%2\n mov %%r12, %%rsp"
                     : "+D"(job), "+S"(top), "+a"(run)
                     :
                     : "r12", "rcx", "rdx", "r8", "r9", "r10", "r11", "cc", "memory");
#elif defined(__aarch64__)
    __asm__ volatile("mov x0, %0\n mov x20, sp\n mov sp, %1\n blr %2\n mov sp, x20"
                     :
                     : "r"(job), "r"(top), "r"(run_side_job)
                     : "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11",
                       "x12", "x13", "x14", "x15", "x16", "x17", "x20", "x30", "cc", "memory");
#else
    (void)top;
    run_side_job(job);
#endif
}

int hwt_os_on_side_stack(int (*work)(void *context), void *context)
{
    static void (*const volatile call)(side_job *, uintptr_t) = switch_stack;
    int saved_errno = errno;
    side_job job = {work, context, 0};
    char *stack = is_on_side_stack ? NULL : take_stack();
    if (stack) {
        /* Memcheck would otherwise take the switch for a huge frame. */
        uintptr_t top = (uintptr_t)stack + SIDE_STACK_SIZE;
        uint64_t id = hwt_os_ask_valgrind(HWT_VALGRIND_STACK_REGISTER, (uintptr_t)stack, top - 1);
        is_on_side_stack = true;
        call(&job, top - 16);
        is_on_side_stack = false;
        hwt_os_ask_valgrind(HWT_VALGRIND_STACK_DEREGISTER, id, 0);
        give_stack_back(stack);
    } else {
        run_side_job(&job);
    }
    errno = saved_errno;
    return job.result;
}
