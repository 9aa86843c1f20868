/* The commands. */
#ifndef CLI_COMMANDS_COMMANDS_H
#define CLI_COMMANDS_COMMANDS_H

#include "commands/settings.h"

extern const command stat_command, compare_command, diff_command, record_command, report_command;
extern const command list_command, plan_command, doctor_command;

extern command_list all_commands;

#endif
