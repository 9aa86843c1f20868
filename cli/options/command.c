#include "options/command.h"

bool takes_a_time(const command *cmd)
{
    for (size_t i = 0; i < cmd->option_count; i++)
        if (cmd->options[i].type == OPTION_DURATION)
            return true;
    return false;
}

const option_spec *option_at(const command *cmd, size_t index)
{
    static const option_spec help = {
        .letter = 'h', .name = "help", .type = OPTION_HELP, .help = "show this help"};
    return index < cmd->option_count    ? &cmd->options[index]
           : index == cmd->option_count ? &help
                                        : NULL;
}
