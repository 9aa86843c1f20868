#include "sample/stretches.h"

/* Two switches at one moment undo each other. */
void stretches_switch(stretches *s, hwt_arena *arena, uint64_t ns)
{
    if (s->count && s->switch_ns[s->count - 1] >= ns) {
        s->count--;
        return;
    }
    uint64_t *all = hwt_arena_grow(arena, s->switch_ns, s->count, sizeof ns);
    if (!all)
        return;
    s->switch_ns = all;
    all[s->count++] = ns;
}

static size_t switches_until(const stretches *s, uint64_t ns)
{
    size_t low = 0, high = s->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (s->switch_ns[middle] <= ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool stretches_have(const stretches *s, uint64_t ns)
{
    return switches_until(s, ns) % 2 == 0;
}

uint64_t stretches_next_part(const stretches *s, uint64_t *start_ns, uint64_t end_ns)
{
    size_t next = switches_until(s, *start_ns);
    if (next % 2)
        *start_ns = next < s->count ? s->switch_ns[next++] : end_ns;
    if (next < s->count && s->switch_ns[next] < end_ns)
        end_ns = s->switch_ns[next];
    return end_ns > *start_ns ? end_ns - *start_ns : 0;
}

uint64_t stretches_overlap(const stretches *s, uint64_t start_ns, uint64_t length_ns)
{
    if (!s->count)
        return length_ns;
    uint64_t end_ns = start_ns + length_ns, sum = 0;
    for (uint64_t part; (part = stretches_next_part(s, &start_ns, end_ns)); start_ns += part)
        sum += part;
    return sum;
}
