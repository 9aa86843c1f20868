#include "commands/remedy.h"

#include "events/names.h"
#include "events/platform.h"
#include "process/words.h"
#include "simulated/events.h"

#include <string.h>

static bool is_simulated(const hwt_event_list *events, size_t first, size_t end)
{
    while (first < end && hwt_costs_of(&events->items[first]))
        first++;
    return first == end;
}

/* A group of metrics, such as cache, is still of use when one of them is unavailable. */
static bool is_mostly_simulated(const hwt_event_list *events)
{
    size_t count = 0;
    for (size_t i = 0; i < events->count; i++)
        count += is_simulated(events, i, i + 1);
    return count == events->count || 2 * count > events->count + 1;
}

/* Instructions stand for the events that cannot be simulated, if those are all. */
static void add_events(const request *asked, hwt_arena *arena, hwt_strings *words)
{
    char list[sizeof(hwtally_error)] = "";
    for (size_t i = 0; i < asked->named_count; i++)
        if (is_simulated(&asked->events, i, i + 1))
            hwt_append(list, sizeof list, "%s%s", *list ? "," : "",
                       asked->events.items[i].spelling);
    hwt_strings_add(arena, words, "-e");
    hwt_strings_add(arena, words, *list ? list : "instructions");
}

static bool limits_simulated_event(const char *text)
{
    char name[64];
    text += strspn(text, " ");
    hwt_copy_part(name, sizeof name, text, strcspn(text, " <>"));
    return hwt_costs_of(&(hwt_event){.portable = hwt_portable_of_name(name)});
}

static void add_option(given_option given, const request *asked, hwt_arena *arena,
                       hwt_strings *words)
{
    static const char *refused[] = {"event", "per-thread", "interval-print", "passes", "freq",
                                    "count", "unwind",     "hyperfine",      "db",     "lockstep",
                                    "slice", "call-graph", "timeline"};
    const option_spec *spec = given.spec;
    char word[64], new_limit[128];
    if (hwt_strings_have(&(hwt_strings){refused, HWT_LENGTH(refused)}, spec->name) ||
        (spec->letter == 'M' && !is_mostly_simulated(&asked->metrics->events)))
        return;
    if (strcmp(spec->name, "fail-if") == 0 && !limits_simulated_event(given.value)) {
        hwt_format(new_limit, sizeof new_limit, "instructions%s",
                   given.value + strcspn(given.value, "<>"));
        given.value = new_limit;
    }
    if (spec->letter)
        hwt_format(word, sizeof word, "-%c", spec->letter);
    else
        hwt_format(word, sizeof word, "--%s", spec->name);
    hwt_strings_add(arena, words, word);
    if (given.value)
        hwt_strings_add(arena, words, given.value);
}

bool suggest_simulation(const settings *given, const request *asked, hwtally_error *err)
{
    const command_line *line = &given->line;
    if (err->code != HWTALLY_ERR_NO_PMU || strcmp(hwt_platform.name, "Linux") != 0 ||
        is_attached(given) || is_of_machine(given) || is_switched(given))
        return false;
    hwt_arena arena = {0};
    hwt_strings words = {0};
    if (given->request.events.count)
        add_events(asked, &arena, &words);
    for (size_t i = 0; i < line->option_count; i++)
        add_option(line->options[i], asked, &arena, &words);
    for (size_t i = 0; i < line->operand_count; i++) {
        if (i == 0 && *line->operands[i] == '-')
            hwt_strings_add(&arena, &words, "--");
        hwt_strings_add(&arena, &words, line->operands[i]);
    }
    const char *rest = quote_words(&arena, &words);
    char remedy[sizeof err->remedy];
    if (!rest || !hwt_format(remedy, sizeof remedy, "run `hwtally %s --simulate %s`",
                             line->command->name, rest))
        hwt_format(remedy, sizeof remedy,
                   "add --simulate after `%s`, for instructions, branches and cache misses",
                   line->command->name);
    hwt_printable(err->remedy, sizeof err->remedy, remedy);
    hwt_arena_free(&arena);
    return true;
}
