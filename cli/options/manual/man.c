/* hwtally.1, and a page for each command. */
#include "options/manual/manual.h"
#include "regions/protocol.h"

#include <ctype.h>
#include <hwtally.h>
#include <string.h>

enum { LONGEST_LINE = 76 };

typedef struct entry {
    const char *term, *text;
} entry;

static const entry variables[] = {
    {HWT_EVENTS_VARIABLE,
     "Switches on the named regions of a program that uses the library, with these events. The "
     "report goes to standard error at exit. `--regions` sets it for the measured command."},
    {HWT_JSON_VARIABLE,
     "Switches on such a program's regions, and saves them in this file at exit."},
    {"NO_COLOR, TERM", "Colour is used only on a terminal, and not if NO_COLOR is set and not "
                       "empty, or if TERM is dumb."},
    {"PATH", "Where the measured command is looked for, and Valgrind for `--simulator callgrind`."},
    {"SUDO_UID, SUDO_GID", "Under sudo, the user who runs the measured command and owns the files "
                           "written, unless `--keep-root` is given."},
    {"OMPI_COMM_WORLD_RANK, PMI_RANK, PMIX_RANK, MV2_COMM_WORLD_RANK, SLURM_PROCID",
     "The first of these that is set gives the rank in a parallel job."},
};

static const entry statuses[] = {
    {"0", "Success. `stat` and `record` exit with the status of the measured command instead."},
    {"1",
     "`compare` or `diff` found a `--fail-if` limit exceeded, or a self-test of `doctor` failed."},
    {"2", "`compare` or `diff` could not tell whether a limit was exceeded."},
    {"125", "hwtally itself failed, or was used wrongly. It prints the cause and a remedy."},
    {"126, 127", "The command given to `stat` or `record` could not be run, or was not found."},
    {"128 + N", "Signal N killed the measured command, or stopped hwtally."},
};

/* Quotes and hyphens are spelt so that they can be pasted into a shell. `This` becomes bold. */
static void append_roff(char *out, size_t size, const char *text, size_t length, bool *is_bold)
{
    for (const char *at = text; at < text + length; at++) {
        const char plain[] = {*at, '\0'};
        *is_bold ^= *at == '`';
        hwt_append(out, size, "%s",
                   *at == '`'                 ? (*is_bold ? "\\fB" : "\\fR")
                   : *at == '-'               ? "\\-"
                   : *at == '\''              ? "\\(aq"
                   : *at == '"'               ? "\\(dq"
                   : *at == '\\'              ? "\\e"
                   : *at == '.' && at == text ? "\\&."
                                              : plain);
    }
}

static void put_line(FILE *out, const char *before, const char *text, const char *after)
{
    char line[512] = "";
    bool is_bold = false;
    append_roff(line, sizeof line, text, strlen(text), &is_bold);
    fprintf(out, "%s%s%s", before, line, after);
}

static void put_paragraph(FILE *out, const char *text)
{
    bool is_bold = false;
    for (size_t column = 0; *text; text += strspn(text, " ")) {
        char word[256] = "";
        size_t length = strcspn(text, " ");
        append_roff(word, sizeof word, text, length, &is_bold);
        text += length;
        bool starts_line = column + strlen(word) > LONGEST_LINE;
        fprintf(out, "%s%s", !column ? "" : starts_line ? "\n" : " ", word);
        column = (starts_line ? 0 : column) + strlen(word) + 1;
    }
    putc('\n', out);
}

static void put_entry(FILE *out, const char *term, const char *text)
{
    put_line(out, ".TP\n.B \"", term, "\"\n");
    put_paragraph(out, text);
}

static void put_entries(FILE *out, const char *heading, const entry *entries, size_t count)
{
    fprintf(out, ".SH %s\n", heading);
    for (size_t i = 0; i < count; i++)
        put_entry(out, entries[i].term, entries[i].text);
}

static void put_title(FILE *out, const char *name, const char *summary, const char *date)
{
    fputs(".TH ", out);
    for (const char *at = name; *at; at++)
        putc(toupper(*at), out);
    fprintf(out, " 1 %s \"hwtally %s\" \"hwtally Manual\"\n.nh\n.ad l\n.SH NAME\n", date,
            hwtally_version());
    char line[256];
    hwt_format(line, sizeof line, "%s - %c%s", name, hwt_lower(*summary), summary + 1);
    put_paragraph(out, line);
}

static void put_example(FILE *out, const example *e, bool is_first)
{
    fputs(is_first ? "" : ".PP\n", out);
    put_paragraph(out, e->purpose);
    put_line(out, ".RS 4\n.nf\n.B \"", e->line, "\"\n.fi\n.RE\n");
}

static void put_option(FILE *out, const option_spec *spec)
{
    if (spec->type == OPTION_HEADING) {
        put_line(out, ".SS ", spec->help, "\n");
        return;
    }
    fputs(".TP\n", out);
    if (spec->letter)
        fprintf(out, "\\fB\\-%c\\fR, ", spec->letter);
    put_line(out, "\\fB\\-\\-", spec->name, "\\fR");
    if (spec->argument)
        put_line(out, " \\fI", spec->argument, "\\fR");
    putc('\n', out);
    put_paragraph(out, spec->help);
}

void write_command_page(FILE *out, const command *cmd, const char *date)
{
    char name[64];
    hwt_format(name, sizeof name, "hwtally-%s", cmd->name);
    put_title(out, name, cmd->summary, date);
    fputs(".SH SYNOPSIS\n", out);
    for (size_t i = 0; i < HWT_LENGTH(cmd->usages) && cmd->usages[i]; i++) {
        fprintf(out, "%s.B hwtally %s\n", i ? ".br\n" : "", cmd->name);
        put_paragraph(out, cmd->usages[i]);
    }
    fputs(".SH DESCRIPTION\n", out);
    put_paragraph(out, cmd->about);
    fputs(".SH OPTIONS\n", out);
    for (size_t i = 0; option_at(cmd, i); i++)
        put_option(out, option_at(cmd, i));
    if (takes_a_time(cmd))
        fputs(".PP\n" ABOUT_TIMES "\n", out);
    fputs(".SH EXIT STATUS\n", out);
    put_paragraph(out, cmd->exit_status);
    fputs(".SH EXAMPLES\n", out);
    for (size_t i = 0; i < HWT_LENGTH(cmd->examples) && cmd->examples[i].line; i++)
        put_example(out, &cmd->examples[i], i == 0);
    fputs(".SH SEE ALSO\n.BR hwtally (1)\nfor events, metrics, file names and the environment.\n",
          out);
}

static void put_conventions(FILE *out)
{
    fputs(".SH OPTIONS\n", out);
    put_entry(out, "-h, --help", "list the commands or, after one, its options");
    put_entry(out, "-V, --version", "show the version");
    fputs(".PP\n", out);
    put_paragraph(out,
                  "Long options cannot be abbreviated. " ABOUT_TIMES
                  " In the name of a FILE to write, %p stands for the process id, %h for the host, "
                  "%r for the rank in a parallel job and %% for %. The name - is standard output.");
    fputs(".SH EVENTS\n", out);
    put_paragraph(out,
                  "`-e` takes names with commas between, in any letter case. `:u` or `:k` after "
                  "one counts only user or kernel mode, and those in {braces} are counted at the "
                  "same time. `hwtally list` shows the chip's own events. These names mean the "
                  "same on every machine that can count them:");
    write_event_names(out, put_entry);
    fputs(".SH METRICS\n", out);
    put_paragraph(out,
                  "`-M` takes NAME=FORMULA, or these metrics and groups, with commas between:");
    write_metric_names(out, put_entry);
}

void write_overview_page(FILE *out, command_list commands, const char *date)
{
    put_title(out, "hwtally", "read the CPU's performance counters on macOS and Linux", date);
    fputs(".SH SYNOPSIS\n.B hwtally\nCOMMAND [options]\n.SH DESCRIPTION\n", out);
    put_paragraph(out, "hwtally counts and samples cycles, instructions, cache misses and other "
                       "events. Every value says how it was obtained, and one that could not be "
                       "measured comes with a reason and a remedy, never as 0.");
    fputs(".SH COMMANDS\n", out);
    write_command_names(out, commands, put_entry);
    put_conventions(out);
    put_entries(out, "ENVIRONMENT", variables, HWT_LENGTH(variables));
    put_entries(out, "EXIT STATUS", statuses, HWT_LENGTH(statuses));
    fputs(".SH EXAMPLES\n", out);
    for (size_t i = 0; commands[i]; i++)
        put_example(out, &commands[i]->examples[0], i == 0);
    fputs(".SH SEE ALSO\n", out);
    for (size_t i = 0; commands[i]; i++)
        fprintf(out, ".BR hwtally\\-%s (1)%s\n", commands[i]->name, commands[i + 1] ? "," : "");
}
