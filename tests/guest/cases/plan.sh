# shellcheck shell=dash
# The CPU has six counters for any event, and one for cycles.

# expect_passes EVENTS SIZES
expect_passes() {
    hwtally plan -e "$1" --json plan.json >plan.txt
    expect_at plan.json .passes "map(.events | length) == $2"
}

expect_passes "$(copies 6 instructions),cycles" '[7]'
expect_passes "$(copies 7 instructions)" '[6, 1]'
expect_passes "$(copies 12 instructions)" '[6, 6]'
expect_passes "{$(copies 4 instructions)},{$(copies 4 instructions)}" '[4, 4]'
cat plan.txt
expect_refusal group hwtally plan -e "{$(copies 7 instructions)}"

hwtally list --json list.json >/dev/null
expect_at list.json .portable 'INDEX(.name) | .instructions.usable and (.branches.usable | not)'
expect_at list.json .events 'any((.name | contains("inst_retired")) and .usable and .number == 8)'
