"""The top-down breakdown on each x86 machine. Every script spends its slots alike."""

import pytest

from x86 import E_CPU, Machine, by_name, outcome

SHARES = {"useful": 0.4, "delivery": 0.2, "processing": 0.3, "discarded": 0.1}
SIBLING_CPU = 4


def skylake_work(cycles, slots):
    """A thread that has this many of its core's 4 slots a cycle."""
    return {
        "cycles": cycles,
        "topdown-slots-retired": slots * 40 // 100,
        "topdown-slots-issued": slots * 46 // 100,
        "topdown-fetch-bubbles": slots * 20 // 100,
        "recovery-cycles": slots // 100,
    }


ALONE = skylake_work(1_000_000, 4_000_000)
SHARING = skylake_work(1_000_000, 2_000_000)
FROM_SLOTS = {
    "slots": 5_000_000,
    "topdown-retiring": 2_000_000,
    "topdown-fe-bound": 1_000_000,
    "topdown-be-bound": 1_500_000,
    "topdown-bad-spec": 500_000,
}
ZEN = {
    "retired-ops": 2_400_000,
    "dispatched-ops": 3_000_000,
    "frontend-slots": 1_200_000,
    "backend-slots": 1_800_000,
}
WORK = {
    "skylake": ALONE,
    "skylake-no-smt": ALONE,
    "icelake": FROM_SLOTS,
    "sapphire-rapids": FROM_SLOTS,
    "alder-lake": FROM_SLOTS,
    "zen4": ZEN,
}


def assert_shares(measurement, status="exact", shares=SHARES):
    metrics = by_name(measurement["metrics"])
    for name, share in shares.items():
        assert outcome(metrics[name]) == (status, pytest.approx(share, abs=1e-4)), name


@pytest.mark.parametrize("settings", ["", "user", "libpfm", "watchdog"])
@pytest.mark.parametrize("name", WORK)
def test_one_thread(name, settings):
    measurement = Machine(name, settings).does(WORK[name]).stat("-M", "topdown")
    # With the watchdog on, Skylake's five events have four counters.
    takes_turns = (name, settings) == ("skylake", "watchdog")
    assert_shares(measurement, "estimated" if takes_turns else "exact")
    caveat = by_name(measurement["metrics"])["useful"].get("caveat", "")
    assert ("other hyper-thread" in caveat) == (name == "skylake")


@pytest.mark.parametrize("name", [name for name in WORK if name != "skylake"])
def test_the_whole_machine(name):
    machine = Machine(name, "watchdog").does(WORK[name]).does(WORK[name], cpu=1)
    assert_shares(machine.stat("-a", "-M", "topdown"))


def test_the_whole_machine_with_an_idle_sibling():
    # The idle thread's any=1 counters see the busy one's cycles.
    seen = {"topdown-total-slots": 1_000_000, "topdown-recovery-bubbles": 40_000}
    machine = Machine("skylake").does(ALONE).does(seen, SIBLING_CPU)
    assert_shares(machine.stat("-a", "-M", "topdown"))
    assert_shares(machine.stat("-A", "-M", "topdown")["cpus"][0])


def test_the_whole_machine_with_both_threads_busy():
    others_recovery = {"topdown-recovery-bubbles": SHARING["recovery-cycles"]}
    both = {**SHARING, **others_recovery}
    measurement = Machine("skylake").does(both).does(both, SIBLING_CPU).stat("-a", "-M", "topdown")
    assert_shares(measurement)
    assert "caveat" not in by_name(measurement["metrics"])["useful"]


def test_a_busy_sibling_shows_as_processing_and_the_output_says_so():
    machine = Machine("skylake").does(SHARING)
    shares = {"useful": 0.2, "delivery": 0.1, "processing": 0.65, "discarded": 0.05}
    assert_shares(machine.stat("-M", "topdown"), shares=shares)
    text = " ".join(machine.run("stat", "-M", "topdown", "true").stderr.split())
    assert "other hyper-thread used count as processing" in text


def test_shares_that_the_watchdog_splits_over_passes_have_that_remedy():
    measurement = Machine("skylake", "watchdog").does(ALONE).stat("--passes", "-M", "topdown")
    processing = by_name(measurement["metrics"])["processing"]
    assert outcome(processing) == ("estimated", pytest.approx(0.3))
    assert "kernel.nmi_watchdog=0" in processing["remedy"]


def test_an_event_of_both_threads_names_the_setting_that_allows_it():
    event = Machine("skylake", "user").stat("-e", "cycles,topdown-total-slots")["events"][1]
    assert "other hyper-thread" in event["reason"]
    assert "perf_event_paranoid=0" in event["remedy"]


@pytest.mark.parametrize("events", ["slots", "topdown-retiring", "r400", "cpu/topdown-retiring/"])
def test_naming_one_of_its_events_does_not_cost_the_breakdown(events):
    measurement = Machine("icelake").does(FROM_SLOTS).stat("-e", events, "-M", "topdown")
    assert_shares(measurement, "estimated" if events == "r400" else "exact")


def test_a_share_with_a_filter_is_refused_alone():
    events = "slots,topdown-retiring,cpu/topdown-fe-bound,cmask=1/"
    counted = Machine("icelake").does(FROM_SLOTS).stat("-e", events)["events"]
    assert [event["status"] for event in counted] == ["exact", "exact", "unavailable"]
    assert "refuses" in counted[2]["reason"]


def test_time_on_efficiency_cores_is_left_out_and_can_be_counted_by_name():
    machine = Machine("alder-lake").does(FROM_SLOTS).does({"topdown-retiring": 77}, E_CPU)
    measurement = machine.stat("-e", "cpu_atom/topdown-retiring/", "-M", "topdown")
    assert_shares(measurement, "partial")
    assert outcome(measurement["events"][0]) == ("partial", 77)
