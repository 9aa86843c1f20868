#include "kdebug.h"

#include <string.h>
#include <sys/sysctl.h>

#include "ktrace.h"
#include "process.h"
#include "trace.h"

enum { RECORDS_PER_UNIT = 2048, MINIMUM_UNITS = 4 * (CPU_COUNT + 16) };

enum { FLAG_WRAPPED = 0x8, FLAG_LP64 = 0x100, USER_FLAGS = 0xe02 };
#define FLAG_HAS_BUFFER 0x80000000U

/* kd_regtype. */
struct selection {
    uint32_t type;
    uint32_t value[4];
};

enum { SELECT_CLASSES = 0x10000, SELECT_SUBCLASS = 0x20000, SELECT_RANGE = 0x40000 };
enum { SELECT_ALL = 0x80000, SELECT_EXACT_IDS = 0x200000 };

const char *kdebug_call_name(int operation)
{
    static const char *const names[] = {
        [KERN_KDENABLE] = "kdebug.enable",
        [KERN_KDSETBUF] = "kdebug.setbuf",
        [KERN_KDGETBUF] = "kdebug.getbuf",
        [KERN_KDSETUP] = "kdebug.setup",
        [KERN_KDREMOVE] = "kdebug.remove",
        [KERN_KDSETREG] = "kdebug.setreg",
        [KERN_KDREADTR] = "kdebug.readtr",
        [KERN_KDPIDTR] = "kdebug.pidtr",
        [KERN_KDTHRMAP] = "kdebug.thrmap",
        [KERN_KDREADCURTHRMAP] = "kdebug.curthrmap",
        [KERN_KDSET_TYPEFILTER] = "kdebug.typefilter",
        [KERN_KDBUFWAIT] = "kdebug.bufwait",
    };
    return (size_t)operation < LENGTH(names) && names[operation] ? names[operation]
                                                                 : "kdebug.other";
}

bool kdebug_takes_value(int operation)
{
    return operation == KERN_KDENABLE || operation == KERN_KDSETBUF || operation == KERN_KDEFLAGS ||
           operation == KERN_KDDFLAGS;
}

void kdebug_reset(void)
{
    memset(&machine->kdebug, 0, sizeof machine->kdebug);
    for (int slot = 0; slot < machine->process_limit; slot++)
        machine->processes[slot].traced = false;
}

static void stop(void)
{
    machine->kdebug.enabled = false;
    machine->kdebug.stalled = false;
}

static void set_up(void)
{
    struct kdebug *kdebug = &machine->kdebug;
    uint32_t units = kdebug->requested / RECORDS_PER_UNIT;
    stop();
    trace_discard();
    kdebug->wrapped = false;
    kdebug->thread_map_count = 0;
    kdebug->capacity = (units < MINIMUM_UNITS ? MINIMUM_UNITS : units) * RECORDS_PER_UNIT;
    if (machine->faults.trace_capacity)
        kdebug->capacity = machine->faults.trace_capacity;
    kdebug->requested = kdebug->capacity;
}

/* Returns how many entries it wrote. */
static size_t map_threads(char *destination, size_t room)
{
    size_t count = 0;
    for (int slot = 0; slot < machine->thread_limit && count < room; slot++) {
        const struct thread *thread = &machine->threads[slot];
        if (!thread->id)
            continue;
        const struct process *process = process_of(thread);
        /* A pid of 0 would mark the entry as unused, so the kernel's threads are given 1. */
        struct thread_map_entry entry = {thread->id, process->pid ? process->pid : 1, ""};
        copy_text(entry.name, sizeof entry.name, process->name);
        memcpy(destination + count++ * sizeof entry, &entry, sizeof entry);
    }
    return count;
}

static int enable(int value)
{
    struct kdebug *kdebug = &machine->kdebug;
    if (value == 0) {
        if (kdebug->enabled)
            stop();
        return 0;
    }
    if (value != 1 || !kdebug->capacity)
        return XNU_EINVAL;
    if (!kdebug->thread_map_count)
        kdebug->thread_map_count =
            (uint32_t)map_threads((char *)kdebug->thread_map, LENGTH(kdebug->thread_map));
    trace_discard();
    kdebug->enabled = true;
    kdebug->stalled = false;
    return 0;
}

static int select_range(uint32_t first, uint32_t last)
{
    machine->kdebug.range[0] = first;
    machine->kdebug.range[1] = last;
    machine->kdebug.flags |= TRACE_BY_RANGE;
    machine->kdebug.flags &= ~(uint32_t)TRACE_BY_EXACT_IDS;
    return 0;
}

static int select_ids(const struct selection *selection)
{
    struct kdebug *kdebug = &machine->kdebug;
    const uint32_t *value = selection->value;
    switch (selection->type) {
    case SELECT_CLASSES:
        return select_range(value[0] << 24, value[1] << 24);
    case SELECT_SUBCLASS:
        return select_range(value[0] << 24 | (value[1] & 0xff) << 16,
                            value[0] << 24 | ((value[1] + 1) & 0xff) << 16);
    case SELECT_RANGE:
        return select_range(value[0], value[1]);
    case SELECT_EXACT_IDS:
        memcpy(kdebug->exact_ids, value, sizeof kdebug->exact_ids);
        kdebug->flags = (kdebug->flags & ~(uint32_t)TRACE_BY_RANGE) | TRACE_BY_EXACT_IDS;
        return 0;
    case SELECT_ALL:
        kdebug->flags &= ~(uint32_t)(TRACE_BY_RANGE | TRACE_BY_EXACT_IDS);
        return 0;
    default:
        return XNU_EINVAL;
    }
}

static int select_process(const struct selection *selection)
{
    int pid = (int)selection->value[0];
    if (pid < 0)
        return XNU_EINVAL;
    struct process *process = process_find(pid);
    if (!process || process->state != PROCESS_ALIVE)
        return XNU_ESRCH;
    process->traced = selection->value[1] == 1;
    if (process->traced)
        machine->kdebug.flags |= TRACE_BY_PROCESS;
    return 0;
}

static int with_selection(int (*use)(const struct selection *), const char *data, size_t size)
{
    struct selection selection;
    if (!data || size < sizeof selection)
        return XNU_EINVAL;
    memcpy(&selection, data, sizeof selection);
    return use(&selection);
}

static int set_typefilter(const char *data, size_t size)
{
    struct kdebug *kdebug = &machine->kdebug;
    const size_t bytes_per_class = 256 / 8;
    if (size != sizeof kdebug->typefilter)
        return XNU_EINVAL;
    if (!data)
        return XNU_EFAULT;
    memcpy(kdebug->typefilter, data, size);
    memset(kdebug->typefilter + (TRACE_NEW_THREAD >> 24) * bytes_per_class, 0xff, bytes_per_class);
    kdebug->flags &= ~(uint32_t)(TRACE_BY_RANGE | TRACE_BY_EXACT_IDS);
    kdebug->flags |= TRACE_BY_TYPEFILTER;
    return 0;
}

static int describe_buffer(char *data, size_t size)
{
    const struct kdebug *kdebug = &machine->kdebug;
    int owner = ktrace_owner();
    const uint32_t info[] = {
        kdebug->requested,
        !kdebug->enabled && !kdebug->stalled,
        kdebug->flags | FLAG_LP64 | (kdebug->wrapped ? FLAG_WRAPPED : 0) |
            (kdebug->capacity ? FLAG_HAS_BUFFER : 0),
        kdebug->thread_map_count,
        (uint32_t)(owner ? owner : -1),
    };
    if (!data)
        return size ? XNU_EFAULT : 0;
    memcpy(data, info, size < sizeof info ? size : sizeof info);
    return 0;
}

static int read_records(char *data, size_t *size)
{
    size_t room = *size / sizeof(struct record);
    if (!data || room == 0 || !machine->kdebug.capacity)
        return XNU_EINVAL;
    *size = trace_read(data, room);
    return 0;
}

static int read_saved_thread_map(char *data, size_t *size)
{
    struct kdebug *kdebug = &machine->kdebug;
    size_t needed = kdebug->thread_map_count * sizeof *kdebug->thread_map;
    if (!data || needed == 0 || *size < needed)
        return XNU_EINVAL;
    memcpy(data, kdebug->thread_map, needed);
    kdebug->thread_map_count = 0;
    return 0;
}

static int read_current_thread_map(char *data, size_t *size)
{
    if (!data)
        return XNU_EINVAL;
    *size = map_threads(data, *size / sizeof(struct thread_map_entry)) *
            sizeof(struct thread_map_entry);
    return 0;
}

int kdebug_control(struct thread *caller, int operation, int value, char *data, size_t *size)
{
    struct kdebug *kdebug = &machine->kdebug;
    bool only_looks = operation == KERN_KDGETBUF || operation == KERN_KDREADCURTHRMAP;
    int error = only_looks ? ktrace_check_read(caller) : ktrace_configure(caller, KTRACE_KDEBUG);
    if (error)
        return error;

    switch (operation) {
    case KERN_KDEFLAGS:
        kdebug->flags |= (uint32_t)value & USER_FLAGS;
        return 0;
    case KERN_KDDFLAGS:
        kdebug->flags &= ~((uint32_t)value & USER_FLAGS);
        return 0;
    case KERN_KDENABLE:
        return enable(value);
    case KERN_KDSETBUF:
        kdebug->requested =
            (uint32_t)value < MAX_TRACE_RECORDS ? (uint32_t)value : MAX_TRACE_RECORDS;
        return 0;
    case KERN_KDGETBUF:
        return describe_buffer(data, *size);
    case KERN_KDSETUP:
        set_up();
        return 0;
    case KERN_KDREMOVE:
        ktrace_reset(KTRACE_KDEBUG);
        return 0;
    case KERN_KDSETREG:
        return with_selection(select_ids, data, *size);
    case KERN_KDPIDTR:
        return with_selection(select_process, data, *size);
    case KERN_KDSET_TYPEFILTER:
        return set_typefilter(data, *size);
    case KERN_KDREADTR:
        return read_records(data, size);
    case KERN_KDTHRMAP:
        return read_saved_thread_map(data, size);
    case KERN_KDREADCURTHRMAP:
        return read_current_thread_map(data, size);
    case KERN_KDBUFWAIT:
        *size = kdebug->unread >= kdebug->capacity / 2;
        return 0;
    default:
        return XNU_ENOTSUP;
    }
}
