#include "profile/tracks.h"

#include <stdlib.h>

/* A viewer counts a sample wholly inside or outside a range of time, so a wait is cut in pieces. */
enum { MOST_PIECES = 64, SHORTEST_PIECE_NS = 1000000 };

typedef struct placed_sample {
    profile_sample sample;
    uint32_t thread;
    bool has_time;
} placed_sample;

typedef struct sample_list {
    placed_sample *items;
    size_t count;
    hwt_arena arena;
} sample_list;

/* One stack's value of one event, either on or off the CPU. */
typedef struct stack_part {
    uint64_t placed;
    size_t last; /* one more than the index of its last sample; or 0 */
} stack_part;

static void add(sample_list *list, const hwt_profile *p, profile_sample sample, bool has_time)
{
    if ((list->items = hwt_arena_grow(&list->arena, list->items, list->count, sizeof *list->items)))
        list->items[list->count++] =
            (placed_sample){sample, p->stacks[sample.stack].thread, has_time};
}

static void add_in_pieces(sample_list *list, const hwt_profile *p, profile_sample sample)
{
    uint64_t left = sample.value, pieces = sample.is_off_cpu ? left / SHORTEST_PIECE_NS : 1;
    for (pieces = pieces > MOST_PIECES ? MOST_PIECES : pieces ? pieces : 1; pieces; pieces--) {
        sample.value = left / pieces;
        add(list, p, sample, true);
        sample.time_ns += sample.value;
        left -= sample.value;
    }
}

static size_t index_of_part(const hwt_profile *p, profile_sample sample)
{
    return (sample.stack * p->event_count + sample.event) * 2 + sample.is_off_cpu;
}

static uint64_t value_of_part(const hwt_profile *p, profile_sample sample)
{
    profile_weight weight = p->stacks[sample.stack].weights[sample.event];
    return sample.is_off_cpu ? weight.waiting : weight.value - weight.waiting;
}

static void list_samples(sample_list *list, const hwt_profile *p)
{
    size_t count = p->stack_count * p->event_count * 2;
    stack_part *parts = hwt_arena_array(&list->arena, count, sizeof *parts);
    for (size_t i = 0; i < p->sample_count && !list->arena.failed; i++) {
        profile_sample sample = p->samples[i];
        stack_part *part = &parts[index_of_part(p, sample)];
        uint64_t left = value_of_part(p, sample) - part->placed;
        sample.value = sample.value < left ? sample.value : left;
        add_in_pieces(list, p, sample);
        *part = (stack_part){part->placed + sample.value, list->count};
    }
    for (size_t i = 0; i < count && !list->arena.failed; i++) {
        profile_sample rest = {.stack = (uint32_t)(i / 2 / p->event_count),
                               .event = (uint16_t)(i / 2 % p->event_count),
                               .is_off_cpu = i % 2};
        rest.value = value_of_part(p, rest) - parts[i].placed;
        if (parts[i].last && list->items)
            list->items[parts[i].last - 1].sample.value += rest.value;
        else if (rest.value)
            add(list, p, rest, false);
    }
}

static int in_track_order(const void *left, const void *right)
{
    const placed_sample *a = left, *b = right;
    if (a->sample.event != b->sample.event)
        return a->sample.event - b->sample.event;
    if (a->thread != b->thread)
        return a->thread < b->thread ? -1 : 1;
    if (a->has_time != b->has_time)
        return b->has_time - a->has_time;
    if (a->sample.time_ns != b->sample.time_ns)
        return a->sample.time_ns < b->sample.time_ns ? -1 : 1;
    return (a->sample.stack > b->sample.stack) - (a->sample.stack < b->sample.stack);
}

profile_tracks make_tracks(const hwt_profile *p, hwt_arena *arena)
{
    sample_list list = {0};
    list_samples(&list, p);
    arena->failed |= list.arena.failed;
    profile_sample *samples = hwt_arena_array(arena, list.count, sizeof *samples);
    profile_tracks tracks = {
        hwt_arena_array(arena, p->thread_count * p->event_count, sizeof *tracks.items), 0};
    if (list.items && !arena->failed)
        qsort(list.items, list.count, sizeof *list.items, in_track_order);
    profile_track *track = NULL;
    for (size_t i = 0; i < list.count && list.items && !arena->failed; i++) {
        const placed_sample *one = &list.items[i];
        samples[i] = one->sample;
        if (!track || track->thread != one->thread || track->event != one->sample.event) {
            track = &tracks.items[tracks.count++];
            *track = (profile_track){&samples[i], 0, one->thread, one->sample.event, one->has_time};
        } else if (!one->has_time) {
            samples[i].time_ns = samples[i - 1].time_ns;
        }
        track->count++;
    }
    hwt_arena_free(&list.arena);
    return tracks;
}
