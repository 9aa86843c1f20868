#include "os/process_mark.h"

#include "os/posix.h"
#include "os/unload.h"

#include <pthread.h>

static _Atomic(_Atomic uint64_t *) wiped_word;
static _Atomic uint64_t plain_word, marks_given;
static _Atomic bool watching_forks;

static void clear_mark(void)
{
    atomic_store(atomic_load(&wiped_word), 0);
}

static void unmap_word(void)
{
    hwt_os_unmap_wiped_on_fork(atomic_exchange(&wiped_word, &plain_word));
}

/* A wiped page also catches the forks that run no handlers: _Fork and a raw clone. */
static void choose_word(void)
{
    _Atomic uint64_t *wiped = hwt_os_map_wiped_on_fork();
    atomic_store(&wiped_word, wiped ? wiped : &plain_word);
    if (wiped)
        hwt_os_on_unload(unmap_word);
}

const _Atomic uint64_t *hwt_process_mark(void)
{
    static pthread_once_t chosen = PTHREAD_ONCE_INIT;
    pthread_once(&chosen, choose_word);
    /* Racing threads may each register the handler, which does no harm. */
    if (!atomic_load(&watching_forks)) {
        if (pthread_atfork(NULL, NULL, clear_mark) != 0)
            return NULL;
        atomic_store(&watching_forks, true);
    }
    _Atomic uint64_t *word = atomic_load(&wiped_word);
    uint64_t unmarked = 0;
    if (atomic_load(word) == unmarked) {
        uint64_t mark = (atomic_fetch_add(&marks_given, 1) + 1) << HWT_MARK_SHIFT;
        atomic_compare_exchange_strong(word, &unmarked, mark);
    }
    return word;
}

uint64_t hwt_process_mark_peek(void)
{
    const _Atomic uint64_t *word = atomic_load(&wiped_word);
    return word ? atomic_load(word) : 0;
}
