# shellcheck shell=dash
# Helpers for the cases, which run in an empty folder and end at their first failing command.

fail() {
    echo "failed: $*"
    exit 1
}

# set_kernel NAME VALUE
set_kernel() {
    echo "$2" >"/proc/sys/kernel/$1"
}

# as_nobody PROGRAM ARGUMENT...
as_nobody() {
    # shellcheck disable=SC2016
    su nobody -c 'exec "$0" "$@"' -- "$@"
}

# copies N EVENT: a list that asks for one event N times.
copies() {
    yes "$2" | head -n "$1" | xargs | tr ' ' ,
}

# expect_at FILE PATH CONDITION: checks a jq condition on a part of a JSON file.
expect_at() {
    [ "$(jq "$2 | $3" "$1")" = true ] || fail "$3 is not true of $(jq -c "$2" "$1")"
}

# expect FILE CONDITION: the same, on the array of events in a results file.
expect() {
    expect_at "$1" '.measurements[0].events' "$2"
}

# value_of FILE EVENT
value_of() {
    jq --arg name "$2" '.measurements[0].events[] | select(.name == $name) | .value' "$1"
}

# expect_refusal TEXT COMMAND...: the command must exit 125 and say TEXT.
expect_refusal() {
    local text="$1" status=0
    shift
    "$@" 2>refusal.txt || status=$?
    cat refusal.txt
    [ $status -eq 125 ] || fail "the exit status is $status, not 125"
    grep -qi -- "$text" refusal.txt || fail "the message does not mention $text"
}
