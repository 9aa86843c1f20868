#include "support.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/sysctl.h>
#include <sys/wait.h>
#include <unistd.h>

static int outcome(int result)
{
    return result == 0 ? 0 : errno;
}

int write_number(const char *name, uint32_t value)
{
    return outcome(sysctlbyname(name, NULL, NULL, &value, sizeof value));
}

int write_pair(const char *name, uint64_t id, uint64_t value)
{
    return write_array(name, id, &value, 1);
}

int write_array(const char *name, uint64_t classes, const uint64_t *values, size_t count)
{
    uint64_t payload[33] = {classes};
    memcpy(payload + 1, values, count * sizeof *values);
    return outcome(sysctlbyname(name, NULL, NULL, payload, (1 + count) * sizeof *payload));
}

int read_array(const char *name, uint64_t classes, uint64_t values[32])
{
    size_t size = 32 * sizeof *values;
    return outcome(sysctlbyname(name, values, &size, &classes, sizeof classes));
}

int read_thread(uint64_t values[32])
{
    return read_array("kpc.thread_counters", 0, values);
}

int kdebug(int operation, int value, void *data, size_t *size)
{
    int name[] = {CTL_KERN, KERN_KDEBUG, operation, value};
    return outcome(sysctl(name, LENGTH(name), data, size, NULL, 0));
}

uint32_t read_number(const char *name)
{
    uint32_t value = 0;
    size_t size = sizeof value;
    assert_int_equal(outcome(sysctlbyname(name, &value, &size, NULL, 0)), 0);
    return value;
}

uint32_t read_count(const char *name, uint32_t classes)
{
    uint32_t count = 0;
    size_t size = sizeof count;
    assert_int_equal(outcome(sysctlbyname(name, &count, &size, &classes, sizeof classes)), 0);
    return count;
}

void start_counting(const uint64_t words[8])
{
    assert_int_equal(write_number("kpc.force_all_ctrs", 1), 0);
    assert_int_equal(write_array("kpc.config", 2, words, 8), 0);
    assert_int_equal(write_number("kpc.counting", 3), 0);
    assert_int_equal(write_number("kpc.thread_counting", 3), 0);
}

uint64_t gain(size_t slot, const char *event, uint64_t count)
{
    uint64_t before[32];
    uint64_t after[32];
    assert_int_equal(read_thread(before), 0);
    xnu_do(event, count);
    assert_int_equal(read_thread(after), 0);
    return after[slot] - before[slot];
}

struct xnu_state state_now(void)
{
    struct xnu_state state;
    xnu_get_state(&state);
    return state;
}

pid_t start_work(const char *steps)
{
    char text[1024];
    char *argv[64] = {"xnu", "work"};
    snprintf(text, sizeof text, "%s", steps);
    char *rest = text;
    for (size_t i = 2; rest; i++)
        argv[i] = strsep(&rest, " ");
    pid_t child = fork();
    if (child == 0) {
        execvp(XNU_TOOL, argv);
        _exit(127);
    }
    assert_true(child > 0);
    return child;
}

void wait_for_death(pid_t child)
{
    siginfo_t info;
    assert_int_equal(waitid(P_PID, (id_t)child, &info, WEXITED | WNOWAIT), 0);
}

int reap(pid_t child)
{
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

pid_t start_child(int (*body)(void))
{
    fflush(NULL);
    pid_t child = fork();
    if (child == 0)
        _exit(body());
    assert_true(child > 0);
    return child;
}

void *open_framework(const char *name)
{
    char path[4200];
    snprintf(path, sizeof path, "%s/%s", xnu_model_root(), name);
    return dlopen(path, RTLD_NOW);
}
