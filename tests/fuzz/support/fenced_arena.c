/* An arena's allocations share blocks, so AddressSanitizer needs a fence after each to see
 * overruns. */
#include "base/arena.h"

#include <stdint.h>
#include <string.h>

enum { FENCE_SIZE = 64 };

void __asan_poison_memory_region(const volatile void *start, size_t size) __attribute__((weak));
void *__real_hwt_arena_array(hwt_arena *arena, size_t count, size_t size);
void *__wrap_hwt_arena_array(hwt_arena *arena, size_t count, size_t size);
char *__wrap_hwt_arena_copy(hwt_arena *arena, const char *text);

void *__wrap_hwt_arena_array(hwt_arena *arena, size_t count, size_t size)
{
    if (!__asan_poison_memory_region || (size && count > SIZE_MAX / 2 / size))
        return __real_hwt_arena_array(arena, count, size);
    char *memory = __real_hwt_arena_array(arena, count * size + FENCE_SIZE, 1);
    if (memory)
        __asan_poison_memory_region(memory + count * size, FENCE_SIZE);
    return memory;
}

char *__wrap_hwt_arena_copy(hwt_arena *arena, const char *text)
{
    char *copy = text ? __wrap_hwt_arena_array(arena, strlen(text) + 1, 1) : NULL;
    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}
