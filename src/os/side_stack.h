/* Doing the library's larger jobs on a stack of its own, since the caller's may be a few KiB. */
#ifndef HWT_OS_SIDE_STACK_H
#define HWT_OS_SIDE_STACK_H

#include <stdint.h>

/*
 * Returns work(context), which runs on this thread and is not cancelled. errno is left as it was.
 * Calls may nest. It uses the caller's stack if no memory can be mapped, and on processors other
 * than x86-64 and arm64.
 */
int hwt_os_on_side_stack(int (*work)(void *context), void *context);

/* An address in the caller's frame. It costs one instruction, and sets up no frame. */
__attribute__((always_inline)) static inline uintptr_t hwt_os_stack_position(void)
{
    uintptr_t position;
#if defined(__x86_64__) && !defined(__ILP32__)
    __asm__("mov %%rsp, %0" : "=r"(position));
#elif defined(__aarch64__)
    __asm__("mov %0, sp" : "=r"(position));
#else
    position = (uintptr_t)__builtin_frame_address(0);
#endif
    return position;
}

#endif
