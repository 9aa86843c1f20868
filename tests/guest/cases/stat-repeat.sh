# shellcheck shell=dash
# The events stay open from run to run. No run may read 0, or take in another's counts.
for user in "" as_nobody; do
    $user hwtally stat -r 200 -e instructions:u,cycles:u,page-faults --json "runs$user.json" \
        spin 50000
    expect "runs$user.json" 'all(.status == "exact" and (.runs | length == 200 and min > 0))'
    expect "runs$user.json" '.[0].runs | min >= 100000 and max < 120000'
    expect "runs$user.json" '(.[0].runs | map(2 * .)) == .[1].runs'
done

# With no software event beside them, hardware events have only their own anchor.
hwtally stat -r 50 -e instructions:u --json alone.json spin 50000 children 2 2>/dev/null
expect alone.json '.[0].runs | length == 50 and min >= 200000 and max < 220000'
