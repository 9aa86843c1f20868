#include "symbols/naming_progress.h"

#include "os/posix.h"
#include "process/signals.h"
#include "support/progress.h"

enum { QUIET_NS = 500000000 };

static struct {
    progress bar;
    size_t done, total;
    int earlier_requests;
    bool has_stopped;
} naming;

void naming_begin(size_t place_count)
{
    naming.bar = progress_begin();
    naming.done = 0;
    naming.total = place_count;
    naming.has_stopped = false;
    naming_forget_request();
}

bool naming_advance(size_t count)
{
    return naming_advance_to(naming.done + count);
}

bool naming_advance_to(size_t done)
{
    naming.done = done;
    if (naming.has_stopped || hwt_os_now() - naming.bar.start_ns < QUIET_NS)
        return !naming.has_stopped;
    progress_draw(&naming.bar, done, naming.total);
    naming.has_stopped = naming_is_asked_to_stop();
    return !naming.has_stopped;
}

bool naming_is_asked_to_stop(void)
{
    return signals_stop_count() != naming.earlier_requests;
}

void naming_forget_request(void)
{
    naming.earlier_requests = signals_stop_count();
}

void naming_hide_bar(void)
{
    progress_end(&naming.bar);
}

bool naming_end(void)
{
    naming_hide_bar();
    return naming.has_stopped;
}
