/* The tables for hwtally.fish. */
#include "options/manual/manual.h"

#include <string.h>

static void put_quoted(FILE *out, const char *text)
{
    putc('\'', out);
    put_escaped(out, text, "\\'");
    putc('\'', out);
}

static void write_name(FILE *out, const char *name, const char *description)
{
    fprintf(out, "    echo %s\\t", name);
    put_quoted(out, description);
    putc('\n', out);
}

static void write_option(FILE *out, const command *cmd, const option_spec *spec)
{
    fprintf(out, "complete -c hwtally -n '__hwtally_takes_options %s' -l %s", cmd->name,
            spec->name);
    if (spec->letter)
        fprintf(out, " -s %c", spec->letter);
    if (spec->argument && strcmp(offer_for_value(spec), "files") == 0)
        fputs(" -r -F", out);
    else if (spec->argument)
        fprintf(out, " -x -a '(__hwtally_offer \"%s\")'", offer_for_value(spec));
    fputs(" -d ", out);
    put_quoted(out, spec->help);
    putc('\n', out);
}

static void write_command(FILE *out, const command *cmd)
{
    fprintf(out, "\nset -g __hwtally_%s_operands %s\nset -g __hwtally_%s_values", cmd->name,
            offer_for_operands(cmd), cmd->name);
    const option_spec *spec;
    for (size_t i = 0; (spec = option_at(cmd, i)); i++) {
        if (spec->argument && spec->letter)
            fprintf(out, " -%c", spec->letter);
        if (spec->argument)
            fprintf(out, " --%s", spec->name);
    }
    putc('\n', out);
    for (size_t i = 0; (spec = option_at(cmd, i)); i++)
        if (spec->name)
            write_option(out, cmd, spec);
}

void write_fish_tables(FILE *out, command_list commands)
{
    fputs("function __hwtally_commands\n", out);
    write_command_names(out, commands, write_name);
    fputs("end\n\nfunction __hwtally_events\n", out);
    write_event_names(out, write_name);
    fputs("end\n\nfunction __hwtally_metrics\n", out);
    write_metric_names(out, write_name);
    fputs("end\n", out);
    for (size_t i = 0; commands[i]; i++)
        write_command(out, commands[i]);
}
