# shellcheck shell=dash
# cpu: cortex-a57,pmu=off
hwtally stat --json default.json spin 1000000
expect default.json 'map(select(.name == "page-faults" and .status == "exact" and .value > 0))
    | length == 1'
expect default.json 'map(select(.name == "cycles" or .name == "instructions"))
    | length == 2 and all(.status == "unavailable" and .value == null and .reason and .remedy)'

expect_refusal counters hwtally stat -e cycles,instructions touch ran
[ ! -e ran ] || fail "the command ran though nothing could be measured"
