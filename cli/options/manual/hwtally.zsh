# Completion for hwtally.
#
# The build adds `_hwtally_tables COMMAND`, which sets subcommands, events and metrics, and the
# command's specs and operands.

_hwtally_offer() {
  local -a comma=(-S , -q)
  case $1 in
  events | event)
    [[ $1 == events ]] || comma=()
    if compset -P '(*,|)@'; then
      _files
    else
      compset -P '*[,\{]'
      _describe -t events event events $comma
    fi ;;
  metrics)
    compset -P '*,'
    _describe -t metrics metric metrics $comma ;;
  pattern) _describe -t events 'event or metric' events -- metrics ;;
  files) _files ;;
  pids)
    # _pids would show only this terminal's processes.
    local -a processes=(${${${(f)"$(ps -A -o pid= -o comm= 2>/dev/null)"}## #}/ /:})
    _describe -t processes process processes ;;
  commands) _cmdstring ;;
  variables) _parameters -g '*export*' ;;
  *\|*) compadd -- ${(s:|:)1} ;;
  *) _message -e value ;;
  esac
}

_hwtally_hand_over() {
  if [[ $words[1] == -- ]]; then
    shift words
    (( CURRENT-- ))
  fi
  _normal
}

_hwtally() {
  local curcontext=$curcontext operands
  local -a subcommands events metrics specs
  _hwtally_tables $words[2]
  if (( CURRENT == 2 )) && [[ $PREFIX == -* ]]; then
    _arguments '(-)'{-h,--help}'[list the commands]' '(-)'{-V,--version}'[show the version]'
    return
  elif (( CURRENT == 2 )) || [[ $CURRENT == 3 && $words[2] == help ]]; then
    (( CURRENT == 3 )) || subcommands+=('help:Show the options of a command')
    _describe -t commands command subcommands
    return
  fi
  case $operands in
  '') return 1 ;;
  nothing) ;;
  program) specs+=('(-)1:program: _command_names -e' '*::argument: _hwtally_hand_over') ;;
  *) specs+=("*:$operands: _hwtally_offer $operands") ;;
  esac
  curcontext=${curcontext%:*:*}:hwtally-$words[2]:
  shift words
  (( CURRENT-- ))
  _arguments -s -S : $specs
}

_hwtally "$@"
