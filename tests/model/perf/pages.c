/* An event's mapped page, and the registers that a direct read combines with it. */
#include "kernel.h"
#include "os/linux.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#define JUNK UINT64_C(0xa5c3965a3c69a5c3)

/* The timestamp ticks twice a nanosecond, and starts so high that converting it overflows 64 bits.
 * Arm's register shows only its low 56 bits. */
#define FIRST_TIMESTAMP (UINT64_C(1) << 57)
#define SHORT_TIMESTAMP_MASK ((UINT64_C(1) << 56) - 1)
enum { TICKS_PER_NS = 2, TIME_SHIFT = 31, TIME_MULT = 1 << 30 };

enum { X86_FIXED_COUNTER = 1 << 30, ARM_CYCLE_COUNTER = 31, ARM_RDPMC = 2 };

static uint64_t timestamp(const pm_task *task)
{
    return FIRST_TIMESTAMP + task->clock * TICKS_PER_NS;
}

uint64_t pm_read_timestamp(void)
{
    uint64_t ticks = timestamp(pm_current_task());
    return pm.machine->driver == PM_X86 ? ticks : ticks & SHORT_TIMESTAMP_MASK;
}

static bool allows_direct_read(const pm_event *event)
{
    if (!event->pmu || !pm.settings[PERF_MODEL_USER_ACCESS] || !perf_model_emulates_rdpmc())
        return false;
    if (pm.machine->driver == PM_ARM)
        return event->attr.config1 & ARM_RDPMC;
    return pm.machine->driver == PM_X86;
}

static uint32_t register_number(const pm_event *event)
{
    uint32_t counter = (uint32_t)event->counter;
    if (counter >= event->pmu->fixed_counters)
        return counter - event->pmu->fixed_counters;
    return pm.machine->driver == PM_X86 ? X86_FIXED_COUNTER | counter : ARM_CYCLE_COUNTER;
}

static uint64_t half_range(const pm_event *event)
{
    return UINT64_C(1) << (event->pmu->width - 1);
}

static void publish_time_conversion(const pm_event *event)
{
    struct perf_event_mmap_page *page = event->page.kernel;
    bool known = pm.settings[PERF_MODEL_USER_TIME];
    bool real = known && pm.scripted_timestamps;
    page->cap_user_time = known;
    page->cap_user_time_short = known && pm.machine->driver != PM_X86;
    page->time_shift = real ? TIME_SHIFT : 0;
    page->time_mult = real ? TIME_MULT : 0;
    page->time_offset = real ? 0 - timestamp(event->task) / TICKS_PER_NS : 0;
    page->time_cycles = page->cap_user_time_short ? timestamp(event->task) : 0;
    page->time_mask = page->cap_user_time_short ? SHORT_TIMESTAMP_MASK : 0;
}

/* A child has no copy of its parent's pages. */
static bool has_page(const pm_event *event)
{
    return event->page.user && event->opener == getpid();
}

void pm_publish(pm_event *event)
{
    if (!has_page(event) || !event->task)
        return;
    struct perf_event_mmap_page *page = event->page.kernel;
    bool direct = allows_direct_read(event);
    page->lock += 2;
    page->cap_bit0_is_deprecated = 1;
    page->cap_user_rdpmc = direct;
    page->pmc_width = event->pmu ? (uint16_t)event->pmu->width : 0;
    page->index = direct && event->counter != PM_NOT_RUNNING ? register_number(event) + 1 : 0;
    page->offset = (int64_t)(page->index ? event->page.base : event->count);
    page->time_enabled = event->time_enabled;
    page->time_running = event->time_running;
    publish_time_conversion(event);
    event->page.published_at = event->task->clock;
}

/* A register starts negative and counts up towards its wrap; never twice from the same value. */
void pm_arm_counter(pm_event *event)
{
    if (event->pmu) {
        uint64_t distance = (uint64_t)pm.settings[PERF_MODEL_WRAP_AFTER];
        if (distance == 0)
            distance = half_range(event) - 1 - UINT64_C(1000) * (event->page.armings++ % 1000);
        event->page.base = event->count + distance;
    }
    pm_publish(event);
}

/* The overflow interrupt comes as late as it can, so that readers meet registers that have wrapped.
 */
void pm_refresh_page(pm_event *event)
{
    if (event->pmu && (int64_t)(event->count - event->page.base) >= (int64_t)half_range(event))
        pm_arm_counter(event);
    if (has_page(event) && event->page.kernel->cap_user_time && !pm.scripted_timestamps)
        event->page.kernel->time_offset = event->task->clock - event->page.published_at;
}

bool pm_read_register(uint32_t number, uint64_t *value)
{
    pm_task *task = pm_current_task();
    bool preempted = pm.preemption_countdown > 0 && --pm.preemption_countdown == 0;
    bool allowed = false;
    *value = JUNK;
    for (pm_event *event = pm.events; event; event = event->next) {
        /* The permission is the process's: other threads read rubbish, and do not fault. */
        allowed |= has_page(event) && allows_direct_read(event);
        if (event->task != task || !event->pmu || event->counter == PM_NOT_RUNNING)
            continue;
        if (preempted)
            pm_arm_counter(event);
        uint64_t mask = half_range(event) * 2 - 1;
        if (register_number(event) == number)
            *value = ((event->count - event->page.base) & mask) | (JUNK & ~mask);
    }
    pm.usage.rdpmcs += allowed;
    return allowed;
}

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static struct perf_event_mmap_page *map_view(int memory, int protection)
{
    void *view = mmap(NULL, page_size(), protection, MAP_SHARED, memory, 0);
    if (view == MAP_FAILED || madvise(view, page_size(), MADV_DONTFORK) != 0)
        pm_panic("cannot map a page");
    return view;
}

static int map_event(pm_event *event, struct perf_event_mmap_page **page)
{
    if (!event)
        return -EBADF;
    if (event->attr.inherit && event->cpu == -1)
        return -EINVAL;
    if (event->page.user)
        pm_panic("an event is mapped twice");

    int memory = memfd_create("perf_model", MFD_CLOEXEC);
    if (memory < 0 || ftruncate(memory, (off_t)page_size()) != 0)
        pm_panic("cannot make a page");
    event->page.user = map_view(memory, PROT_READ);
    event->page.kernel = map_view(memory, PROT_READ | PROT_WRITE);
    close(memory);

    pm_install_trap_handler();
    pm_publish(event);
    *page = event->page.user;
    return 0;
}

int hwt_os_perf_map(int fd, struct perf_event_mmap_page **page)
{
    pm_lock();
    int result = pm_enter_call(PERF_MODEL_MAP);
    if (result == 0)
        result = map_event(pm_find_event(fd), page);
    pm_unlock();
    return result;
}

void pm_unmap(pm_event *event)
{
    if (has_page(event)) {
        munmap(event->page.user, page_size());
        munmap(event->page.kernel, page_size());
    }
    event->page.user = event->page.kernel = NULL;
}

void hwt_os_perf_unmap(struct perf_event_mmap_page *page)
{
    pm_lock();
    pm_event *event = pm.events;
    while (event && !(has_page(event) && event->page.user == page))
        event = event->next;
    if (!event)
        pm_panic("%p is unmapped, but this process has no event's page there", (void *)page);
    pm_unmap(event);
    pm_free_if_unused(event);
    pm_unlock();
}
