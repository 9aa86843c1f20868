"""The limits of docs/limits.md on what is asked for, each at its value and just past it."""

import json
import os
import pathlib
import plistlib
import struct

import pytest

import host
import support
from capped import MIB, Capped, endless
from controlling import WHEN_ENABLED, Controller

RUN = host.workload("create=ran")


@pytest.fixture
def hwtally():
    return Capped([support.HWTALLY])


def refused_before_running(hwtally, *arguments, **options):
    message = hwtally.refuses(*arguments, *RUN, **options)
    assert not os.path.exists("ran")
    return message


def listed(names):
    pathlib.Path("events").write_text("\n".join(names))
    return "@events"


def saved(hwtally, *arguments):
    """The schema is slow on large files, and is checked elsewhere."""
    return hwtally.json(*arguments)["measurements"]


def test_4096_events(hwtally):
    names = ["wall-time", "user-time"] * 2048
    events = saved(hwtally, "stat", "-e", listed(names), *host.workload())[0]["events"]
    assert [event["name"] for event in events] == names
    assert len({(event["name"], event["value"]) for event in events}) == 2
    for one_more in (("-e", "task-clock"), ("-M", "x=task-clock")):
        message = refused_before_running(hwtally, "stat", "-e", "@events", *one_more)
        assert "more than 4096 events" in message


def test_an_event_name_of_255_bytes(hwtally):
    pathlib.Path("db").write_bytes(plistlib.dumps(database(["x" * 255])))
    (only,) = hwtally.json("plan", "--db", "db", "-e", "x" * 255)["passes"]
    assert [event["name"] for event in only["events"]] == ["x" * 255]
    for option, name in (("-e", "x" * 256), ("-M", "m=" + "x" * 256)):
        assert "longer than 255 bytes" in refused_before_running(hwtally, "stat", option, name)


def test_an_event_file_of_4_mib(hwtally):
    lines = "\n" * (4 * MIB - len("wall-time"))
    pathlib.Path("events").write_text(lines + "wall-time")
    assert list(hwtally.stat("-e", "@events", *host.workload())["events"]) == ["wall-time"]
    pathlib.Path("events").write_text(lines + "wall-time\n")
    assert "larger than 4 MiB" in refused_before_running(hwtally, "stat", "-e", "@events")


@pytest.mark.parametrize("filler", ["a", "{a\n"])
def test_an_event_file_full_of_rubbish(hwtally, filler):
    pathlib.Path("events").write_text(filler * (4 * MIB // len(filler)))
    assert "events, line " in refused_before_running(hwtally, "stat", "-e", "@events")


@pytest.mark.parametrize(
    "before, at, after, limit",
    [(["stat", "-e"], "@", RUN, "4 MiB"), (["list", "--db"], "", [], "16 MiB")],
)
def test_endless_files(hwtally, before, at, after, limit):
    assert limit in hwtally.refuses(*before, at + "/dev/zero", *after)
    with endless("cycles") as pipe:
        assert limit in hwtally.refuses(*before, at + "/dev/stdin", *after, stdin=pipe)


def test_endless_input_for_the_commands_is_theirs_alone(hwtally):
    commands = [f"head -c {size}" for size in (1, 2)]
    run = hwtally(
        "compare", "-r", 2, "--warmup", 0, "--input", "/dev/zero", "--show-output", *commands
    )
    assert run.stdout.count("\0") == 2 * (1 + 2)


def chain(count):
    """Each doubles the one before, which would take 2^count steps if nothing were kept."""
    return ",".join(
        ["m0=wall-time / wall-time", *(f"m{i}=m{i - 1}+m{i - 1}" for i in range(1, count))]
    )


def test_256_metrics(hwtally):
    metrics = hwtally.stat("-M", chain(256), *host.workload())["metrics"]
    assert [metrics[f"m{i}"]["value"] for i in range(256)] == pytest.approx(
        [2.0**i for i in range(256)]
    )
    assert "more than 256 metrics" in refused_before_running(hwtally, "stat", "-M", chain(257))


ONE = "wall-time/wall-time"


@pytest.mark.parametrize(
    "make, limit, complaint",
    [
        (lambda n: f"{'m' * n}={ONE}", 64, "up to 64 letters"),
        (lambda n: f"m={ONE}*" + "1".rjust(n - len(ONE) - 1), 1024, "longer than 1024 bytes"),
        (lambda n: f"m={'(' * n}{ONE}{')' * n}", 32, "more than 32 deep"),
    ],
    ids=["name", "length", "depth"],
)
def test_a_formula(hwtally, make, limit, complaint):
    (metric,) = hwtally.stat("-M", make(limit), *host.workload())["metrics"].values()
    assert metric["value"] == 1
    assert complaint in refused_before_running(hwtally, "stat", "-M", make(limit + 1))


def numbered(count):
    return [f"E{i}" for i in range(count)]


def database(names=("E0",), **more):
    events = {name: {"number": 1 + i} for i, name in enumerate(names)}
    cpu = {
        "architecture": "arm64",
        "marketing_name": "Big",
        "fixed_counters": 3,
        "config_counters": 0x3FC,
        "events": events,
    }
    return {"name": "big", "version": [1, 0], "system": {"cpu": cpu}, **more}


def listing(hwtally, contents):
    pathlib.Path("db").write_bytes(contents)
    return {
        event["name"]: event["number"] for event in hwtally.json("list", "--db", "db")["events"]
    }


def refusal(hwtally, contents):
    pathlib.Path("db").write_bytes(contents)
    return hwtally.refuses("list", "--db", "db")


def test_a_database_of_16_mib(hwtally):
    text = plistlib.dumps(database())
    assert listing(hwtally, text.ljust(16 * MIB)) == {"E0": 1}
    assert "larger than 16 MiB" in refusal(hwtally, text.ljust(16 * MIB + 1))


@pytest.mark.parametrize("form", [plistlib.FMT_XML, plistlib.FMT_BINARY])
def test_a_database_of_32_levels(hwtally, form):
    def nested(levels):
        inner = json.loads("[" * (levels - 1) + "]" * (levels - 1))
        return plistlib.dumps(database(deep=inner), fmt=form)

    assert listing(hwtally, nested(32)) == {"E0": 1}
    assert "more than 32 levels" in refusal(hwtally, nested(33))


def test_a_database_of_a_million_values(hwtally):
    def with_flags(count):
        return plistlib.dumps(database(flags=[True])).replace(b"<true/>", b"<true/>" * count)

    assert listing(hwtally, with_flags(999_900)) == {"E0": 1}
    assert "more than 1000000 values" in refusal(hwtally, with_flags(1_000_000))


def test_a_small_database_that_unfolds_without_end(hwtally):
    """Each of 30 arrays holds the next one 14 times."""
    objects = b"".join(b"\xae" + bytes([i + 1]) * 14 for i in range(30)) + b"\x09"
    offsets = b"".join(struct.pack(">H", 8 + 15 * i) for i in range(31))
    trailer = struct.pack(">6xBBQQQ", 2, 1, 31, 0, 8 + len(objects))
    assert "values" in refusal(hwtally, b"bplist00" + objects + offsets + trailer)


def test_a_database_of_5000_events(hwtally):
    expected = {f"E{i}": 1 + i for i in range(5000)}
    assert listing(hwtally, plistlib.dumps(database(numbered(5000)))) == expected


@pytest.mark.parametrize("group_size, passes", [(1, 512), (4, 512), (5, 819)])
def test_4096_events_are_planned(hwtally, group_size, passes):
    """Eight counters hold two groups of four, but only one of five."""
    pathlib.Path("db").write_bytes(plistlib.dumps(database(numbered(4096))))
    groups = [range(i, i + group_size) for i in range(0, 4097 - group_size, group_size)]
    names = listed("{" + ",".join(f"E{i}" for i in group) + "}" for group in groups)
    plan = hwtally.json("plan", "--db", "db", "-e", names)["passes"]
    pass_of = {event["name"]: i for i, one in enumerate(plan) for event in one["events"]}
    assert len(plan) == passes
    assert all(len({pass_of[f"E{i}"] for i in group}) == 1 for group in groups)
    assert all(len({e["counter"] for e in one["events"]}) == len(one["events"]) for one in plan)


@pytest.mark.parametrize(
    "command, option, least, most",
    [
        ("stat", "--repeat", 1, 10**6),
        ("stat", "--warmup", 0, 10**6),
        ("stat", "--pid", 1, 2**31 - 1),
        ("compare", "--repeat", 1, 10**6),
        ("compare", "--warmup", 0, 10**6),
        ("compare", "--seed", 0, 2**32 - 1),
        ("compare", "--ok-status", 1, 255),
        ("record", "--freq", 1, 10**6),
        ("record", "--count", 1, 2**63 - 1),
        ("record", "--pid", 1, 2**31 - 1),
        ("report", "--top", 1, 2**32 - 1),
    ],
)
def test_numbers(hwtally, command, option, least, most):
    for number in (least, most):
        assert "Usage" in hwtally(command, f"{option}={number}", "--help").stdout
    for number in (least - 1, most + 1, 2**64 + least):
        assert f"from {least} to {most}" in hwtally.refuses(command, f"{option}={number}", "--help")


@pytest.mark.parametrize(
    "command, option",
    [
        ("stat", "--timeout"),
        ("stat", "--interval-print"),
        ("compare", "--budget"),
        ("compare", "--timeout"),
        ("record", "--timeout"),
    ],
)
def test_times(hwtally, command, option):
    for time in ("1ms", "1000h"):
        assert "Usage" in hwtally(command, option, time, "--help").stdout
    for time in ("0.999ms", "3600000001ms", "1e999"):
        assert "from 1ms to 1000h" in hwtally.refuses(command, option, time, "--help")


def test_the_longest_times_do_not_overflow_into_short_ones(hwtally):
    measurement = hwtally.stat("--timeout", "1000h", "-I", "1000h", *host.workload("sleeps=20"))
    assert not measurement.get("timed_out") and len(measurement["intervals"]) == 1


def test_1000_commands(hwtally):
    once = ("compare", "-r", 1, "--warmup", 0, "-e", "wall-time", "--ignore-failure")
    command = f"{support.WORKLOAD} exit={{n}}"
    measurements = saved(hwtally, *once, "--scan", "n=1..1000", command)
    assert [m["exit_codes"] for m in measurements] == [[n % 256] for n in range(1, 1001)]
    for arguments in (
        ["--scan", "n=0..1000", command],
        ["--scan", f"n=0..{2**64 - 1}", command],
        ["--scan", "n=1..501", command, command],
        [command] * 1001,
    ):
        assert "more than 1000 commands" in hwtally.refuses(*once, *arguments)


ONCE = ("compare", "-r", 1, "--warmup", 0)


def test_16_scans(hwtally):
    def scanning(count):
        scans = [f"--scan=v{i}={i}" for i in range(count - 1)]
        return [
            *ONCE,
            *scans,
            "--scan=last=a,b",
            "touch " + "".join(f"{{v{i}}}." for i in range(count - 1)) + "{last}",
        ]

    assert "more than 16" in hwtally.refuses(*scanning(17))
    hwtally(*scanning(16))
    prefix = "".join(f"{i}." for i in range(15))
    assert sorted(map(str, pathlib.Path().glob("0.*"))) == [prefix + "a", prefix + "b"]


@pytest.mark.parametrize("sizes", [[7, 11, 13], [16] * 16], ids=["1001", "2^64"])
def test_more_than_1000_combinations(hwtally, sizes):
    scans = [f"--scan=v{i}=1..{size}" for i, size in enumerate(sizes)]
    command = "true" + "".join(f" {{v{i}}}" for i in range(len(sizes)))
    assert "more than 1000 commands" in hwtally.refuses(*ONCE, *scans, command)


@host.needs_perf_event
def test_32_commands_in_lockstep(hwtally):
    lockstep = (*ONCE, "--lockstep", "--ignore-failure", f"{support.WORKLOAD} exit={{n}}")
    measurements = saved(hwtally, *lockstep, "--scan=n=1..32")
    assert [m["exit_codes"] for m in measurements] == [[n] for n in range(1, 33)]
    assert "at most 32 commands" in hwtally.refuses(*lockstep, "--scan=n=1..33")


@host.needs_perf_event
def test_16_sampled_events(hwtally):
    names = [f"page-faults/name=e{i}/" for i in range(17)]
    record = ("record", "-c", 100, "--unwind", "fp", "-e")
    profiles = saved(hwtally, *record, listed(names[:16]), *host.workload("touch=1000"))
    assert [m["events"][0]["name"] for m in profiles] == [f"e{i}" for i in range(16)]
    assert all(m["events"][0]["value"] >= 1000 - 200 for m in profiles)
    assert "and these are 17" in refused_before_running(hwtally, *record, listed(names))


def test_a_delay_of_64_ranges_and_1000_hours(hwtally):
    def ranges(count):
        return ",".join(
            ["0-1h", *(f"{2 * n}h-{2 * n + 1}h" for n in range(1, count - 1)), "999h-1000h"]
        )

    for delay, status in ((ranges(64), "exact"), ("1000h", "unavailable")):
        m = hwtally.stat("-e", "wall-time", "-D", delay, *host.workload())
        assert m["events"]["wall-time"]["status"] == status
    assert "at most 64 ranges" in refused_before_running(hwtally, "stat", "-D", ranges(65))
    for delay in ("0.999", "3600000001", "1-3600000001"):
        assert "from 1ms to 1000h" in refused_before_running(hwtally, "stat", "-D", delay)


@host.needs_perf_event
def test_32768_threads(hwtally):
    """No thread has an id above 2^22."""
    at, past = (f"{2**23 + 1}-{2**23 + count}" for count in (32768, 32769))
    assert "there is no thread" in refused_before_running(hwtally, "stat", "-t", at)
    assert "at most 32768" in refused_before_running(hwtally, "stat", "-t", past)


def test_a_path_of_more_than_4095_bytes(hwtally):
    for path in ("./" * 2046 + "name", "./" * 2044 + "%p" * 20):
        assert "long" in refused_before_running(hwtally, "stat", "--json", path)


def test_a_loop_of_links(hwtally):
    os.symlink("loop", "loop")
    assert "symbolic links" in refused_before_running(hwtally, "stat", "--json", "loop")


@host.needs_perf_event
@pytest.mark.parametrize("size, is_obeyed", [(63, False), (64, True), (6400, True)])
def test_a_control_command_of_63_bytes(hwtally, size, is_obeyed):
    """Blanks may follow a command, so this one is known only once its last byte is cut."""
    command = "enable".ljust(size - 1) + "x"
    script = f'echo "{command}" >ctl; read reply <ack; "$0" touch=1000'
    with Controller():
        m = hwtally.stat("-e", "page-faults", *WHEN_ENABLED, *host.shell(script))
    assert ((host.value_of(m) or 0) >= 1000) == is_obeyed
    assert any("enable  " in warning for warning in m.get("warnings", [])) != is_obeyed
