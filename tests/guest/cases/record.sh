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
