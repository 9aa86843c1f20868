# shellcheck shell=dash disable=SC2016
# needs: libdw
# Work that is split 3:1 is reported so by cycles, and each leaf has its caller.

# expect_share FUNCTION SHARE
expect_share() {
    expect_at profile.json '.measurements[0] | .events[0].value as $all | .profile | .frames as $f
        | [.stacks[] | select([$f[.frames[0, 1] // 0].function] == ["'"$1"'", "main"]) | .value]
        | add / $all' ". - $2 | fabs < 0.03"
}

check() {
    expect profile.json '.[0] | (.name | startswith("cycles")) and .status == "estimated"'
    expect_share heavy 0.75
    expect_share light 0.25
}

hwtally record -e cycles:u -c 100003 --json profile.json split
check
expect profile.json '.[0].value | . > 79000000 and . < 82000000'

hwtally record -e cycles:u -c 400009 --unwind dwarf --json profile.json split
check

rm profile.json
chmod a+w .
set_kernel perf_event_paranoid 2
as_nobody hwtally record -F 4000 --json profile.json split
check

next_event() {
    jq '.measurements |= .[1:]' profile.json >rest.json
    mv rest.json profile.json
}

# Several events at once. An instruction takes two cycles here, so the two have the same shares.
hwtally record -e cycles:u,instructions:u -F 4000 --json profile.json split
check
next_event
# The kernel keeps changing the period to hold the rate, so the sum of 400 samples is a few percent off.
expect profile.json '.[0] | .name == "instructions:u" and .value > 37000000 and .value < 43000000'
expect_share heavy 0.75
expect_share light 0.25

hwtally record -e cycles:u,page-faults:u --json profile.json split
next_event
expect_at profile.json '.measurements[0].profile | .frames as $f
    | [.stacks[] | select($f[.frames[0]].function == "touch") | .value] | add' '. >= 199 and . <= 200'

# Eight events take turns on six counters, and each is scaled up.
four=instructions:u,instructions:u,instructions:u,instructions:u
hwtally record -e $four,$four -c 100003 --json profile.json split 2>scaled.txt
cat scaled.txt
grep -q "scaled" scaled.txt || fail "nothing says that the events took turns"
# Unscaled, a sample stands for one period. So this is the number of counters in use at a time.
expect_at profile.json '[.measurements[] | ([.profile.stacks[].samples] | add) * 100003
    / .events[0].value] | add' '. - 6 | fabs < 0.1'
expect_at profile.json '[.measurements[].profile.counted]' 'all(. > 36000000 and . < 44000000)'
# Under QEMU up to a fifth of the overflows give no sample while events take turns. That must show.
expect_at profile.json .measurements 'all((.events[0].value / .profile.counted) as $share
    | $share > 0.5 and $share < 1.1 and (.events[0].status == "partial") == ($share < 0.9))'
