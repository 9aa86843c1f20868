#include "commands/commands.h"

const command *command_at(size_t index)
{
    static const command *const commands[] = {&stat_command,   &compare_command, &diff_command,
                                              &record_command, &report_command,  &list_command,
                                              &plan_command,   &doctor_command};
    return index < HWT_LENGTH(commands) ? commands[index] : NULL;
}

bool takes_a_time(const command *cmd)
{
    for (size_t i = 0; i < cmd->option_count; i++)
        if (cmd->options[i].type == OPTION_DURATION)
            return true;
    return false;
}

const option_spec *option_at(const command *cmd, size_t index)
{
    static const option_spec help = FLAG_OPTION('h', "help", wants_help, "show this help");
    return index < cmd->option_count    ? &cmd->options[index]
           : index == cmd->option_count ? &help
                                        : NULL;
}
