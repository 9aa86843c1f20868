#include "commands/commands.h"

command_list all_commands = {&stat_command,   &compare_command, &diff_command,
                             &record_command, &report_command,  &list_command,
                             &plan_command,   &doctor_command,  NULL};
