"""-x and -j, read by one parser that must also read the real perf's."""

import json
import os
import pathlib
import re
import shutil
import statistics
import subprocess

import pytest

import host
import support
from host import workload

NUMBER = r"\d+\.\d+"
VALUE = r"\d+(?:\.\d+)?|<not supported>|<not counted>"
EVENTS = ["-e", "page-faults,task-clock"]


def perf_works():
    command = ["perf", "stat", "-j", "-e", "page-faults", "true"]
    return shutil.which("perf") and subprocess.run(command, capture_output=True).returncode == 0


needs_perf = host.needs(perf_works(), "a perf that works and has -j")


@pytest.fixture(params=["hwtally", pytest.param("perf", marks=needs_perf)])
def tool(request):
    program = support.HWTALLY if request.param == "hwtally" else "perf"
    return support.Command([program], {"LC_ALL": "C"})


def parse_fields(line, separator, extra):
    """extra names the optional columns that the options call for."""
    columns = [
        ("interval", r" *\d+\.\d{9}"),
        ("cpu", r"CPU\d+"),
        ("thread", r".+-\d+"),
        ("counter-value", VALUE),
        ("unit", r"\w*"),
        ("event", r"[\w:-]+"),
        ("variance", NUMBER + "%"),
        ("event-runtime", r"\d+"),
        ("pcnt-running", NUMBER),
        ("metric-value", f"({NUMBER})?"),
        ("metric-unit", ".*"),
    ]
    absent = {"interval", "cpu", "thread", "variance"} - set(extra)
    columns = [column for column in columns if column[0] not in absent]
    fields = line.split(separator)
    assert len(fields) == len(columns), line
    for field, (name, form) in zip(fields, columns):
        assert re.fullmatch(form, field), (name, line)
    return {
        name: field.removeprefix("CPU").rstrip("%") for field, (name, _) in zip(fields, columns)
    }


def parse_object(line, extra):
    row = json.loads(line)
    always = {"counter-value", "unit", "event", "event-runtime", "pcnt-running"}
    assert set(row) - {"metric-value", "metric-unit"} == always | set(extra), line
    assert re.fullmatch(VALUE, row["counter-value"]), line
    assert isinstance(row["event-runtime"], int) and isinstance(row["pcnt-running"], float)
    return row


def parse(text, layout, *extra):
    lines = [line for line in text.splitlines() if line and not line.startswith("#")]
    separator = layout[2:].replace("\\t", "\t")
    rows = [
        parse_object(line, extra) if layout == "-j" else parse_fields(line, separator, extra)
        for line in lines
    ]
    for row in rows:
        row["event"] = row["event"].removesuffix(":u")
        row["count"] = None if "<" in row["counter-value"] else float(row["counter-value"])
    return rows


layouts = pytest.mark.parametrize("layout", ["-x,", "-j"])


@pytest.mark.parametrize("layout", ["-x,", "-x;", "-x\\t", "-j"])
def test_counts_and_milliseconds(tool, layout):
    run = tool("stat", layout, *EVENTS, *workload("touch=1000 burn=20"))
    faults, clock = parse(run.stderr, layout)
    assert (faults["event"], faults["unit"]) == ("page-faults", "")
    assert 1000 <= faults["count"] < 2000 and float(faults["pcnt-running"]) == 100
    assert clock["event"] == "task-clock" and run.stdout == ""
    nanoseconds = clock["count"] * {"msec": 1e6, "": 1}[clock["unit"]]
    assert 10e6 < nanoseconds == pytest.approx(int(clock["event-runtime"]), rel=0.05)


@layouts
@host.needs(host.HAS_PERF_EVENT and not host.HAS_PMU, "Linux with no PMU")
def test_an_event_that_cannot_be_counted(tool, layout):
    cycles, _ = parse(tool("stat", layout, "-e", "cycles,faults", "true").stderr, layout)
    assert (cycles["counter-value"], int(cycles["event-runtime"])) == ("<not supported>", 0)


@layouts
def test_repeats_add_the_standard_error(tool, layout):
    command = host.numbered_runs('exec "$0" touch=$((n == 1 ? 1000 : n == 2 ? 9000 : 5000))')
    (row,) = parse(
        tool("stat", layout, "-r", 3, "-e", "faults", *command).stderr, layout, "variance"
    )
    assert 5000 <= row["count"] < 7000
    assert float(row["variance"]) == pytest.approx(100 * 4000 / 3**0.5 / row["count"], abs=2)


@layouts
@host.needs_perf_event
def test_intervals_add_the_time(tool, layout):
    run = tool("stat", layout, "-I", 20, "-e", "faults", *workload("touch=1000 sleeps=50"))
    rows = parse(run.stderr, layout, "interval")
    times = [float(row["interval"]) for row in rows]
    assert times == sorted(times) and times[-1] >= 0.02
    assert 1000 <= sum(row["count"] or 0 for row in rows) < 2000


@layouts
@host.needs_whole_machine
def test_each_cpu_is_named(tool, layout):
    rows = parse(tool("stat", layout, "-a", "-A", "-e", "faults", "true").stderr, layout, "cpu")
    assert len({int(row["cpu"]) for row in rows}) == len(rows) == os.cpu_count()


@layouts
@host.needs_perf_event
def test_each_thread_is_named(tool, layout):
    with host.waiting_threads(2) as subject:
        run = tool("stat", layout, "-p", subject.pid, "--per-thread", "-e", "faults", "true")
        expected = {f"workload-{id}" for id in os.listdir(f"/proc/{subject.pid}/task")}
    assert {row["thread"] for row in parse(run.stderr, layout, "thread")} == expected


@layouts
def test_a_file_starts_with_a_comment(tool, layout):
    tool("stat", layout, "-o", "out", *EVENTS, *workload())
    text = pathlib.Path("out").read_text()
    assert re.match(r"# started on .*\d{4}\n\n", text) and len(parse(text, layout)) == 2


@host.needs_linux
def test_the_default_events_are_perfs(hwtally):
    rows = parse(hwtally("stat", "-x,", *workload()).stderr, "-x,")
    expected = """task-clock context-switches cpu-migrations page-faults cycles instructions
        branches branch-misses"""
    assert [row["event"] for row in rows] == expected.split()


@layouts
def test_repeats_give_the_true_mean(hwtally, layout):
    command = host.numbered_runs('exec "$0" touch=${n}000')
    measurement = hwtally.stat(layout, "-r", 3, "-e", "faults", *command)
    (row,) = parse(measurement["text"], layout, "variance")
    mean = statistics.mean(measurement["events"]["faults"]["runs"])
    assert row["count"] == pytest.approx(mean, abs=0.5)


@host.needs_linux
def test_a_partial_count_says_so(hwtally):
    arguments = ["-e", "faults", *host.shell('"$0" await=release >/dev/null 2>&1 &')]
    assert parse(hwtally("stat", "-x,", *arguments).stderr, "-x,")[0]["metric-unit"] == "partial"
    assert parse(hwtally("stat", "-j", *arguments).stderr, "-j", "status")[0]["status"] == "partial"


@needs_perf
@pytest.mark.parametrize("steps", ["touch=1000", "threads=1 touch=1000"])
def test_page_faults_agree_with_perf_within_5(steps):
    def typical(program):
        """Address randomisation moves a run by a few faults."""
        tool = support.Command([program], {"LC_ALL": "C"})
        runs = [tool("stat", "-x,", "-e", "page-faults", *workload(steps)) for _ in range(9)]
        return statistics.median(parse(run.stderr, "-x,")[0]["count"] for run in runs)

    assert typical(support.HWTALLY) == pytest.approx(typical("perf"), abs=5)


@pytest.fixture(scope="module")
def decimal_commas(tmp_path_factory):
    """An environment whose locale has them, compiled here if it is not installed."""
    environment = {"LC_ALL": "de_DE.ISO8859-1"}
    if host.IS_LINUX and shutil.which("localedef"):
        environment["LOCPATH"] = str(tmp_path_factory.mktemp("locales"))
        target = "{LOCPATH}/{LC_ALL}".format(**environment)
        subprocess.run(
            ["localedef", "-i", "de_DE", "-f", "ISO-8859-1", target], capture_output=True
        )
    asked = subprocess.run(
        "locale decimal_point", shell=True, env={**os.environ, **environment}, capture_output=True
    )
    if b"," not in asked.stdout:
        pytest.skip("needs a German locale")
    return environment


@layouts
def test_decimal_commas_reach_the_command_and_nothing_else(hwtally, decimal_commas, layout):
    arguments = [layout, "-r", 2, "--timeout", "1.5h", "--json", "saved.json", *EVENTS]
    run = hwtally("stat", *arguments, "locale", "decimal_point", env=decimal_commas)
    assert run.stdout.count(",") == 2
    assert len(parse(run.stderr, layout, "variance")) == 2
    assert support.load_results("saved.json")["measurements"][0]["exit_codes"] == [0, 0]
