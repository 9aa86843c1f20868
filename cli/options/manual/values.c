/* The values that completion offers after an option, or as an operand. */
#include "events/portable.h"
#include "metrics/recipes.h"
#include "options/manual/manual.h"

#include <string.h>

const char *offer_for_value(const option_spec *spec)
{
    static const struct {
        const char *argument, *offer;
    } offers[] = {{"EVENTS", "events"},       {"EVENT", "event"},
                  {"METRICS", "metrics"},     {"FILE", "files"},
                  {"[FILE]", "files"},        {"PID", "pids"},
                  {"COMMAND", "commands"},    {"NAME[=VALUE]", "variables"},
                  {"null|pipe|FILE", "files"}};
    for (size_t i = 0; i < HWT_LENGTH(offers); i++)
        if (strcmp(spec->argument, offers[i].argument) == 0)
            return offers[i].offer;
    return strchr(spec->argument, '|') ? spec->argument : "nothing";
}

const char *offer_for_operands(const command *cmd)
{
    static const char *const offers[] = {[NO_OPERANDS] = "nothing",
                                         [OPERANDS_PROGRAM] = "program",
                                         [OPERANDS_COMMANDS] = "commands",
                                         [OPERANDS_FILES] = "files",
                                         [OPERANDS_PATTERN] = "pattern"};
    return offers[cmd->operands];
}

void write_command_names(FILE *out, command_list commands, name_writer *write)
{
    for (size_t i = 0; commands[i]; i++)
        write(out, commands[i]->name, commands[i]->summary);
}

void write_event_names(FILE *out, name_writer *write)
{
    for (hwt_portable_id id = HWT_CYCLES; id < HWT_PORTABLE_END; id++)
        write(out, hwt_portable_get(id)->name, hwt_portable_get(id)->description);
}

static bool is_in_group(size_t index, const char *group)
{
    const hwt_recipe *recipe = hwt_recipe_at(index);
    return recipe && recipe->group && strcmp(recipe->group, group) == 0;
}

static bool is_first_of_its_name(size_t index)
{
    return index == 0 || strcmp(hwt_recipe_at(index - 1)->name, hwt_recipe_at(index)->name) != 0;
}

static void write_group(FILE *out, name_writer *write, size_t first)
{
    const char *group = hwt_recipe_at(first)->group;
    char members[256] = "";
    for (size_t i = first; is_in_group(i, group); i++)
        if (is_first_of_its_name(i) && strcmp(hwt_recipe_at(i)->name, group) != 0)
            hwt_append(members, sizeof members, "%s%s", *members ? ", " : "",
                       hwt_recipe_at(i)->name);
    write(out, group, *members ? members : HWT_TOPDOWN_SHARES);
}

void write_metric_names(FILE *out, name_writer *write)
{
    const hwt_recipe *recipe;
    for (size_t i = 0; (recipe = hwt_recipe_at(i)); i++) {
        if (recipe->group && (i == 0 || !is_in_group(i - 1, recipe->group)))
            write_group(out, write, i);
        const hwt_metric_label *label = hwt_metric_label_of(recipe->name);
        if (!label || !is_first_of_its_name(i))
            continue;
        char description[128];
        hwt_format(description, sizeof description, "%s%s", *label->unit ? "% " : "",
                   label->description);
        write(out, recipe->name, description);
    }
}

void put_escaped(FILE *out, const char *text, const char *special)
{
    for (; *text; text++)
        fprintf(out, "%s%c", strchr(special, *text) ? "\\" : "", *text);
}
