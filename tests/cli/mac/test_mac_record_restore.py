"""A Mac is left as it was found, whatever happens to record."""

import os

import pytest

from support import work
from test_mac_record import BY_BRANCHES, MS
from test_mac_restore import with_default_signals


@pytest.mark.parametrize(
    "spec, options, fault, statuses",
    [
        ("m1", ("-e", "wall-time"), "fail=*:ENOMEM:{}", {125}),
        ("m1", ("-e", "wall-time"), "at=*:{}:signal=11", {-11}),
        ("m1", ("-e", "wall-time,branches,l1d-misses"), "at=*:{}:signal=2", {130}),
        ("m4,gen=B", BY_BRANCHES, "fail=*:ENOMEM:{}", {125}),
        ("intel", BY_BRANCHES, "at=*:{}:signal=11", {-11}),
    ],
)
def test_the_machine_is_restored_after_trouble_at_each_call(mac, spec, options, fault, statuses):
    machine = mac(spec)
    before = machine.state()
    for variable in ("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"):
        machine.environment[variable] = os.environ.get(variable, "") + ":handle_segv=0"
    command = work(f"stack=0x1010 time={2 * MS} INST_BRANCH={2 * MS}")
    seen = set()
    for nth in range(1, 1000):
        machine.set("clear", fault.format(nth))
        run = machine("record", *options, *command, status=None, preexec_fn=with_default_signals)
        assert machine.state() == before, (nth, run.stderr)
        if machine.log()["faults_fired"] < nth:
            break
        seen.add(run.returncode)
    assert 20 < nth < 999 and seen - {0} == statuses
