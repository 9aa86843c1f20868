#include "support/test.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

_Thread_local hwtally_error err;

void check_code(int code, int expected, const char *text, const char *file, int line)
{
    bool is_explained =
        code == HWTALLY_OK || (err.code == code && *err.cause && *err.remedy &&
                               (!text || strstr(err.cause, text) || strstr(err.remedy, text)));
    if (code == expected && is_explained)
        return;
    print_error("expected %s (\"%s\"), got %s: %s; %s\n", hwtally_error_name(expected),
                text ? text : "", hwtally_error_name(code), code ? err.cause : "",
                code ? err.remedy : "");
    _fail(file, line);
}

void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (text && strstr(text, part))
        return;
    print_error("\"%s\" does not hold \"%s\"\n", text ? text : "(null)", part);
    _fail(file, line);
}

void check_exact(const hwtally_value *value, uint64_t expected, const char *file, int line)
{
    if (value->status == HWTALLY_EXACT && value->count == expected && value->coverage == 1 &&
        !value->reason)
        return;
    print_error("expected exactly %" PRIu64 ", got %" PRIu64 ", %s: %s\n", expected, value->count,
                hwtally_status_name(value->status), value->reason ? value->reason : "");
    _fail(file, line);
}

void check_unavailable(const hwtally_value *value, const char *text, const char *file, int line)
{
    if (value->status != HWTALLY_UNAVAILABLE || !value->remedy || !*value->remedy) {
        print_error("expected no value and a remedy, got %" PRIu64 ", %s\n", value->count,
                    hwtally_status_name(value->status));
        _fail(file, line);
    }
    check_contains(value->reason, text, file, line);
}

hwtally_counters *started(const char *events, const hwtally_options *options)
{
    hwtally_counters *counters = NULL;
    assert_ok(hwtally_open(&counters, events, options, &err));
    assert_ok(hwtally_start(counters, &err));
    return counters;
}

hwtally_options with_flags(uint32_t flags)
{
    return (hwtally_options){.size = sizeof(hwtally_options), .flags = flags};
}

hwtally_event_info described(const hwtally_counters *counters, size_t index)
{
    hwtally_event_info info = {.size = sizeof info};
    assert_ok(hwtally_describe(counters, index, &info, &err));
    return info;
}

int in_child(int (*body)(void *), void *argument)
{
    fflush(NULL);
    pid_t pid = fork();
    assert_true(pid >= 0);
    if (pid == 0) {
        /* After a failure or a crash, cmocka would otherwise run the remaining tests in the child.
         */
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        _exit(body(argument));
    }
    int status;
    assert_int_equal(waitpid(pid, &status, 0), pid);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void in_thread(void *(*body)(void *), void *argument)
{
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, body, argument), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
}

uint32_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 33);
}
