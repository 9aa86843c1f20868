# shellcheck shell=dash
# The harness, on a two-instruction loop.
loops_bench -r 6 -e instructions:u,cycles:u --json loops.json >loops.txt
cat loops.txt
grep -A 1 '^  two_each' loops.txt | grep -q 'instructions:u  *2\.00  *\[2\.00, 2\.00\]' ||
    fail "expected 2.00 instructions an item"
expect loops.json '(.[0].median.value - 2 | fabs) < 0.001 and (.[1].median.value - 4 | fabs) < 0.002'
expect_at loops.json '.comparisons[0]' '.verdict == "worse" and (.change - 1 | fabs) < 0.001'
expect_at loops.json .measurements 'map(.warnings // [] | any(contains("empty loop")))
    == [false, false, true]'

# Twelve events on six counters.
loops_bench -r 2 --filter two_each -e "$(copies 12 instructions:u)" --json twelve.json >/dev/null
expect twelve.json 'map(select(.name == "instructions:u")) | length == 12 and (map(.pass) | add == 18)
    and all(.status == "exact" and (.median.value - 2 | fabs) < 0.001)'
