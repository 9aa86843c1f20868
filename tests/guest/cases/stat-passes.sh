# shellcheck shell=dash
# Twelve events on six counters are exact in two passes.
hwtally stat -e instructions:u --json one.json spin 1000000 2>/dev/null
hwtally stat --passes -r 2 -e "$(copies 12 instructions:u)" --json twelve.json spin 1000000
expect_at twelve.json '.measurements[0]' '.passes == 2 and (has("warnings") | not)'
expect twelve.json "length == 12 and (map(.pass) | add == 18)
    and all(.status == \"exact\" and .runs == [.value, .value]
        and .value == $(value_of one.json instructions:u))"

# A command that does more work the second time.
hwtally stat --passes -e "$(copies 12 instructions:u)" --json uneven.json \
    sh -c 'if [ -e ran ]; then spin 5000000; else : >ran; fi' 2>/dev/null
expect_at uneven.json '.measurements[0].warnings' 'any(contains("disagree"))'

expect_refusal estimated hwtally stat --strict -e "$(copies 12 instructions:u)" -o /dev/null \
    spin 50000000
