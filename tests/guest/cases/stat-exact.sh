# shellcheck shell=dash
# A million more turns of a two-instruction loop, in the command itself and in each of two children.

# expect_added INSTRUCTIONS
expect_added() {
    local instructions cycles
    expect short.json 'all(.status == "exact")'
    expect long.json 'all(.status == "exact")'
    instructions=$(($(value_of long.json instructions:u) - $(value_of short.json instructions:u)))
    cycles=$(($(value_of long.json cycles:u) - $(value_of short.json cycles:u)))
    echo "the longer run adds $instructions instructions and $cycles cycles"
    [ $instructions -eq "$1" ] || fail "expected $1 instructions"
    [ $cycles -eq $(($1 * 2)) ] || fail "expected $(($1 * 2)) cycles"
}

hwtally stat -e instructions:u,cycles:u --json short.json spin 1000000
hwtally stat -e instructions:u,cycles:u --json long.json spin 2000000
expect_added 2000000

# The start-up of a static program is small; hwtally's own work before the exec would not be.
expect short.json '.[0].value | . >= 2000000 and . < 2020000'

hwtally stat -e instructions:u,cycles:u --json short.json spin 1000000 children 2 2>/dev/null
hwtally stat -e instructions:u,cycles:u --json long.json spin 2000000 children 2 2>/dev/null
expect_added 4000000
