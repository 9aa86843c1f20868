# shellcheck shell=bash
# Completion for hwtally. It works in macOS's bash 3.2, and without the bash-completion package.
#
# The build adds `_hwtally_tables COMMAND`, which sets commands, events and metrics, and the
# command's options, operands and values (" -e:events --json:files ").

# Sets words, and starts to their places in COMP_WORDS, which bash splits at = and : too.
_hwtally_split() {
    local line=${COMP_LINE:0:COMP_POINT} i part last=-1
    for ((i = 0; i <= COMP_CWORD; i++)); do
        if [[ $i == 0 || $line == [[:space:]]* ]]; then
            starts[++last]=$i
            line=${line#"${line%%[![:space:]]*}"}
        fi
        part=${COMP_WORDS[i]-}
        [[ $i -lt $COMP_CWORD ]] || part=$line
        words[last]=${words[last]-}$part
        line=${line:${#part}}
    done
}

# Bash 3.2 has no compopt, and offers files whenever nothing else fits.
_hwtally_no_files() {
    if type compopt &>/dev/null; then compopt +o default 2>/dev/null; fi
    return 0
}

# _hwtally_reply START COMPGEN_ARGUMENT...: START is the end of the word that bash will replace.
_hwtally_reply() {
    local start=$1 match
    shift
    while IFS= read -r match; do
        COMPREPLY[${#COMPREPLY[@]}]=${replaced%"$start"}$match
    done < <(compgen "$@" -- "$start")
}

_hwtally_event_file() {
    local file=$1 i
    _hwtally_reply "$file" -f
    for ((i = 0; i < ${#COMPREPLY[@]}; i++)); do
        if [[ -d ${COMPREPLY[i]#"${replaced%"$file"}"} ]]; then
            COMPREPLY[i]+=/
            if type compopt &>/dev/null; then compopt -o nospace 2>/dev/null; fi
        fi
    done
}

# _hwtally_offer OFFER VALUE
_hwtally_offer() {
    local value=${2//[\"\']/}
    # With no reply, bash completes a file's name, and quotes it.
    [[ $1 != files && ($1 != commands || $value != *[/\ ]*) ]] || return 0
    _hwtally_no_files
    case $1 in
    events | event)
        if [[ ,$value == *,@* ]]; then
            _hwtally_event_file "${value#*@}"
        else
            _hwtally_reply "${value##*[,\{]}" -W "$events"
        fi
        ;;
    metrics) _hwtally_reply "${value##*,}" -W "$metrics" ;;
    pattern) _hwtally_reply "$value" -W "$events $metrics" ;;
    pids) _hwtally_reply "$value" -W "$(ps -A -o pid= 2>/dev/null)" ;;
    commands) _hwtally_reply "$value" -c ;;
    variables) _hwtally_reply "$value" -e ;;
    *\|*) _hwtally_reply "$value" -W "${1//|/ }" ;;
    esac
}

# _hwtally_hand_over INDEX: the words from there on are the measured command's.
_hwtally_hand_over() {
    local first=${starts[$1]} program=${words[$1]} spec i
    if [[ $1 == $((${#words[@]} - 1)) ]]; then
        _hwtally_offer commands "$program"
    elif declare -F _command_offset >/dev/null; then
        _command_offset "$first"
    elif spec=$(complete -p -- "${program##*/}" 2>/dev/null) && [[ $spec == *' -F '* ]]; then
        local line=$COMP_LINE
        for ((i = 0; i < first; i++)); do
            line=${line#*"${COMP_WORDS[i]}"}
        done
        line=${line#"${line%%[![:space:]]*}"}
        COMP_POINT=$((COMP_POINT - ${#COMP_LINE} + ${#line}))
        COMP_LINE=$line
        COMP_WORDS=("${COMP_WORDS[@]:first}")
        COMP_CWORD=$((COMP_CWORD - first))
        spec=${spec#* -F }
        "${spec%% *}" "$program" "$replaced" "${COMP_WORDS[COMP_CWORD - 1]}"
    fi
}

# _hwtally_option WORD: if it takes a value, sets offer, and attached to any of it in the word.
_hwtally_option() {
    local name=${1%%=*} rest=${1#-}
    if [[ $1 == --* ]]; then
        attached=${1#"$name"}
    else
        while [[ $rest && $values != *" -${rest:0:1}:"* ]]; do rest=${rest:1}; done
        name=-${rest:0:1} attached=${rest:1}
    fi
    [[ $values == *" $name:"* ]] || return 1
    offer=${values#*" $name:"}
    offer=${offer%% *}
}

_hwtally_command() {
    local i word offer attached awaited='' last=$((${#words[@]} - 1))
    for ((i = 2; i < last; i++)); do
        word=${words[i]}
        if [[ $awaited && ($awaited != files || $word != -?*) ]]; then
            awaited=''
        elif [[ $word == -- ]]; then
            options='' values='' awaited=''
        elif [[ $options && $word == -?* ]]; then
            awaited=''
            if _hwtally_option "$word" && [[ ! $attached ]]; then awaited=$offer; fi
        elif [[ $operands == program ]]; then
            break
        fi
    done
    word=${words[i]}
    if [[ $awaited && ($awaited != files || $word != -*) ]]; then
        _hwtally_offer "$awaited" "$word"
    elif [[ $word == -* ]] && _hwtally_option "$word" && [[ $attached ]]; then
        _hwtally_offer "$offer" "${attached#=}"
    elif [[ $options && ($word == -* || $operands == nothing) ]]; then
        _hwtally_no_files
        _hwtally_reply "$word" -W "$options"
    elif [[ $operands == program ]]; then
        _hwtally_hand_over "$i"
    else
        _hwtally_offer "$operands" "$word"
    fi
}

_hwtally() {
    local replaced=${2-} commands events metrics options='' values='' operands='' IFS=$' \t\n'
    local -a words=() starts=()
    COMPREPLY=()
    _hwtally_split
    _hwtally_tables "${words[1]-}"
    if [[ ${#words[@]} -gt 2 && $operands ]]; then
        _hwtally_command
        return 0
    fi
    _hwtally_no_files
    case ${#words[@]}:${words[1]-} in
    2:-*) _hwtally_reply "${words[1]}" -W '--help --version' ;;
    2:*) _hwtally_reply "${words[1]}" -W "$commands help" ;;
    3:help) _hwtally_reply "${words[2]}" -W "$commands" ;;
    esac
}

complete -o default -F _hwtally hwtally
