/* How tests drive the machine. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "../kernel/actors.h"
#include "../kernel/process.h"
#include "../kernel/regions.h"
#include "../kernel/rules.h"
#include "../kernel/scheduler.h"
#include "../kernel/settings.h"
#include "../kernel/waiting.h"
#include "entry.h"

static void work(const char *event, uint64_t count, enum mode mode)
{
    struct entry entry;
    enter(&entry);
    if (strcmp(event, "everything") == 0)
        scheduler_work_everything(entry.caller, count);
    else
        scheduler_work(entry.caller, events_resolve(event), count, mode);
    leave(&entry);
}

void xnu_do(const char *event, uint64_t count)
{
    work(event, count, USER_MODE);
}

void xnu_do_in_kernel(const char *event, uint64_t count)
{
    work(event, count, KERNEL_MODE);
}

void xnu_set_stack(const uint64_t *frames, size_t count, uint64_t hint)
{
    struct entry entry;
    enter(&entry);
    struct thread *thread = entry.caller;
    thread->stack_depth = count < MAX_USER_DEPTH ? (uint32_t)count : MAX_USER_DEPTH;
    thread->stack_hint = hint;
    thread->cause = 0;
    for (size_t i = 0; i < MAX_USER_DEPTH; i++)
        thread->stack[i] = i < count ? frames[i] : 0;
    leave(&entry);
}

void xnu_set_cause(uint64_t address)
{
    struct entry entry;
    enter(&entry);
    entry.caller->cause = address;
    leave(&entry);
}

void xnu_begin_wait(void)
{
    struct entry entry;
    enter(&entry);
    waiting_begin(entry.caller);
    leave(&entry);
}

void xnu_end_wait(uint64_t ns)
{
    struct entry entry;
    enter(&entry);
    waiting_end(entry.caller, ns);
    leave(&entry);
}

void xnu_preempt(uint64_t ns)
{
    struct entry entry;
    enter(&entry);
    scheduler_move(entry.caller, entry.caller->cpu);
    entry.caller->ready_ns += ns;
    leave(&entry);
}

void xnu_map(uint64_t address, uint64_t size, char kind, const char *path, uint64_t offset)
{
    struct region region = {.address = address, .size = size, .offset = offset, .kind = kind};
    struct stat status = {0};
    char whole_path[PATH_MAX] = "";
    if (!size || !kind || !strchr("xws", kind))
        fatal("a region needs a size, and the kind x, w or s");
    if (path && (!realpath(path, whole_path) || stat(whole_path, &status) != 0))
        fatal("there is no file %s to map", path);
    region.inode = status.st_ino;
    copy_text(region.path, sizeof region.path, whole_path);
    struct entry entry;
    enter(&entry);
    regions_add(process_of(entry.caller), &region);
    leave(&entry);
}

void xnu_unmap(uint64_t address)
{
    struct entry entry;
    enter(&entry);
    regions_remove(process_of(entry.caller), address);
    leave(&entry);
}

void xnu_block(void)
{
    struct entry entry;
    enter(&entry);
    scheduler_move(entry.caller, entry.caller->cpu);
    leave(&entry);
}

void xnu_migrate(unsigned level)
{
    struct entry entry;
    enter(&entry);
    if (level >= machine->platform.levels)
        fatal("this machine has no performance level %u", level);
    unsigned cpu = scheduler_pick_cpu(level);
    scheduler_move(entry.caller, cpu == entry.caller->cpu ? scheduler_pick_cpu(level) : cpu);
    leave(&entry);
}

void xnu_create_kernel_thread(void)
{
    struct entry entry;
    enter(&entry);
    actors_run_kernel_thread(entry.caller);
    leave(&entry);
}

void xnu_set_root(bool root)
{
    struct entry entry;
    enter(&entry);
    process_of(entry.caller)->root = root;
    leave(&entry);
}

bool xnu_is_root(void)
{
    struct entry entry;
    enter(&entry);
    bool root = process_is_root(process_of(entry.caller));
    leave(&entry);
    return root;
}

void xnu_set(const char *settings)
{
    char text[SETTINGS_SIZE];
    copy_text(text, sizeof text, settings);
    struct entry entry;
    enter(&entry);
    notice_deaths(entry.caller);
    for (char *rest = text; rest;) {
        const char *setting = strsep(&rest, ",");
        if (*setting)
            settings_apply(entry.caller, setting);
    }
    leave(&entry);
}

void xnu_fail(const char *call, int error, uint32_t nth, uint32_t times)
{
    struct entry entry;
    enter(&entry);
    rules_add(call, nth, times, error, "");
    leave(&entry);
}

void xnu_fail_nth(uint32_t nth, int error)
{
    xnu_fail("*", error, nth, 1);
}
