# shellcheck shell=dash
# Twelve events on six counters take turns.
hwtally stat -e "$(copies 12 instructions:u)" --json twelve.json spin 100000000
expect twelve.json 'length == 12
    and all(.status == "estimated" and .value > 198000000 and .value < 202000000)'

# A difference of estimates is an estimate, and may be negative.
hwtally stat -e "$(copies 12 instructions:u)" -M 'gap=instructions:u - cycles:u' --json gap.json \
    spin 50000000 2>/dev/null
expect_at gap.json '.measurements[0].metrics[0]' '.status == "estimated"
    and (.value / 10000000 | round) == -10'

# A group one too large can open and never run. It may be refused, but must not read as zeros.
status=0
hwtally stat -e "{$(copies 7 instructions:u)},page-faults" --json group.json spin 10000000 ||
    status=$?
case $status in
0) expect group.json 'length == 8 and (.[:7] | all(.status == "unavailable" and .value == null))' ;;
125) ;;
*) fail "the exit status is $status" ;;
esac
