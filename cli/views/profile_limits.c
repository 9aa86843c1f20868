/* A sentence on what limits each of the costliest functions. */
#include "views/profile_parts.h"

#include "text/quantity.h"
#include "views/short_names.h"
#include "views/topdown.h"

#include <math.h>

enum { MOST_FUNCTIONS = 5, NAME_WIDTH = 60, SENTENCE_SIZE = 640 };

/* Of the profile's cost. */
#define LEAST_SHARE 0.05

/* Misses matter once they cost this many cycles for each instruction, and this share of the cycles.
 */
#define LEAST_CYCLES_PER_INSTRUCTION 0.2
#define LEAST_SHARE_OF_CYCLES 0.15

#define WIDEST_SLOT_ERROR 0.2

typedef struct function_counts {
    const metric_table *table;
    const metric_row *row;
    estimate instructions, cycles; /* NaN if they were not sampled */
} function_counts;

static estimate count_of(const metric_table *t, const metric_row *row, hwt_portable_id id)
{
    size_t event = find_portable_event(t, id);
    return event == HWT_ABSENT ? (estimate){NAN, NAN} : count_in_row(t, row, event);
}

static bool is_well_known(estimate count)
{
    return count.value > 0 && count.error < count.value * 1.96 / sqrt(FEWEST_SAMPLES - 1);
}

typedef struct miss_verdict {
    const miss_kind *limit; /* the costliest, if the misses together surely matter; or NULL */
    double misses;
    size_t kind_count; /* that were sampled */
    bool may_matter;
} miss_verdict;

static miss_verdict weigh_misses(const function_counts *f)
{
    miss_verdict verdict = {0};
    double notable = fmax(LEAST_CYCLES_PER_INSTRUCTION * f->instructions.value,
                          LEAST_SHARE_OF_CYCLES * f->cycles.value);
    double cost = 0, least_cost = 0, largest = 0;
    for (size_t i = 0; miss_kind_at(i); i++) {
        const miss_kind *kind = miss_kind_at(i);
        if (find_portable_event(f->table, kind->event) == HWT_ABSENT)
            continue;
        estimate misses = count_of(f->table, f->row, kind->event);
        verdict.kind_count++;
        verdict.may_matter |= !(kind->cycles * (misses.value + misses.error) < notable);
        double least = kind->cycles * fmax(misses.value - misses.error, 0);
        cost += kind->cycles * misses.value;
        least_cost += least;
        if (least > 0 && kind->cycles * misses.value > largest) {
            largest = kind->cycles * misses.value;
            verdict.limit = kind;
            verdict.misses = misses.value;
        }
    }
    verdict.may_matter |= cost >= notable;
    verdict.limit = least_cost >= notable ? verdict.limit : NULL;
    return verdict;
}

static void write_rate(char *out, size_t size, const function_counts *f, double misses)
{
    char number[HWT_NUMBER_SIZE];
    bool has_instructions = is_well_known(f->instructions);
    hwt_format_fixed(number, 1000 * misses / (has_instructions ? f->instructions : f->cycles).value,
                     0);
    hwt_format(out, size, "%s per 1,000 %s", number, has_instructions ? "instructions" : "cycles");
}

/* What the number of instructions per cycle adds, once no sampled miss is to blame. */
static void write_without_misses(char *out, size_t size, const function_counts *f, size_t kinds)
{
    char ipc[HWT_NUMBER_SIZE];
    bool has_ipc = is_well_known(f->instructions) && is_well_known(f->cycles);
    hwt_format_fixed(ipc, has_ipc ? f->instructions.value / f->cycles.value : 0, 1);
    if (!has_ipc)
        hwt_copy(out, size,
                 "has few of the recorded misses, so its instructions are the likely limit: do "
                 "less work");
    else if (f->instructions.value >= 2 * f->cycles.value)
        hwt_format(out, size,
                   "is limited by its number of instructions, at %s per cycle: do less work", ipc);
    else if (kinds)
        hwt_format(out, size,
                   "runs %s instructions per cycle with few of the recorded misses: look for slow "
                   "instructions, such as division, and long chains of dependent work",
                   ipc);
    else
        hwt_format(out, size,
                   "stalls, at %s instructions per cycle: to see why, add l1d-misses and "
                   "branch-misses to -e",
                   ipc);
}

/* False if the table has no top-down shares, or the row's are too uncertain. */
static bool write_topdown(char *out, size_t size, const function_counts *f)
{
    hwtally_metric metrics[HWT_MAX_METRICS];
    for (size_t i = 0; i < f->table->metric_count; i++) {
        metrics[i] = f->table->metrics[i];
        metrics[i].value = f->row->metrics[i].value;
        metrics[i].status =
            f->row->metrics[i].error <= WIDEST_SLOT_ERROR ? HWTALLY_EXACT : HWTALLY_UNAVAILABLE;
    }
    return write_topdown_limit(
        out, size, &(hwt_measurement){.metrics = metrics, .metric_count = f->table->metric_count});
}

static bool has_topdown(const metric_table *t)
{
    return hwt_find_metric(
        &(hwt_measurement){.metrics = t->metrics, .metric_count = t->metric_count}, "useful");
}

/* False if these events can say nothing of any function. */
static bool write_limit(char *out, size_t size, const function_counts *f)
{
    miss_verdict misses = weigh_misses(f);
    bool has_both = !isnan(f->instructions.value) && !isnan(f->cycles.value);
    bool has_either = !isnan(f->instructions.value) || !isnan(f->cycles.value);
    bool has_rates = is_well_known(f->instructions) || is_well_known(f->cycles);
    if (!has_both && !(has_either && misses.kind_count) && !has_topdown(f->table))
        return false;
    double waiting = (double)f->row->waiting / count_of(f->table, f->row, HWT_WALL_TIME).value;
    if (waiting > 0.5) {
        hwt_format(out, size, "is off the CPU for %s of its time: see the table of waits",
                   hwt_percentage(waiting, 0).number);
    } else if (has_rates && misses.limit) {
        char rate[HWT_NUMBER_SIZE + 32];
        write_rate(rate, sizeof rate, f, misses.misses);
        hwt_format(out, size, "is limited by %s, with %s: %s", misses.limit->words, rate,
                   misses.limit->advice);
    } else if (write_topdown(out, size, f)) {
        return true;
    } else if (has_rates && !misses.may_matter && !has_topdown(f->table) &&
               (misses.kind_count ||
                (is_well_known(f->instructions) && is_well_known(f->cycles)))) {
        write_without_misses(out, size, f, misses.kind_count);
    } else {
        hwt_copy(out, size,
                 "has too few samples to say what limits it: run for longer, or sample more often");
    }
    return true;
}

void view_limits(hwt_view *view, const metric_table *t, size_t id)
{
    hwt_section section = {.kind = "limit", .id = id};
    for (size_t i = 0; i < t->count && i < MOST_FUNCTIONS && t->rows[i].cost >= LEAST_SHARE; i++) {
        const metric_row *row = &t->rows[i];
        function_counts f = {t, row, count_of(t, row, HWT_INSTRUCTIONS),
                             count_of(t, row, HWT_CYCLES)};
        char name[4 * NAME_WIDTH + 4], sentence[SENTENCE_SIZE];
        shorten_function(name, sizeof name, row->place.label, NAME_WIDTH);
        if (write_limit(sentence, sizeof sentence, &f))
            hwt_section_note(&section, HWT_BOLD, "Limit:", "%s %s.", name, sentence);
    }
    hwt_view_add(view, &section);
}
