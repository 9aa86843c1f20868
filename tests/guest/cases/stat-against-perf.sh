# shellcheck shell=dash
# needs: perf
# User-mode instructions agree with perf's within 0.1%.

# compare LEAST COMMAND...
compare() {
    local least="$1" ours theirs
    shift
    hwtally stat -e instructions:u --json ours.json "$@" 2>/dev/null
    perf stat -x, -e instructions:u -o theirs.csv "$@"
    ours=$(value_of ours.json instructions:u)
    theirs=$(awk -F, '$3 == "instructions:u" { print $1 }' theirs.csv)
    echo "$*: hwtally $ours, perf $theirs"
    expect ours.json ".[0] | .status == \"exact\" and .value >= $least
        and (.value - $theirs | fabs) <= $theirs / 1000"
}

compare 10000000 spin 5000000
compare 20000000 spin 1000000 threads 4
compare 20000000 spin 2500000 children 4
compare 20000000 sh -c 'spin 5000000; spin 5000000 & wait'
