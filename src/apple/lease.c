#include "apple/lease.h"

#include "apple/owner_lock.h"
#include "os/darwin.h"
#include "os/posix.h"
#include "os/process_mark.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>

static struct {
    uint64_t mark; /* of the process that all this is about; a forked child holds nothing */
    size_t holders;
    hwt_kpc kpc;
    uint64_t words[HWTALLY_KPC_MAX_COUNTERS]; /* by configurable counter */
    hwt_owner_lock owner_lock;
} lease;

static _Atomic uint64_t current_term = 1; /* rises when a lease ends */
static _Atomic uint64_t locked_by;        /* a process's mark, or 0 */

/*
 * A signal handler must be able to take this lock, so it spins, and signals wait while it is held.
 * A parent's mark in it means that the holder did not survive a fork.
 */
static void lock(uint64_t mark, sigset_t *old_mask)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, old_mask);
    while (atomic_exchange(&locked_by, mark) == mark)
        hwt_os_sleep(50000);
    if (lease.mark != mark) {
        lease.mark = mark;
        lease.holders = 0;
    }
}

static void unlock(const sigset_t *old_mask)
{
    atomic_store(&locked_by, 0);
    pthread_sigmask(SIG_SETMASK, old_mask, NULL);
}

static int end_lease(bool in_signal)
{
    atomic_fetch_add(&current_term, 1);
    int error = hwt_kpc_give_back(&lease.kpc, in_signal);
    hwt_owner_lock_drop(&lease.owner_lock);
    lease.holders = 0;
    return error;
}

static int take_owner_lock(hwtally_error *err)
{
    pid_t holder = hwt_owner_lock_take(&lease.owner_lock);
    if (!holder)
        return HWTALLY_OK;
    char name[64] = "";
    if (hwt_os_process_name(holder, name, sizeof name))
        hwt_copy(name, sizeof name, "using hwtally");
    return hwt_fail(err, HWTALLY_ERR_BUSY, "wait for it: macOS has one set of events for everyone",
                    "process %d (%s) holds the counters", (int)holder, name);
}

static int lay_out_words(const hwt_lease_request *request, hwtally_error *err)
{
    memset(lease.words, 0, sizeof lease.words);
    for (uint32_t n = 0; n < HWTALLY_KPC_MAX_COUNTERS; n++) {
        if (!(request->counters >> n & 1))
            continue;
        bool is_fixed = n < request->fixed_count;
        if (is_fixed ? n >= lease.kpc.fixed_count
                     : n - request->fixed_count >= lease.kpc.configurable_count)
            return hwt_fail(err, HWTALLY_ERR_TOO_MANY,
                            "count fewer events, and check that the database is this chip's",
                            "counter %u is needed, but the kernel offers only %u fixed and %u "
                            "configurable ones",
                            n, lease.kpc.fixed_count, lease.kpc.configurable_count);
        if (!is_fixed)
            lease.words[n - request->fixed_count] = request->words[n];
    }
    return HWTALLY_OK;
}

static int program(const hwt_lease_request *request, hwt_lease_share *share, hwtally_error *err)
{
    uint32_t refused = 0;
    hwtally_error why;
    int code = lay_out_words(request, &why);
    if (!code)
        code = hwt_kpc_program(&lease.kpc, lease.words, &refused, &why);
    share->refused = refused << request->fixed_count;
    if (code == HWTALLY_ERR_REFUSED && request->allow_refused) {
        for (uint32_t i = 0; i < lease.kpc.configurable_count; i++)
            lease.words[i] = refused >> i & 1 ? 0 : lease.words[i];
        code = hwt_kpc_program(&lease.kpc, lease.words, &refused, &why);
    }
    return code ? hwt_pass_error(err, &why) : HWTALLY_OK;
}

static int begin_lease(const hwt_lease_request *request, hwt_lease_share *share, hwtally_error *err)
{
    int code = take_owner_lock(err);
    if (code)
        return code;
    code = hwt_kpc_take(&lease.kpc, request->kperf, request->is_intel, err);
    if (code) {
        hwt_owner_lock_drop(&lease.owner_lock);
        return code;
    }
    code = program(request, share, err);
    if (code)
        end_lease(false);
    return code;
}

/* An event may sit on another counter than was asked for: any that it was placed on is legal. */
static bool find_slots(const hwt_lease_request *request, hwt_lease_share *share)
{
    for (uint32_t n = 0; n < HWTALLY_KPC_MAX_COUNTERS; n++) {
        if (!((request->counters & ~share->refused) >> n & 1))
            continue;
        uint32_t slot = n, word = 0;
        if (n >= request->fixed_count) {
            while (word < lease.kpc.configurable_count && lease.words[word] != request->words[n])
                word++;
            slot = lease.kpc.fixed_count + word;
        }
        if (n < request->fixed_count ? n >= lease.kpc.fixed_count
                                     : word == lease.kpc.configurable_count)
            return false;
        share->slots[n] = (uint8_t)slot;
    }
    return true;
}

int hwt_lease_join(const hwt_lease_request *request, hwt_lease_share *share, hwtally_error *err)
{
    const _Atomic uint64_t *mark_word = hwt_process_mark();
    if (!mark_word)
        return hwt_fail_no_memory(err);
    sigset_t old_mask;
    lock(atomic_load(mark_word), &old_mask);
    *share = (hwt_lease_share){.term = atomic_load(&current_term)};
    int code = lease.holders ? hwt_kpc_check_undisturbed(&lease.kpc, err)
                             : begin_lease(request, share, err);
    if (!code && !find_slots(request, share))
        code = hwt_fail(err, HWTALLY_ERR_CONFLICT,
                        "stop the other handles first, or start one with every event before them",
                        "another handle in this process is counting other events, and macOS has "
                        "one set for all threads");
    if (!code) {
        share->kpc = lease.kpc;
        lease.holders++;
    }
    unlock(&old_mask);
    return code;
}

int hwt_lease_check(const hwt_lease_share *share, hwtally_error *err)
{
    if (share->term != atomic_load(&current_term))
        return hwt_fail(err, HWTALLY_ERR_DISTURBED, "stop the handle and start it again",
                        "hwtally_restore gave the counters back while the handle was running");
    return hwt_kpc_check_undisturbed(&share->kpc, err);
}

int hwt_lease_leave(const hwt_lease_share *share, hwtally_error *err)
{
    sigset_t old_mask;
    int error = 0;
    lock(hwt_process_mark_peek(), &old_mask);
    if (share->term == atomic_load(&current_term) && --lease.holders == 0)
        error = end_lease(false);
    unlock(&old_mask);
    if (!error)
        return HWTALLY_OK;
    int code = error == EPERM ? HWTALLY_ERR_PERMISSION : HWTALLY_ERR_SYSTEM;
    return hwt_fail_errno(
        err, code, error,
        "keep root until the handle stops; `sudo hwtally doctor --reset` cleans up",
        "the counters could not be put back as they were");
}

__attribute__((destructor)) void hwt_lease_revoke(void)
{
    uint64_t mark = hwt_process_mark_peek();
    if (!mark)
        return;
    int saved_errno = errno;
    sigset_t old_mask;
    lock(mark, &old_mask);
    if (lease.holders)
        end_lease(true);
    unlock(&old_mask);
    errno = saved_errno;
}
