/* How much of its caller's stack each call uses, by painting the stack and seeing what is left. */
#include "host.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PROMISED_BYTES = 4096, STACK_SIZE = 256 * 1024, PAINT = 0xa5 };

static unsigned char *stack;
static const char *volatile entry;
static hwtally_counters *counters;
static hwtally_snapshot snapshot;
static hwtally_value values[2];
static FILE *sink;

static void paint_stack(void)
{
    /* Sanitizers have large frames of their own. */
    if (IS_SANITIZED)
        _exit(77);
    stack = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(stack != MAP_FAILED);
    memset(stack, PAINT, STACK_SIZE);
}

static void assert_within_promise(const char *what)
{
    const unsigned char *lowest = stack;
    while (*lowest == PAINT)
        lowest++;
    ptrdiff_t used = entry - (const char *)lowest;
    print_message("%s: %td bytes\n", what, used);
    assert_in_range(used, 0, PROMISED_BYTES);
}

static void *run_body(void *body)
{
    entry = __builtin_frame_address(0);
    (*(void (**)(void))body)();
    return NULL;
}

/* The thread's exit is measured too. */
static void measure(const char *what, void (*body)(void))
{
    pthread_attr_t attributes;
    pthread_t thread;
    paint_stack();
    pthread_attr_init(&attributes);
    assert_int_equal(pthread_attr_setstack(&attributes, stack, STACK_SIZE), 0);
    assert_int_equal(pthread_create(&thread, &attributes, run_body, (void *)&body), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    assert_within_promise(what);
}

static void mark(void)
{
    for (int i = 0; i < 3; i++) {
        HWTALLY_REGION("outer");
        const hwtally_region *inner = hwtally_region_get("an inner region");
        hwtally_region_begin(inner);
        hwtally_region_end_items(inner, 2);
    }
}

static void make_mistakes(void)
{
    hwtally_end("stray");
    hwtally_begin(NULL);
    hwtally_end(NULL);
    hwtally_begin("outer");
    hwtally_begin("skipped");
    hwtally_end("outer");
    hwtally_begin("left open");
}

CASE(marks_need_little_stack)
{
    setenv("HWTALLY_JSON", "out.json", 1);
    measure("the first marks of a process", mark);
    measure("the first marks of a thread", mark);
    measure("mistakes", make_mistakes);
    take_report();
    assert_int_equal(region("outer > an inner region")->calls, 6);
    assert_true(has_warning("'stray'") && has_warning("'left open'"));
}

CASE(a_complaint_needs_little_stack)
{
    setenv("HWTALLY_EVENTS", "cylces", 1);
    measure("a misspelt event", mark);
    assert_false(hwtally_regions_are_enabled());
}

static void mark_after_closing(void)
{
    mark();
    for (int fd = 3; fd < 1 << 14; fd++)
        close(fd);
    mark();
}

CASE(opening_the_counters_again_needs_little_stack)
{
    enable("task-clock");
    close(-1); /* so that the test's own lazy binding is not measured */
    measure("marks after closing every descriptor", mark_after_closing);
    take_report();
    assert_int_equal(tally_of(region("outer"), "task-clock")->status, HWTALLY_EXACT);
}

static void enable_and_report(void)
{
    hwtally_report *report = NULL;
    hwtally_regions_enable(NULL, NULL, NULL);
    mark();
    hwtally_regions_print(sink, NULL);
    hwtally_regions_save("out.json", NULL);
    hwtally_report_open(&report, NULL);
    hwtally_report_close(report);
}

CASE(reports_need_little_stack)
{
    sink = fopen("table", "w");
    measure("enabling, printing and saving", enable_and_report);
    assert_contains(text_of("table"), "outer");
    assert_contains(text_of("out.json"), "outer");
}

static void use_a_handle(void)
{
    static hwtally_error error;
    static hwtally_options options = HWTALLY_OPTIONS_INIT;
    options.flags = HWTALLY_ALLOW_MISSING;
    hwtally_open(&counters, "cylces", &options, &error);
    for (options.scope = 0; options.scope <= HWTALLY_SCOPE_PROCESS; options.scope++) {
        hwtally_open(&counters, "task-clock,cycles", &options, &error);
        hwtally_start(counters, &error);
        hwtally_read(counters, &snapshot);
        hwtally_totals(counters, &snapshot, values, LENGTH(values), &error);
        hwtally_stop(counters, &error);
        hwtally_close(counters);
    }
}

CASE(a_handle_needs_little_stack)
{
    measure("a handle, from open to close", use_a_handle);
    assert_int_equal(values[0].status, HWTALLY_EXACT);
}

static void exit_at_once(int number)
{
    (void)number;
    exit(0); /* NOLINT(bugprone-signal-handler,cert-sig30-c) */
}

/* The stack has room for the kernel's signal frame and for exit() itself, and no more. */
static void exit_on_a_small_stack(void)
{
    const size_t guard = STACK_SIZE / 2, size = (size_t)MINSIGSTKSZ + 8192;
    mark();
    assert_int_equal(mprotect(stack, guard, PROT_NONE), 0);
    assert_int_equal(sigaltstack(&(stack_t){.ss_sp = stack + guard, .ss_size = size}, NULL), 0);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = exit_at_once, .sa_flags = SA_ONSTACK},
              NULL);
    raise(SIGUSR1);
}

CASE(the_report_at_exit_needs_little_stack)
{
    paint_stack();
    setenv("HWTALLY_JSON", "out.json", 1);
    run_program(exit_on_a_small_stack);
    assert_contains(text_of("out.json"), "outer");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(marks_need_little_stack),
        cmocka_unit_test(a_complaint_needs_little_stack),
        cmocka_unit_test(opening_the_counters_again_needs_little_stack),
        cmocka_unit_test(reports_need_little_stack),
        cmocka_unit_test(a_handle_needs_little_stack),
        cmocka_unit_test(the_report_at_exit_needs_little_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
