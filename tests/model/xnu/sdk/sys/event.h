/* Stands for Darwin's <sys/event.h>. Only the process filter exists. */
#ifndef XNU_SDK_SYS_EVENT_H
#define XNU_SDK_SYS_EVENT_H

#include <stdint.h>
#include <time.h>

#define EVFILT_PROC (-5)

#define EV_ADD 0x0001
#define EV_DELETE 0x0002
#define EV_ENABLE 0x0004
#define EV_ONESHOT 0x0010
#define EV_CLEAR 0x0020
#define EV_RECEIPT 0x0040
#define EV_ERROR 0x4000
#define EV_EOF 0x8000

#define NOTE_EXIT 0x80000000
#define NOTE_FORK 0x40000000
#define NOTE_EXEC 0x20000000
#define NOTE_TRACK 0x00000001

struct kevent {
    uintptr_t ident;
    int16_t filter;
    uint16_t flags;
    uint32_t fflags;
    intptr_t data;
    void *udata;
};

#define EV_SET(event, ident_, filter_, flags_, fflags_, data_, udata_) \
    do {                                                               \
        struct kevent *xnu_event_ = (event);                           \
        xnu_event_->ident = (ident_);                                  \
        xnu_event_->filter = (filter_);                                \
        xnu_event_->flags = (flags_);                                  \
        xnu_event_->fflags = (fflags_);                                \
        xnu_event_->data = (data_);                                    \
        xnu_event_->udata = (udata_);                                  \
    } while (0)

int kqueue(void);
int kevent(int queue, const struct kevent *changes, int change_count, struct kevent *events,
           int event_count, const struct timespec *timeout);

#endif
