# shellcheck shell=dash
# An ordinary user at each level gets a count, or the name of the setting that is in the way.
stat_as_nobody() {
    as_nobody hwtally stat -e "$1" --json results.json spin 1000000
}

for level in -1 0 1; do
    set_kernel perf_event_paranoid $level
    stat_as_nobody instructions,instructions:u,instructions:k 2>/dev/null
    expect results.json 'all(.status == "exact") and .[1].value >= 2000000 and .[2].value > 0
        and (.[0].value - .[1].value - .[2].value | fabs) < 1000'
done

set_kernel perf_event_paranoid 2
stat_as_nobody instructions,instructions:u
expect results.json 'all(.status == "exact") and .[0].value == .[1].value and .[0].value >= 2000000'
expect_refusal perf_event_paranoid stat_as_nobody instructions:k

set_kernel perf_event_paranoid 3
expect_refusal perf_event_paranoid stat_as_nobody instructions
stat_as_nobody wall-time,instructions
expect results.json '.[0].status == "exact" and .[1].status == "unavailable"
    and (.[1].reason + .[1].remedy | contains("perf_event_paranoid"))'
