/* Coroutines of one thread, each on a stack of 8 KiB. */
#include "host.h"

#include <sys/mman.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <ucontext.h>

enum { STACK_SIZE = 8192, GUARD_SIZE = 65536 };

static ucontext_t scheduler, coroutines[2];
static size_t running;

static void suspend(void)
{
    swapcontext(&coroutines[running], &scheduler);
}

/* Each coroutine suspends itself once. */
static void take_turns(void (*body)(void))
{
    /* Sanitizers must be told of each switch, and have large frames. */
    if (IS_SANITIZED)
        _exit(77);
    for (running = 0; running < LENGTH(coroutines); running++) {
        char *memory = mmap(NULL, GUARD_SIZE + STACK_SIZE, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        assert_int_equal(mprotect(memory, GUARD_SIZE, PROT_NONE), 0);
        getcontext(&coroutines[running]);
        coroutines[running].uc_stack =
            (stack_t){.ss_sp = memory + GUARD_SIZE, .ss_size = STACK_SIZE};
        coroutines[running].uc_link = &scheduler;
        makecontext(&coroutines[running], body, 0);
        swapcontext(&scheduler, &coroutines[running]);
    }
    for (running = 0; running < LENGTH(coroutines); running++)
        swapcontext(&scheduler, &coroutines[running]);
}
#else
static void suspend(void)
{
}

static void take_turns(void (*body)(void))
{
    (void)body;
    _exit(77);
}
#endif

static void mark_between_suspensions(void)
{
    mark_faults("job", 100);
    suspend();
    mark_faults("job", 200);
}

CASE(regions_between_suspensions_are_exact)
{
    enable("page-faults");
    take_turns(mark_between_suspensions);
    assert_faults(faults_in("job"), HWTALLY_EXACT, 600);
    assert_int_equal(take_report()->warnings.count, 0);
}

static void mark_across_a_suspension(void)
{
    hwtally_begin("job");
    make_faults(100);
    suspend();
    make_faults(200);
    hwtally_end("job");
}

CASE(a_region_that_spans_a_suspension_is_reported)
{
    enable("page-faults");
    take_turns(mark_across_a_suspension);
    assert_int_equal(faults_in("job").status, HWTALLY_ESTIMATED);
    assert_true(has_warning("must not span a suspension"));
}

static void recurse(int depth)
{
    char large[20000];
    hwtally_begin("job");
    HWTALLY_KEEP(&large[0]);
    if (depth > 0)
        recurse(depth - 1);
    hwtally_end("job");
}

CASE(a_recursion_with_large_frames_is_not_mistaken_for_that)
{
    enable("page-faults");
    recurse(3);
    recurse(3);
    assert_int_equal(faults_in("job > job").status, HWTALLY_EXACT);
    assert_int_equal(take_report()->warnings.count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(regions_between_suspensions_are_exact),
        cmocka_unit_test(a_region_that_spans_a_suspension_is_reported),
        cmocka_unit_test(a_recursion_with_large_frames_is_not_mistaken_for_that),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
