"""compare on the real kernel: what it runs, in what order, and what it does when that fails."""

import os
import pathlib
import re
import signal

import pytest

import host
from comparing import compare, line
from support import WORKLOAD

FAULTS = ("-e", "page-faults")
ONCE = (*FAULTS, "-r", 1, "--warmup", 0)


def logging(word):
    return f"echo {word} >> log"


def log():
    path = pathlib.Path("log")
    words = path.read_text().split()
    path.unlink()
    return words


def touching(pages):
    return line(WORKLOAD, f"touch={pages}")


def at_run(number, action):
    """A script that takes the action in that run of it, from 1."""
    return f"echo >> runs; [ $(wc -l < runs) -ne {number} ] || {action}"


def rounds(hwtally, letters, *options):
    commands = [logging(letter) for letter in letters]
    found = compare(hwtally, *FAULTS, "--shell", "--warmup", 0, "-r", 20, *options, *commands)
    order = "".join(log())
    return found, re.findall("." * len(letters), order)


@pytest.fixture
def heed_interrupts():
    """A shell starts its background jobs, perhaps these tests, with SIGINT ignored."""
    old = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, old)


@pytest.mark.parametrize("letters", ["ab", "abc"])
def test_each_runs_before_each_other_as_often_as_after(hwtally, letters):
    _, order = rounds(hwtally, letters, "--seed", 1)
    assert ["".join(sorted(one)) for one in order] == [letters] * 20
    for first, second in zip(letters, letters[1:] + "a"):
        assert sum(one.index(first) < one.index(second) for one in order) == 10
    assert len(set(order[::2])) > 1


def test_the_recorded_seed_repeats_the_order(hwtally):
    found, order = rounds(hwtally, "abc")
    seed = found.results["seed"]
    assert f"seed {seed}" in found.text
    assert rounds(hwtally, "abc", "--seed", seed)[1] == order
    assert rounds(hwtally, "abc", "--seed", seed ^ 1)[1] != order


def test_page_faults_get_the_change_that_they_should(hwtally):
    found = compare(hwtally, *FAULTS, "-r", 6, touching(2000), touching(4000), touching(1000))
    worse, better = found.comparisons
    assert (worse["verdict"], better["verdict"], worse["pairs"]) == ("worse", "better", 6)
    assert worse["baseline"] == better["baseline"] == touching(2000)
    assert worse["change"] == pytest.approx(2000 / worse["baseline_value"], abs=0.02)
    assert better["change"] == pytest.approx(-1000 / better["baseline_value"], abs=0.02)
    assert worse["low"] <= worse["change"] <= worse["high"]
    assert re.search(r"B takes [\d.]+% more page-faults.* C takes [\d.]+% fewer page-f", found.text)


def test_the_default_events_are_those_of_stat(hwtally):
    events = compare(hwtally, "-r", 1, "true", "true").events
    assert list(events) == list(hwtally.stat("true")["events"])


def test_too_few_runs_give_no_interval_and_the_answer_says_so(hwtally):
    found = compare(hwtally, "-e", "wall-time,faults", "-r", 5, touching(1), touching(1000))
    faults = found.events["faults"]
    assert faults["change"] > 1 and (faults["low"], faults["verdict"]) == (None, "inconclusive")
    assert "takes 6 pairs" in found.text and "told apart" not in found.text
    assert "Answer: too few runs to judge B against A. Give -r 6 or more." in found.text


def test_the_budget_is_divided_by_the_time_of_a_round(hwtally):
    """A round takes 40 ms or more, however loaded the machine is."""
    found = compare(hwtally, *FAULTS, "--budget", 420, "sleep 0.02", "sleep 0.02")
    assert found.comparisons[0]["pairs"] in (1, 2, 4, 6, 8, 10)


def test_a_budget_too_small_for_a_round_still_gives_one(hwtally):
    found = compare(hwtally, *FAULTS, "--budget", 1, "sleep 0.01", "true")
    assert found.comparisons[0]["pairs"] == 1


def test_helpers_run_in_their_places_and_warm_ups_are_not_kept(hwtally):
    helpers = [w for h in ("setup", "prepare", "cleanup") for w in (f"--{h}", logging(h))]
    options = [*FAULTS, "--shell", "--warmup", 2, "-r", 1, *helpers]
    found = compare(hwtally, *options, logging("run"), logging("run"))
    assert log() == ["setup", *["prepare", "run"] * 6, "cleanup"]
    assert [len(m["events"][0]["runs"]) for m in found.measurements] == [1, 1]


def test_each_command_may_have_its_own_prepare(hwtally):
    helpers = ["--prepare", logging("A"), "--prepare", logging("B")]
    compare(hwtally, *FAULTS, "--shell", "-r", 2, *helpers, logging("a"), logging("b"))
    assert sorted(re.findall("..", "".join(log()))) == ["Aa"] * 3 + ["Bb"] * 3


def test_prepare_is_not_counted(hwtally):
    found = compare(hwtally, *FAULTS, "-r", 2, "--prepare", touching(5000), "true", "true")
    assert max(run for m in found.measurements for run in m["events"][0]["runs"]) < 2500


@pytest.mark.parametrize("helper", ["--setup", "--prepare"])
def test_a_server_that_a_helper_starts_is_not_counted(hwtally, helper):
    server = line(WORKLOAD, "await=go", "touch=5000", "create=done", "await=release")
    client = line(WORKLOAD, "create=go", "await=done")
    options = [*FAULTS, "-r", 1, helper, f"rm -f go done; {server} &"]
    for m in compare(hwtally, *options, client, client).measurements:
        assert m["events"][0]["status"] == "exact" and m["events"][0]["value"] < 2500


def test_the_set_up_may_make_the_program_and_its_input(hwtally):
    setup = line("cp", WORKLOAD, "made") + "; touch in"
    assert compare(hwtally, *ONCE, "--setup", setup, "--input", "in", "./made", "./made").events


@pytest.mark.parametrize("helper", ["--setup", "--prepare"])
def test_a_helper_that_fails_stops_everything_but_the_clean_up(hwtally, helper):
    options = [*ONCE, "--shell", helper, "exit 3", "--cleanup", logging("cleanup")]
    message = hwtally.refuses("compare", *options, logging("a"), logging("b"))
    assert f"the {helper} command 'exit 3' exited with status 3" in message
    assert log() == ["cleanup"]


def test_names_replace_commands_and_are_made_unique(hwtally):
    found = compare(hwtally, *ONCE, "-n", "x (2)", "-n", "x", "-n", "x", *["true"] * 4)
    assert [m["name"] for m in found.measurements] == ["x (2)", "x", "x (3)", "true"]


@pytest.mark.parametrize(
    "values, expected", [("1..3", "1 2 3"), ("0..11..5", "0 5 10"), ("a,../b", "a ../b")]
)
def test_a_scan_compares_each_value_with_the_first(hwtally, values, expected):
    found = compare(hwtally, *ONCE, "--scan", f"n={values}", "true {n}")
    assert [m["parameters"]["n"] for m in found.measurements] == expected.split()
    first, *rest = [f"true {value}" for value in expected.split()]
    assert [(c["baseline"], c["candidate"]) for c in found.comparisons] == [
        (first, r) for r in rest
    ]


def test_a_scan_of_two_commands_compares_them_at_each_value(hwtally):
    found = compare(hwtally, *ONCE, "--scan", "n=1,2", "-n", "a", "-n", "b{n}", "true {n}", "true")
    pairs = [(c["baseline"], c["candidate"]) for c in found.comparisons]
    assert pairs == [("a (n=1)", "b1"), ("a (n=2)", "b2")]


def test_several_scans_give_every_combination(hwtally):
    scans = ["--scan", "a=1,2", "--scan", "b=3..5", "--scan", "c=x"]
    found = compare(hwtally, *ONCE, *scans, "--shell", "-n", "{b}", logging("{a}{b}{c}"))
    expected = [(a, b) for a in "12" for b in "345"]
    assert sorted(log()) == [f"{a}{b}x" for a, b in expected]
    assert [(m["name"], m["parameters"]) for m in found.measurements] == [
        (f"{b} (a={a}, c=x)", {"a": a, "b": b, "c": "x"}) for a, b in expected
    ]
    assert [c["baseline"] for c in found.comparisons] == ["3 (a=1, c=x)"] * 5


def test_two_commands_are_compared_at_each_combination(hwtally):
    scans = ["--scan", "a=1,2", "--scan", "b=3,4", "-n", "old{a}{b}", "-n", "new{a}{b}"]
    found = compare(hwtally, *ONCE, *scans, "true {a}", "true {b}")
    assert [(c["baseline"], c["candidate"]) for c in found.comparisons] == [
        (f"old{at}", f"new{at}") for at in (13, 14, 23, 24)
    ]


@pytest.mark.parametrize("shell", [[], ["--shell"]])
def test_a_value_that_spells_another_scan_stays_text(hwtally, shell):
    scans = ["--scan", "a={b},it's", "--scan", "b={a}"]
    compare(hwtally, *ONCE, *shell, *scans, "touch made-{a}-{b}")
    assert os.path.exists("made-{b}-{a}") and os.path.exists("made-it's-{a}")


def test_a_scan_of_one_command_ends_with_its_ranking(hwtally):
    options = [*FAULTS, "-r", 6, "--scan", "n=1500,0,500", "-n", "n{n}"]
    text = compare(hwtally, *options, f"{line(WORKLOAD)} touch={{n}}").text
    assert re.findall(r"\d\. (\w): (\w+)", text) == [("B", "n0"), ("C", "n500"), ("A", "n1500")]


def test_a_scan_of_two_commands_ends_with_a_row_for_each_value(hwtally):
    options = [*FAULTS, "-r", 6, "--scan", "n=500,1000", "-n", "old", "-n", "n{n}"]
    screen = compare(hwtally, *options, touching(0), f"{line(WORKLOAD)} touch={{n}}").screen
    rows = [row.split() for row in screen.rpartition("page-faults ")[2].splitlines()[1:3]]
    assert [(row[0], row[-1]) for row in rows] == [("n500", "worse"), ("n1000", "worse")]


@pytest.mark.parametrize("shell", [[], ["--shell"]])
@pytest.mark.parametrize("place", ["<{n}>", '"<{n}>"', "'<{n}>'"])
def test_a_scanned_value_stays_one_piece_of_text(hwtally, shell, place):
    value = 'it\'s "$HOME" *; `x`'
    command = "printf %s\\\\n " + place.replace("<", "=").replace(">", "=")
    found = compare(hwtally, *ONCE, *shell, "--show-output", "--scan", f"n={value},", command)
    assert sorted(found.screen.splitlines()[:2]) == ["==", f"={value}="]


def test_every_run_gets_the_whole_input(hwtally):
    pathlib.Path("in").write_text("one two\n")
    compare(hwtally, *FAULTS, "-r", 2, "--input", "in", "tee -a log", "tee -a log")
    assert log() == ["one", "two"] * 6


def test_streams_are_cut_off_by_default(hwtally):
    pathlib.Path("in").write_text("input\n")
    noisy = "cat > log; echo NOI''SE; echo NOI''SE >&2"
    with open("in") as stream:
        found = compare(hwtally, *ONCE, "--shell", noisy, "true", stdin=stream)
    assert "NOISE" not in found.text and log() == []


def test_a_failure_ends_the_runs_and_is_saved(hwtally):
    options = [*FAULTS, "--shell", "--warmup", 0, "-r", 50]
    found = compare(hwtally, *options, "true", at_run(8, "exit 3"), status=125)
    assert found.measurements[1]["exit_codes"] == [0] * 7 + [3]
    assert found.comparisons[0]["change"] is None
    assert "exited with status 3" in found.text and "--ignore-failure" in found.text


def test_the_others_go_on_after_a_failure(hwtally):
    found = compare(hwtally, *FAULTS, "-r", 6, "true", "false", touching(1000), status=125)
    assert [(c["candidate"], c["verdict"]) for c in found.comparisons] == [
        (touching(1000), "worse")
    ]
    assert "'false' exited with status 1" in found.text


@pytest.mark.parametrize("order", [1, -1])
def test_a_tolerated_failure_gets_no_ratio(hwtally, order):
    commands = ["true", line(WORKLOAD, "signal=9")][::order]
    found = compare(hwtally, *FAULTS, "-r", 6, "-i", *commands)
    assert found.measurements[::order][1]["exit_codes"] == [137] * 6
    assert (found.comparisons[0]["change"], found.comparisons[0]["low"]) == (None, None)
    assert "no ratio" in found.text and "killed by SIGKILL" in found.text


def test_an_accepted_status_gets_a_ratio(hwtally):
    found = compare(hwtally, *ONCE, "--ok-status", 1, "true", "false")
    assert found.comparisons[0]["change"] is not None


def test_a_timeout_is_a_failure_even_if_the_command_then_exits_well(hwtally):
    stuck = "trap 'exit 0' TERM; sleep 60 & wait"
    found = compare(hwtally, *ONCE, "-i", "--shell", "--timeout", 300, "true", stuck)
    assert found.measurements[1]["timed_out"] and found.comparisons[0]["change"] is None
    assert "timed out after 300" in found.text


def test_ctrl_c_keeps_whole_rounds_and_cleans_up(hwtally, heed_interrupts):
    stuck = at_run(4, "exec " + line(WORKLOAD, "create=ready", "await=release"))
    options = [*FAULTS, "--shell", "--warmup", 0, "-r", 50, "--csv", "out.csv"]
    cleanup = "sleep 0.1; " + logging("cleanup")
    terminal = host.Terminal(hwtally, "compare", *options, "--cleanup", cleanup, "true", stuck)
    host.wait_until(lambda: os.path.exists("ready"))
    terminal.press_ctrl_c()
    assert "stopped by SIGINT after 3 of 50 rounds" in terminal.finish(130)
    rows = [row.split(",") for row in pathlib.Path("out.csv").read_text().splitlines()[1:]]
    assert [row[10] for row in rows] == ["3", "3", "3"]
    assert log() == ["cleanup"]


def test_a_terminal_gets_a_bar_with_the_time_left(hwtally):
    arguments = ["compare", *FAULTS, "--warmup", 0, "-r", 2, "sleep 0.11", "true"]
    shown = host.Terminal(hwtally, *arguments).finish()
    assert re.search(r"\[######\.{6}\] 1/2, \d+:\d\d left", shown)
    assert hwtally(*arguments).stderr == ""


def test_metrics_that_were_asked_for_are_shown(hwtally):
    options = [*ONCE, "-M", "seven=7*page-faults/page-faults", "--markdown", "out.md"]
    assert re.search(r"seven 7\.0+ 7\.0+ 0\.0%", compare(hwtally, *options, "true", "true").text)
    assert "| seven | 7.0" in pathlib.Path("out.md").read_text()


@pytest.mark.parametrize(
    "arguments, expected",
    [
        (["true"], "two or more commands"),
        (["true", " "], "a command is empty"),
        (["true", "no-such-program"], "not found"),
        (["-r", 2, "--budget", "1s", "true", "true"], "both set the number"),
        (["-n", "a", "-n", "b", "-n", "c", "true", "true"], "more names than commands"),
        (["--setup", "a", "--setup", "b", "true", "true", "true"], "2 times, for 3 commands"),
        (["--scan", "n=1,2", "true"], "no command has {n}"),
        (["--scan", "n=3..1", "true {n}"], "is empty"),
        (["--scan", "n=0.5..2", "true {n}", "true"], "not a range"),
        (["--scan", "n=1..5000", "true {n}"], "more than 1000"),
        (["--scan", "a=1..40", "--scan", "b=1..26", "true {a}{b}"], "more than 1000"),
        (["--scan", "a=1..40", "--scan", "b=1..25", "true {a}{b}", "true"], "more than 1000"),
        ([*[f"--scan={n}=1..512" for n in range(16)], "true"], "more than 1000"),
        ([*[f"--scan={n}=1" for n in range(17)], "true", "true"], "more than 16"),
        (["--scan", "a=1,2", "--scan", "a=3", "true {a}"], "two scans are named a"),
        (["--scan", "a=1,2", "--scan", "b=3", "true {b}"], "no command has {a}"),
        (["--input", "absent", "true", "true"], "cannot read absent"),
        (["--input", ".", "true", "true"], "cannot read ."),
        (["--input", "pipe", "true", "true"], "only the first run"),
        (["--csv", "absent/out.csv", "true", "true"], "absent/out.csv"),
        (["--simulate", "--hyperfine", "h", "true", "true"], "holds wall times"),
    ],
)
def test_bad_usage_is_refused_before_any_run(hwtally, arguments, expected):
    os.mkfifo("pipe")
    assert expected in hwtally.refuses("compare", "--prepare", "touch ran", *arguments)
    assert not os.path.exists("ran")


def test_sentences_fit_a_narrow_terminal(hwtally):
    options = ["--lockstep", "-r", 1, "-e", "task-clock", "sleep 0.02", "true"]
    screen = compare(hwtally, *options, env={"COLUMNS": "60"}).screen
    sentences = screen[screen.index("  Answer") :].splitlines()
    assert 50 < max(map(len, sentences)) <= 60
