# shellcheck shell=dash
# Hardware events of the whole machine, of a running process, and by interval.
hwtally stat -A -e instructions:u --json machine.json spin 5000000
expect machine.json '.[0] | .status == "exact" and .value >= 10000000 and .value < 10500000'
expect_at machine.json '.measurements[0]' '[.cpus[].events[0].value] == [.events[0].value]'

# The command runs only once counting has begun, so it is what releases the process.
mkfifo go finished
sh -c 'read -r _ <go; spin 5000000; echo >finished' &
hwtally stat -p $! -e instructions:u --json process.json sh -c 'echo >go; read -r _ <finished'
wait
expect process.json '.[0] | .status == "exact" and .value >= 10000000 and .value < 10500000'

hwtally stat -I 20 -e instructions:u --json intervals.json spin 50000000 2>/dev/null
expect_at intervals.json '.measurements[0]' '(.intervals | length > 2)
    and ([.intervals[].events[0].value] | add) == .events[0].value'
