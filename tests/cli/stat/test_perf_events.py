"""perf's ways of naming events: -d, name= and patterns of tracepoints."""

import os
import subprocess

import pytest

import host
import support
from host import near, value_of, workload
from perf_oracle import TOOLS, counts, needs_perf, rows

pytestmark = host.needs_perf_event


def with_mounts(script):
    """A prefix for a command, which then has those mounts and changes nobody else's."""
    prefix = ["unshare", "-m", "sh", "-c", f'{script} && exec "$@"', "sh"]
    if not host.IS_ROOT or subprocess.run([*prefix, "true"], capture_output=True).returncode:
        pytest.skip("needs root, tracefs and a mount namespace")
    return prefix


@pytest.fixture
def tracefs():
    return with_mounts("mount -t tracefs none /sys/kernel/tracing")


@needs_perf
@pytest.mark.parametrize("option", ["-d", "-dd", "-d -d -d", "-dddd"])
def test_detail_adds_the_events_that_perf_adds(option):
    theirs, ours = (
        [row[2].removesuffix(":u") for row in rows(tool, "-e", "faults", *option.split(), "true")]
        for tool in TOOLS
    )
    if any("/" in name for name in theirs):
        pytest.skip("perf names each kind of core here")
    assert ours == theirs and len(ours) > 4


def test_detail_adds_to_the_default_events_and_repeats_none(hwtally):
    plain, detailed = (list(hwtally.stat(*options, "true")["events"]) for options in ([], ["-d"]))
    assert detailed[: len(plain)] == plain and len(detailed) == len(plain) + 4
    assert len(hwtally.stat("-d", "-e", "faults,L1-dcache-loads", "true")["event_list"]) == 5


@needs_perf
@pytest.mark.parametrize("tool", TOOLS)
def test_name_terms(tool):
    events = "software/config=2,name=mine/,software/name='a.b=c,d',config=2/,page-faults/name=pf/"
    idle, busy = (counts(tool, "-e", events, *workload(f"touch={n}")) for n in (0, 3000))
    assert {name: busy[name] - idle[name] for name in busy} == dict.fromkeys(
        ["mine", "a.b=c,d", "pf"], near(3000)
    )


def test_a_groups_modifier_names_an_event_as_its_own_would(hwtally):
    events = "{faults/name=one/}:U,faults/name=two/U"
    assert list(hwtally.stat("-e", events, "true")["events"]) == ["one:u", "two:u"]


def test_a_name_keeps_its_modifier_and_serves_in_a_formula(hwtally):
    events = "{software/config=2,name=one/}:u,faults/name=two/u,faults/name=three/"
    m = hwtally.stat("-e", events, "-M", "twice=2*three", *workload("touch=100"))
    assert list(m["events"]) == ["one:u", "two:u", "three"]
    assert m["metrics"]["twice"]["value"] == 2 * value_of(m, "three") > 200


def test_regions_count_a_renamed_event(hwtally):
    command = [os.environ["MARKER"], "begin=work", "work=300", "end=work"]
    hwtally("stat", "--regions", "-e", "faults/name=pf/", "--json", "out.json", *command)
    event = support.load_results("out.json")["measurements"][1]["events"][0]
    assert (event["name"], event["value"]) == ("pf", near(300))


@pytest.mark.parametrize(
    "event, said",
    [
        ("software/config=2,name=/", "does not give one name"),
        ("software/config=2,name='open/", "does not give one name"),
        ("software/config=2,name=a b/", "does not give one name"),
        ("software/name=a,config=2,name=b/", "no other name"),
        ("/name=a/", "needs one event"),
        ("faults/name=a/,cs/name=A/", "different events with one name"),
        ("cs/name=faults/,page-faults", "different events with one name"),
        ("{faults/name=a/}:u,minor-faults/name=a/u", "different events with one name"),
        ("faults/period=1000/", "takes a period as -c"),
        ("cpu-clock/freq=99/", "takes a period as -c"),
        ("sched:", "* for all of a group's tracepoints"),
    ],
)
def test_terms_that_will_not_do(hwtally, event, said):
    assert said in hwtally.refuses("stat", "-e", event, "true")


@needs_perf
def test_a_pattern_counts_each_tracepoint_that_it_matches(tracefs):
    command = host.shell('"$0"; "$0"; "$0"; exit')
    theirs, ours = (
        counts(tool, "-e", "sched:sched_process_[ef]*,s?hed:*_wakeup_new", *command, prefix=tracefs)
        for tool in TOOLS
    )
    assert ours.keys() == theirs.keys()
    for name, known in [("process_exec", 4), ("process_fork", 3), ("wakeup_new", 3)]:
        assert ours[f"sched:sched_{name}"] == theirs[f"sched:sched_{name}"] == known


def test_a_pattern_is_refused_for_its_true_reason(tracefs):
    mounted = support.Command([*tracefs, support.HWTALLY])
    assert "no tracepoint matches 'shed:*'" in mounted.refuses("stat", "-e", "shed:*", "true")
    assert "where one event is needed" in mounted.refuses("stat", "-M", "x=[sched:*]", "true")
    assert "shows the tracepoints" in mounted.refuses("stat", "-e", "sched:nonesuch", "true")
    hidden = with_mounts("mount -t tmpfs none /sys/kernel")
    bare = support.Command([*hidden, support.HWTALLY])
    assert "tracefs, which is not mounted" in bare.refuses("stat", "-e", "sched:*", "true")
    assert "tracefs" not in bare("record", "-e", "cpu-clock:ppp", "true", status=None).stderr
