/* The tables for hwtally.zsh. */
#include "options/manual/manual.h"

#define SPECIAL_IN_QUOTES "\\\"$`"

static void write_name(FILE *out, const char *name, const char *description)
{
    fprintf(out, "    \"%s:", name);
    put_escaped(out, description, SPECIAL_IN_QUOTES);
    fputs("\"\n", out);
}

/* Writes the option under its long name if is_long, and else under its letter. */
static void write_spelling(FILE *out, const option_spec *spec, bool is_long)
{
    fputs("      \"", out);
    if (spec->type == OPTION_LIST)
        putc('*', out);
    else if (spec->letter)
        fprintf(out, "(-%c --%s)", spec->letter, spec->name);
    if (is_long)
        fprintf(out, "--%s%s[", spec->name, spec->argument ? "=" : "");
    else
        fprintf(out, "-%c%s[", spec->letter, spec->argument ? "+" : "");
    put_escaped(out, spec->help, SPECIAL_IN_QUOTES "[]");
    putc(']', out);
    if (spec->argument)
        fprintf(out, "%s:%s: _hwtally_offer '%s'", *spec->argument == '[' ? ":" : "",
                spec->argument, offer_for_value(spec));
    fputs("\"\n", out);
}

static void write_command(FILE *out, const command *cmd)
{
    fprintf(out, "  %s)\n    operands=%s\n    specs=(\n", cmd->name, offer_for_operands(cmd));
    const option_spec *spec;
    for (size_t i = 0; (spec = option_at(cmd, i)); i++) {
        if (spec->letter)
            write_spelling(out, spec, false);
        if (spec->name)
            write_spelling(out, spec, true);
    }
    fputs("    ) ;;\n", out);
}

void write_zsh_tables(FILE *out, command_list commands)
{
    fputs("#compdef hwtally\n\n_hwtally_tables() {\n  subcommands=(\n", out);
    write_command_names(out, commands, write_name);
    fputs("  )\n  events=(\n", out);
    write_event_names(out, write_name);
    fputs("  )\n  metrics=(\n", out);
    write_metric_names(out, write_name);
    fputs("  )\n  case $1 in\n", out);
    for (size_t i = 0; commands[i]; i++)
        write_command(out, commands[i]);
    fputs("  esac\n}\n", out);
}
