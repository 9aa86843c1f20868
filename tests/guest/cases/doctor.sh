# shellcheck shell=dash
# QEMU counts instructions and cycles, and has no branch or cache events.
for user in "" as_nobody; do
    $user hwtally doctor --selftest --json "doctor$user.json"
    expect_at "doctor$user.json" .selftest 'all(.result != "fail")
        and (map(select(.result == "pass").name)
            == ["instructions", "instructions:u", "cycles", "page-faults"])'
    expect_at "doctor$user.json" .checks 'any(.name == "counters" and .result == "ok")'
done

set_kernel perf_user_access 0
hwtally doctor --json indirect.json >/dev/null
expect_at indirect.json .checks 'any(.name == "reads" and (.remedy | contains("perf_user_access")))'

set_kernel perf_event_paranoid 3
as_nobody hwtally doctor --json denied.json >/dev/null
expect_at denied.json .checks \
    'any(.name == "perf_event" and (.remedy | contains("perf_event_paranoid")))'
