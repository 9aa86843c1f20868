/* The tables for hwtally.bash. */
#include "options/manual/manual.h"

static void write_name(FILE *out, const char *name, const char *description)
{
    (void)description;
    fprintf(out, " %s", name);
}

static void write_command(FILE *out, const command *cmd)
{
    fprintf(out, "    %s)\n        operands=%s\n        options='", cmd->name,
            offer_for_operands(cmd));
    const option_spec *spec;
    for (size_t i = 0; (spec = option_at(cmd, i)); i++)
        if (spec->name)
            fprintf(out, " --%s", spec->name);
    fputs("'\n        values='", out);
    for (size_t i = 0; (spec = option_at(cmd, i)); i++) {
        if (spec->argument && spec->letter)
            fprintf(out, " -%c:%s", spec->letter, offer_for_value(spec));
        if (spec->argument)
            fprintf(out, " --%s:%s", spec->name, offer_for_value(spec));
    }
    fputs(" '\n        ;;\n", out);
}

void write_bash_tables(FILE *out, command_list commands)
{
    fputs("_hwtally_tables() {\n    commands='", out);
    write_command_names(out, commands, write_name);
    fputs("'\n    events='", out);
    write_event_names(out, write_name);
    fputs("'\n    metrics='", out);
    write_metric_names(out, write_name);
    fputs("'\n    case $1 in\n", out);
    for (size_t i = 0; commands[i]; i++)
        write_command(out, commands[i]);
    fputs("    esac\n}\n", out);
}
