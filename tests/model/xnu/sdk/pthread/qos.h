/* Stands for Darwin's <pthread/qos.h>, and for its additions to <pthread.h>. */
#ifndef XNU_SDK_PTHREAD_QOS_H
#define XNU_SDK_PTHREAD_QOS_H

#include <pthread.h>
#include <stdint.h>

typedef enum {
    QOS_CLASS_UNSPECIFIED = 0x00,
    QOS_CLASS_BACKGROUND = 0x09,
    QOS_CLASS_UTILITY = 0x11,
    QOS_CLASS_DEFAULT = 0x15,
    QOS_CLASS_USER_INITIATED = 0x19,
    QOS_CLASS_USER_INTERACTIVE = 0x21,
} qos_class_t;

/* Both return 0 or an error number. */
int pthread_set_qos_class_self_np(qos_class_t qos_class, int relative_priority);

/* Not 0 once the program has made a thread. A forked child keeps the answer. */
int pthread_is_threaded_np(void);

/*
 * Darwin's pthread_t is a pointer, so callers pass NULL for the calling thread. Here it is an
 * integer; the macro lets NULL, 0 and pthread_self() all through. Other threads give ESRCH.
 */
int pthread_threadid_np(pthread_t thread, uint64_t *id);
#define pthread_threadid_np(thread, id) pthread_threadid_np((pthread_t)(thread), id)

#endif
