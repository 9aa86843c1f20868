#include "options/command.h"
#include "text/terminal.h"

enum { HELP_COLUMN = 27 };

static void print_heading(const hwt_terminal *term, const char *heading)
{
    putc('\n', term->out);
    hwt_put(term, HWT_BOLD, heading);
    putc('\n', term->out);
}

static void print_example(const hwt_terminal *term, const example *e)
{
    hwt_paragraph(term, HWT_DIM, "  # ", "%s", e->purpose);
    fprintf(term->out, "  %s\n", e->line);
}

void print_overview(FILE *out, command_list commands)
{
    hwt_terminal term = hwt_terminal_on(out);
    fputs("hwtally reads the CPU's performance counters on macOS and Linux.\n", out);
    print_heading(&term, "Usage");
    fputs("  hwtally COMMAND [options]\n  hwtally COMMAND --help\n  hwtally --version\n", out);
    print_heading(&term, "Commands");
    for (size_t i = 0; commands[i]; i++)
        fprintf(out, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    print_heading(&term, "Examples");
    for (size_t i = 0; commands[i]; i++)
        print_example(&term, &commands[i]->examples[0]);
}

static void print_option(const hwt_terminal *term, const option_spec *spec)
{
    char flags[80] = "      ", label[80];
    if (spec->letter)
        hwt_format(flags, sizeof flags, "  -%c, ", spec->letter);
    hwt_append(flags, sizeof flags, "--%s %s", spec->name, spec->argument ? spec->argument : "");
    if (hwt_text_width(flags) >= HELP_COLUMN) {
        fprintf(term->out, "%s\n", flags);
        flags[0] = '\0';
    }
    hwt_format(label, sizeof label, "%-*s", HELP_COLUMN, flags);
    hwt_paragraph(term, HWT_PLAIN, label, "%s", spec->help);
}

void print_help(const command *cmd, FILE *out)
{
    hwt_terminal term = hwt_terminal_on(out);
    hwt_paragraph(&term, HWT_PLAIN, "", "%s", cmd->about);
    print_heading(&term, "Usage");
    for (size_t i = 0; i < HWT_LENGTH(cmd->usages) && cmd->usages[i]; i++)
        fprintf(out, "  hwtally %s %s\n", cmd->name, cmd->usages[i]);
    if (cmd->options->type != OPTION_HEADING)
        print_heading(&term, "Options");
    const option_spec *spec;
    for (size_t i = 0; (spec = option_at(cmd, i)); i++) {
        if (spec->type == OPTION_HEADING)
            print_heading(&term, spec->help);
        else
            print_option(&term, spec);
    }
    if (takes_a_time(cmd))
        fputs("\n" ABOUT_TIMES "\n", out);
    print_heading(&term, "Examples");
    for (size_t i = 0; i < HWT_LENGTH(cmd->examples) && cmd->examples[i].line; i++)
        print_example(&term, &cmd->examples[i]);
    print_heading(&term, "Exit status");
    hwt_paragraph(&term, HWT_PLAIN, "  ", "%s", cmd->exit_status);
}
