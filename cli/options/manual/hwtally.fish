# Completion for hwtally.
#
# The build adds the options, the functions __hwtally_commands, _events and _metrics, and for each
# command __hwtally_COMMAND_operands and _values, the options that take one.

function __hwtally_operands_are
    set -l words (commandline -opc)
    string match -qr '^[a-z]+$' -- "$words[2]"; or return
    set -l operands __hwtally_$words[2]_operands
    contains -- "$$operands" $argv
end

# Succeeds if the options have ended, and prints the words that came after them.
function __hwtally_after_options
    set -l words (commandline -opc)
    set -l values __hwtally_$words[2]_values
    set -l letters (string replace -rf '^-(.)$' '$1' -- $$values | string join '')
    set -e words[1..2]
    while set -q words[1]
        if test "$words[1]" = --
            string escape -- $words[2..-1]
            return 0
        else if contains -- $words[1] $$values
            or string match -qr -- "^-[^-$letters]+[-$letters]\$" $words[1]
            set -e words[1]
        else if not string match -qr -- '^-.' $words[1]; and __hwtally_operands_are program
            string escape -- $words
            return 0
        end
        set -e words[1]
    end
    return 1
end

function __hwtally_takes_options -a command
    set -l words (commandline -opc)
    test "$words[2]" = $command; and not __hwtally_after_options >/dev/null
end

function __hwtally_offer -a offer
    set -l value (commandline -ct | string replace -r -- '^(--[^=]*=|-.)' '' | string trim -c \'\")
    set -l before (string replace -r -- '[^,{]*$' '' "$value")
    switch $offer
        case events event
            if set -l parts (string match -r -- '^((?:.*,)?@)(.*)' "$value")
                printf '%s\n' $parts[2](__fish_complete_path "$parts[3]")
            else
                printf '%s\n' "$before"(__hwtally_events)
            end
        case metrics
            printf '%s\n' "$before"(__hwtally_metrics)
        case pattern
            __hwtally_events
            __hwtally_metrics
        case pids
            __fish_complete_pids
        case commands
            complete -C (string escape -n -- "$value")
        case variables
            set --names --export
        case '*|*'
            string split '|' $offer
    end
end

function __hwtally_hand_over
    set -l words (__hwtally_after_options)
    or not string match -q -- '-*' (commandline -ct)
    and complete -C (string join ' ' -- $words (commandline -ct) | string collect -a)
end

function __hwtally_follows
    set -l words (commandline -opc)
    test "$words[2..-1]" = "$argv"
end

complete -c hwtally -f
complete -c hwtally -n __hwtally_follows -s h -l help -d 'list the commands'
complete -c hwtally -n __hwtally_follows -s V -l version -d 'show the version'
complete -c hwtally -n __hwtally_follows -a help -d 'Show the options of a command'
complete -c hwtally -n '__hwtally_follows; or __hwtally_follows help' -a '(__hwtally_commands)'
complete -c hwtally -n '__hwtally_operands_are files' -F
complete -c hwtally -n '__hwtally_operands_are pattern' -a '(__hwtally_offer pattern)'
complete -c hwtally -n '__hwtally_operands_are commands' -a '(__hwtally_offer commands)'
complete -c hwtally -n '__hwtally_operands_are program' -a '(__hwtally_hand_over)'
