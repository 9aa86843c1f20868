# shellcheck shell=dash
# The Nth thread runs N hundred million instructions, and the threads take turns on the one CPU.
# Rows are exact where the kernel reports counts at exit, and otherwise close lower bounds.
for user in "" as_nobody; do
    results=threads$user.json
    $user hwtally stat --per-thread -e instructions:u,cycles:u --json "$results" \
        spin 50000000 threads 3
    expect "$results" 'all(.status == "exact") and (.[0].value / 100000 | floor) == 6000'
    expect_at "$results" '.measurements[0].threads' 'length == 4 and all(.name == "spin")'
    for n in 1 2 3; do
        expect_at "$results" ".measurements[0].threads[$n].events" ".[1].value == 2 * .[0].value
            and (.[0] | (.value - $n * 100000000) as \$excess | \$excess < 5000
                and (.status == \"exact\" and \$excess >= 0
                    or .status == \"partial\" and \$excess > -10000000))"
    done
done

# Too few descriptors for every thread may cost some their rows, but never the total.
sh -c 'ulimit -n 16; exec "$@"' sh hwtally stat --per-thread -e instructions:u --json many.json \
    spin 2000000 threads 16 2>/dev/null
expect many.json '.[0] | .status == "exact" and (.value / 1000000 | floor) == 544'
expect_at many.json '.measurements[0].threads' 'length == 17 and any(.events[0].value > 4000000)'

# Threads that exist beforehand are exact on any kernel. They spin once they have read a byte.
mkfifo go
spin 1000000 threads 3 wait <go &
exec 3>go
until [ "$(find /proc/$!/task -mindepth 1 -maxdepth 1 | wc -l)" -eq 4 ]; do sleep 0.01; done
hwtally stat -p $! --per-thread -e instructions:u --json running.json \
    sh -c "echo abc >&3; while grep -qs 'State:.[^Z]' /proc/$!/status; do sleep 0.01; done"
expect_at running.json '.measurements[0].threads' 'all(.events[0].status == "exact")
    and map(.events[0].value / 20000 | floor) == [0, 100, 200, 300]'
