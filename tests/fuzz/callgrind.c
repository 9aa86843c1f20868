/* Callgrind's dumps and Valgrind's log, on into the totals of a run. */
#include "measure/simulated/log.h"
#include "measure/simulated/process_totals.h"
#include "simulated/events.h"
#include "support/fuzz.h"

#include <inttypes.h>

typedef struct reading {
    callgrind_reader reader;
    valgrind_log log;
    process_totals process_totals;
    uint64_t digest, dump_count;
    __extension__ unsigned __int128 instructions;
    dump last;
} reading;

static void take_dump(void *context, const dump *d)
{
    reading *r = context;
    const uint64_t facts[] = {d->pid,     d->thread,   d->from,        d->to,
                              d->trigger, d->mark.pid, d->mark.region, d->mark.thread};
    for (size_t i = 0; i < HWT_LENGTH(facts) + HWT_COST_COUNT; i++)
        r->digest =
            r->digest * 31 + (i < HWT_COST_COUNT ? d->costs.of[i] : facts[i - HWT_COST_COUNT]);
    CHECK(d->thread > 0 && d->trigger <= DUMP_BEFORE_SPAWN);
    r->dump_count++;
    r->instructions += d->costs.of[HWT_COST_INSTRUCTIONS];
    r->last = *d;
    process_totals_add(&r->process_totals, d);
}

static void read_in_pieces(reading *r, const char *bytes, size_t size, size_t piece)
{
    *r = (reading){.reader = {.on_dump = take_dump, .context = r}};
    for (size_t at = 0; at < size; at += piece) {
        size_t length = piece < size - at ? piece : size - at;
        callgrind_read_dumps(&r->reader, bytes + at, length);
        log_read(&r->log, bytes + at, length);
    }
    callgrind_finish(&r->reader);
}

/* The counts of a dump read the same with their columns in the opposite order. */
static void check_round_trip(const dump *d)
{
    char text[1024];
    hwt_format(text, sizeof text,
               "desc: Timerange: Basic block %" PRIu64 " - %" PRIu64 "\ndesc: Trigger: x\nevents:",
               d->from, d->to);
    for (size_t i = HWT_COST_COUNT; i-- > 0;)
        hwt_append(text, sizeof text, " %s", hwt_cost_names[i]);
    hwt_append(text, sizeof text, "\nsummary:");
    for (size_t i = HWT_COST_COUNT; i-- > 0;)
        hwt_append(text, sizeof text, " %" PRIu64, d->costs.of[i]);
    hwt_append(text, sizeof text, "\n\n");
    reading again;
    read_in_pieces(&again, text, strlen(text), sizeof text);
    CHECK(again.dump_count == 1 && !again.reader.is_damaged);
    CHECK(again.last.from == d->from && again.last.to == d->to);
    CHECK(memcmp(&again.last.costs, &d->costs, sizeof d->costs) == 0);
    process_totals_free(&again.process_totals);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    reading whole, pieces;
    read_in_pieces(&whole, (const char *)data, size, size);
    read_in_pieces(&pieces, (const char *)data, size, 1 + size % 23);
    CHECK(whole.digest == pieces.digest && whole.dump_count == pieces.dump_count);
    CHECK(whole.reader.is_damaged == pieces.reader.is_damaged);
    CHECK(whole.log.programs == pieces.log.programs);
    CHECK(is_printable(whole.reader.creator, "") && is_printable(whole.log.first_error, ""));

    CHECK(!whole.process_totals.arena.failed &&
          whole.process_totals.dump_count == whole.dump_count);
    CHECK(process_totals_find_gap(&whole.process_totals, whole.log.programs) <= GAP_THREADS);
    /* A child's dump repeats some of its parent's work, so the total is at most the sum. */
    CHECK(whole.process_totals.total.of[HWT_COST_INSTRUCTIONS] <= whole.instructions);
    if (whole.dump_count)
        check_round_trip(&whole.last);
    process_totals_free(&whole.process_totals);
    process_totals_free(&pieces.process_totals);
    return 0;
}
