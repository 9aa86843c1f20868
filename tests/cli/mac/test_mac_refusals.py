"""What a Mac cannot count, or will not let us read, is left out with its reason."""

import pathlib
import plistlib

import pytest

from comparing import squeezed
from support import work
from test_mac_subjects import DURING, target

ANY_THREAD = 0x20
INTEL_EVENTS = {
    "BR_INST_RETIRED.ALL_BRANCHES": {"number": 0xC4},
    "INST_RETIRED.ANY": {"fixed_counter": 0, "umask": 1},
    "TOPDOWN.SLOTS": {"fixed_counter": 3, "umask": 4},
    "OCR.DEMAND_DATA_RD": {"number": 0xB7, "umask": 1},
    "CPU_CLK_UNHALTED.THREAD_P_ANY": {"number": 0x3C, "other": ANY_THREAD},
    "NOWHERE": {"number": 0x77, "counters_mask": 0},
}


@pytest.mark.parametrize(
    "event, reason",
    [
        ("OCR.DEMAND_DATA_RD", "needs a second register"),
        ("CPU_CLK_UNHALTED.THREAD_P_ANY", "needs the any-thread bit"),
        ("TOPDOWN.SLOTS", "does not run the fixed counter"),
        ("INST_RETIRED.ANY:u", "user and kernel mode together"),
        ("NOWHERE", "gives this event no counter"),
    ],
)
def test_a_plan_leaves_out_what_kpc_would_miscount(hwtally, event, reason):
    cpu = {
        "architecture": "x86_64",
        "marketing_name": "Later Intel",
        "fixed_counters": 0xF,
        "config_counters": 0xF0,
        "events": INTEL_EVENTS,
    }
    database = {"name": "later", "version": [1, 0], "system": {"cpu": cpu}}
    pathlib.Path("db").write_bytes(plistlib.dumps(database))
    arguments = ("--db", "db", "-e", f"{event},branches")
    (only,) = hwtally.json("plan", *arguments)["passes"]
    assert [planned["name"] for planned in only["events"]] == ["branches"]
    assert reason in squeezed(hwtally("plan", *arguments).stdout)


def test_a_conflict_between_more_events_than_a_message_holds(mac):
    events = ",".join(f"cpu/event={number:#x}/" for number in range(0x700, 0x728))
    message = mac("m4").refuses("stat", "-e", events, *work("touch=ran"))
    assert "too many events: cpu/event=0x700/, " in message and "... all need" in message
    assert not pathlib.Path("ran").exists()


@pytest.mark.parametrize("call", ["kqueue:EMFILE", "kevent:ENOMEM:1"])
def test_a_command_whose_forks_cannot_be_watched_for_is_not_run(mac, call):
    """Its count would pass for exact, whatever its children did."""
    message = mac(f"m1,user,fail={call}").refuses("stat", "-e", "cycles", *work("touch=ran"))
    assert "could not be read" in message and not pathlib.Path("ran").exists()


@pytest.mark.parametrize("error, words", [("EPERM", "another user"), ("EIO", "could not be read")])
def test_a_process_that_cannot_be_read_is_refused(mac, error, words):
    machine = mac("m1,user")
    with target(machine, "cycles=1", "") as pid:
        # The first call reads hwtally itself.
        machine.set(f"fail=proc_pid_rusage:{error}:2:1000")
        assert words in machine.refuses("stat", "-p", pid, "-e", "cycles", *DURING)
