# shellcheck shell=dash
# needs: libdw
# The simulator on arm64, against the PMU and against a loop of two instructions.
simulated() {
    hwtally stat --simulate -e instructions,l1d-misses,branches --json "$@" 2>/dev/null
    expect "$1" 'all(.status == "simulated")'
}

hwtally stat -e instructions:u --json real.json spin 2000000 2>/dev/null
simulated long.json spin 2000000
real=$(value_of real.json instructions:u)
echo "the PMU counts $real instructions, and the simulator $(value_of long.json instructions)"
expect long.json ".[0].value / $real | . > 0.999 and . < 1.001"

simulated short.json spin 1000000
expect long.json ".[0].value - $(value_of short.json instructions) == 2000000"
expect long.json ".[2].value - $(value_of short.json branches) == 1000000"

simulated threads.json spin 100000 threads 4
expect threads.json '.[0].value | . > 2000000 and . < 2100000'

hwtally record --simulate --json profile.json sh -c 'spin 1000000; true' 2>/dev/null
expect profile.json '.[0].status == "simulated"'
# shellcheck disable=SC2016
expect_at profile.json '.measurements[0].profile' '.frames as $frames
    | (.instructions | map(select(.[2] == 1000000)) | length == 2)
    and (.stacks | max_by(.value) | .frames | map($frames[.].function) | index("main") != null)'

hwtally stat --simulate -e instructions contract_native simulator >contract.txt 2>&1 ||
    fail "$(cat contract.txt)"
