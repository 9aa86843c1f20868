# shellcheck shell=dash
# Regions stay exact beside the whole command's counters, however many events there are.

# expect_regions FILE EVENT_COUNT
expect_regions() {
    expect_at "$1" .measurements 'map(.name)[1:] == ["outer", "inner"]
        and all(.[].events[]; .status == "exact")'
    expect_at "$1" '.measurements[1].events' "length == $2
        and (.[0].self | . >= 2000000 and . < 2020000)"
    expect_at "$1" '.measurements[2].events[0].value' '. >= 4000000 and . < 4001000'
}

hwtally stat --regions -e instructions:u,cycles:u --json two.json spin_marked 1000000
expect_regions two.json 2
expect two.json '.[0] | .name == "instructions:u" and .value >= 8000000 and .value < 12000000'

# Six take every counter, so the whole command is left with its time.
hwtally stat --regions -e "$(copies 6 instructions:u)" --json six.json spin_marked 1000000 2>/dev/null
expect_regions six.json 6
expect six.json 'map(.name) == ["wall-time"]'

# With no region to show them, the events must not vanish.
hwtally stat --regions -e "$(copies 6 instructions:u)" --json none.json spin 1000 2>/dev/null
expect none.json '.[0] | .name == "instructions:u" and .status == "unavailable"'
