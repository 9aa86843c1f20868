#include "apple/lease.h"

#include "apple/owner_lock.h"
#include "os/darwin.h"
#include "os/exit_hook.h"
#include "os/posix.h"
#include "os/process_mark.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>

static struct {
    uint64_t mark; /* hwt_process_mark of the holding process; a forked child holds nothing */
    size_t holders;
    bool needs_restore; /* the last restore failed, as it does without root, and must be retried */
    bool is_inherited;  /* an ancestor holds the counters, and will restore them */
    bool refuses_all;
    hwt_kpc kpc;
    uint64_t words[HWTALLY_KPC_MAX_COUNTERS]; /* by configurable counter */
    uint64_t refused_words[HWTALLY_KPC_MAX_COUNTERS];
    hwt_owner_lock owner_lock;
} lease;

static _Atomic uint64_t current_generation = 1; /* rises when a lease ends */
static _Atomic uint64_t locked_by;              /* a process's mark, or 0 */

/*
 * A signal handler must be able to take this lock, so it spins, and signals are blocked while it is
 * held. A parent's mark in locked_by means that the holder did not survive a fork. Outside a
 * handler, disable cancellation too: the lock file's calls are cancellation points, and would leave
 * the lock held for ever.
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
        lease.needs_restore = false;
    }
}

static void unlock(const sigset_t *old_mask)
{
    atomic_store(&locked_by, 0);
    pthread_sigmask(SIG_SETMASK, old_mask, NULL);
}

static int end_lease(bool in_signal)
{
    atomic_fetch_add(&current_generation, 1);
    lease.holders = 0;
    if (lease.is_inherited)
        return 0;
    int error = hwt_kpc_restore(&lease.kpc, in_signal);
    lease.needs_restore = hwt_kpc_is_forced();
    if (!lease.needs_restore)
        hwt_owner_lock_release(&lease.owner_lock);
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
    memset(lease.refused_words, 0, sizeof lease.refused_words);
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
    lease.kpc.overflow = request->overflow;
    int code = lay_out_words(request, &why);
    if (!code)
        code = hwt_kpc_program(&lease.kpc, lease.words, &refused, &why);
    share->refused = refused << request->fixed_count;
    share->refuses_all = lease.refuses_all =
        refused && request->allowed_word &&
        hwt_kpc_refuses(&lease.kpc, request->allowed_counter - request->fixed_count,
                        request->allowed_word);
    if (code == HWTALLY_ERR_REFUSED && request->allow_refused) {
        for (uint32_t i = 0; i < lease.kpc.configurable_count; i++) {
            if (refused >> i & 1) {
                lease.refused_words[i] = lease.words[i];
                lease.words[i] = 0;
            }
        }
        code = hwt_kpc_program(&lease.kpc, lease.words, &refused, &why);
    }
    return code ? hwt_pass_error(err, &why) : HWTALLY_OK;
}

static bool inherit_lease(const hwt_lease_request *request)
{
    hwt_lease_export exported;
    if (!hwt_lease_export_find(&exported))
        return false;
    lease.kpc = (hwt_kpc){.calls = *request->kperf,
                          .fixed_count = exported.fixed_count,
                          .configurable_count = exported.configurable_count};
    memcpy(lease.words, exported.words, sizeof lease.words);
    memcpy(lease.refused_words, exported.refused_words, sizeof lease.refused_words);
    memcpy(lease.kpc.programmed.config, exported.read_back, sizeof exported.read_back);
    for (uint32_t i = 0; i < exported.configurable_count; i++)
        lease.kpc.words_in_use |= (uint32_t)(exported.words[i] != 0) << i;
    return true;
}

void hwt_lease_describe(hwt_lease_export *exported)
{
    sigset_t old_mask;
    lock(hwt_process_mark_peek(), &old_mask);
    *exported = (hwt_lease_export){.fixed_count = lease.kpc.fixed_count,
                                   .configurable_count = lease.kpc.configurable_count};
    memcpy(exported->words, lease.words, sizeof lease.words);
    memcpy(exported->refused_words, lease.refused_words, sizeof lease.refused_words);
    memcpy(exported->read_back, lease.kpc.programmed.config, sizeof exported->read_back);
    unlock(&old_mask);
}

static int begin_lease(const hwt_lease_request *request, hwt_lease_share *share, hwtally_error *err)
{
    int error = lease.needs_restore ? end_lease(false) : 0;
    if (lease.needs_restore)
        return hwt_kpc_explain(error, "put back what an earlier start had changed", err);
    lease.is_inherited = inherit_lease(request);
    if (lease.is_inherited)
        return hwt_kpc_check_undisturbed(&lease.kpc, err);
    int code = take_owner_lock(err);
    if (code)
        return code;
    code = hwt_kpc_take(&lease.kpc, request->kperf, request->is_intel, err);
    if (code) {
        hwt_owner_lock_release(&lease.owner_lock);
        return code;
    }
    code = program(request, share, err);
    if (code)
        end_lease(false);
    return code;
}

static int index_of(const uint64_t *words, uint64_t word)
{
    for (uint32_t i = 0; i < lease.kpc.configurable_count; i++)
        if (words[i] == word)
            return (int)i;
    return -1;
}

/*
 * Fills share->slots. An event that is programmed on another counter than requested is read there.
 */
static int find_slots(const hwt_lease_request *request, hwt_lease_share *share, hwtally_error *err)
{
    for (uint32_t n = 0; n < HWTALLY_KPC_MAX_COUNTERS; n++) {
        if (!(request->counters >> n & 1))
            continue;
        bool is_fixed = n < request->fixed_count;
        int word = is_fixed ? -1 : index_of(lease.words, request->words[n]);
        if (is_fixed && n < lease.kpc.fixed_count)
            share->slots[n] = (uint8_t)n;
        else if (word >= 0)
            share->slots[n] = (uint8_t)(lease.kpc.fixed_count + (uint32_t)word);
        else if (!is_fixed && index_of(lease.refused_words, request->words[n]) >= 0)
            share->refused |= UINT32_C(1) << n;
        else if (lease.is_inherited)
            return hwt_fail(err, HWTALLY_ERR_CONFLICT,
                            "give these events to `hwtally stat` too, with -e",
                            "`hwtally stat --regions` is counting other events, and macOS has one "
                            "set for everyone");
        else
            return hwt_fail(
                err, HWTALLY_ERR_CONFLICT,
                "stop the other handles first, or start one with every event before them",
                "another handle in this process is counting other events, and macOS has "
                "one set for all threads");
    }
    share->refuses_all = lease.refuses_all && !lease.is_inherited;
    return share->refused && !request->allow_refused ? hwt_fail_refused(share->refuses_all, err)
                                                     : HWTALLY_OK;
}

int hwt_lease_join(const hwt_lease_request *request, hwt_lease_share *share, hwtally_error *err)
{
    const _Atomic uint64_t *mark_word = hwt_process_mark();
    if (!mark_word)
        return hwt_fail_no_memory(err);
    sigset_t old_mask;
    int old_cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &old_cancel_state);
    lock(atomic_load(mark_word), &old_mask);
    *share = (hwt_lease_share){0};
    int code = lease.holders ? hwt_kpc_check_undisturbed(&lease.kpc, err)
                             : begin_lease(request, share, err);
    if (!code)
        code = find_slots(request, share, err);
    if (!code) {
        share->kpc = lease.kpc;
        share->generation = atomic_load(&current_generation);
        lease.holders++;
    }
    unlock(&old_mask);
    pthread_setcancelstate(old_cancel_state, NULL);
    return code;
}

int hwt_lease_check(const hwt_lease_share *share, hwtally_error *err)
{
    if (share->generation != atomic_load(&current_generation))
        return hwt_fail(err, HWTALLY_ERR_DISTURBED, "stop the handle and start it again",
                        "hwtally_restore gave the counters back while the handle was running");
    return hwt_kpc_check_undisturbed(&share->kpc, err);
}

int hwt_lease_leave(const hwt_lease_share *share, hwtally_error *err)
{
    sigset_t old_mask;
    int error = 0, old_cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &old_cancel_state);
    lock(hwt_process_mark_peek(), &old_mask);
    if (share->generation == atomic_load(&current_generation) && --lease.holders == 0)
        error = end_lease(false);
    unlock(&old_mask);
    pthread_setcancelstate(old_cancel_state, NULL);
    if (!error)
        return HWTALLY_OK;
    int code = error == EPERM ? HWTALLY_ERR_PERMISSION : HWTALLY_ERR_SYSTEM;
    return hwt_fail_errno(
        err, code, error,
        "keep root until the handle stops; `sudo hwtally doctor --reset` cleans up",
        "the counters could not be put back as they were");
}

void hwt_lease_revoke(void)
{
    uint64_t mark = hwt_process_mark_peek();
    if (!mark)
        return;
    int saved_errno = errno;
    sigset_t old_mask;
    lock(mark, &old_mask);
    if (lease.holders || lease.needs_restore)
        end_lease(true);
    unlock(&old_mask);
    errno = saved_errno;
}

HWT_LATE_DESTRUCTOR static void revoke_at_exit(void)
{
    hwt_run_exit_hook();
    hwt_lease_revoke();
}
