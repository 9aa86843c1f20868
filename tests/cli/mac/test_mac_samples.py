"""What stat makes of the timer's samples of running threads, on a Mac."""

from support import work
from test_mac_subjects import DURING, TICK, target


def test_counts_that_go_backwards_are_a_lower_bound(mac):
    """A restart with the same events shows nowhere but in the sums, which it zeroes."""
    steps = f"INST_BRANCH=1000 {TICK} set=other-counting=0,other-counting=3 INST_BRANCH=1"
    measurement = mac("m4,gen=B").stat("-I", "1h", "-e", "branches", *work(steps))
    event = measurement["events"]["branches"]
    assert (event["status"], event["value"]) == ("partial", 1000)
    assert "went backwards" in event["reason"]


def test_perfs_column_of_running_time_is_in_nanoseconds(mac):
    machine = mac("m1,user")
    with target(machine, TICK, f"cycles=70 {TICK} time:k=125000") as pid:
        row = machine("stat", "-x,", "-p", pid, "-e", "cycles", *DURING).stderr.splitlines()[0]
    assert row.split(",")[:4] == ["70", "", "cycles", "5125000"]
