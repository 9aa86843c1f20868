# shellcheck shell=dash
# cpu: cortex-a57,pmu=off
loops_bench -r 6 --filter two_each -e instructions --json loops.json
expect loops.json '.[0].status == "unavailable" and .[0].value == null'

# Each instruction takes 2 ns of the guest's time, and its kernel's timer takes a few more.
expect loops.json '.[1] | .name == "wall-time" and .median.value >= 4 and .median.value < 4.2'
