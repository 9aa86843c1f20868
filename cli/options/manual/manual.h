/* The man pages and the shells' completions, written at build time from the commands' tables. */
#ifndef CLI_OPTIONS_MANUAL_MANUAL_H
#define CLI_OPTIONS_MANUAL_MANUAL_H

#include "options/command.h"

void write_overview_page(FILE *out, command_list commands, const char *date);
void write_command_page(FILE *out, const command *cmd, const char *date);

/* Each writes the tables that its shell's script in this folder reads. */
void write_bash_tables(FILE *out, command_list commands);
void write_zsh_tables(FILE *out, command_list commands);
void write_fish_tables(FILE *out, command_list commands);

/*
 * These return what to complete, as a word that all three scripts know: events, event, metrics,
 * files, pids, commands, variables, nothing, or choices with | between. Operands may also be
 * program or pattern.
 */
const char *offer_for_value(const option_spec *spec);
const char *offer_for_operands(const command *cmd);

typedef void name_writer(FILE *out, const char *name, const char *description);
void write_command_names(FILE *out, command_list commands, name_writer *write);
void write_event_names(FILE *out, name_writer *write);
void write_metric_names(FILE *out, name_writer *write);

/* Puts a backslash before each of the special characters. */
void put_escaped(FILE *out, const char *text, const char *special);

#endif
