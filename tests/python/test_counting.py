"""count and Counters on this kernel, and the catalogue."""

import gc
import os
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import hwtally
from programs import touch

# No back end has this on Linux.
MISSING = "energy"


def on_another_thread(function):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function).result()


def error_of(function):
    with pytest.raises(hwtally.Error) as raised:
        function()
    error = raised.value
    assert error.cause and error.remedy and str(error) == f"{error.cause}; {error.remedy}"
    assert "HWTALLY_" not in error.remedy and "hwtally_" not in error.remedy
    return error


def is_about(value, expected):
    """The interpreter may take a few faults of its own."""
    return expected <= value.count <= expected + 30


def test_an_unavailable_value_is_no_number():
    with hwtally.count(["Page-Faults", MISSING]) as counts:
        touch(100)
    assert list(counts) == [value.name for value in counts.values()] == ["Page-Faults", MISSING]
    assert is_about(counts["page-faults"], 100) and counts["page-faults"].reason is None
    value = counts[MISSING]
    assert (value.count, value.efficiency_count, value.status) == (None, None, "unavailable")
    assert value.reason and value.remedy and value.reason in str(counts)
    for convert in (int, float):
        pytest.raises(TypeError, convert, value)
    assert "cycles" not in counts and 3 not in counts
    assert pickle.loads(pickle.dumps(counts)) == counts


def test_a_missing_or_misspelt_event_can_be_an_error():
    strict = error_of(lambda: hwtally.Counters(f"page-faults,{MISSING}", allow_missing=False))
    assert strict.code == "unsupported"
    misspelt = error_of(lambda: hwtally.Counters("page-falts"))
    assert misspelt.code == "unknown-event" and "page-faults" in str(misspelt)
    assert vars(pickle.loads(pickle.dumps(misspelt))) == vars(misspelt)


def test_a_block_that_raises_is_counted():
    with pytest.raises(ZeroDivisionError), hwtally.count("page-faults") as counts:
        touch(200)
        1 / 0
    assert is_about(counts["page-faults"], 200)


def test_counters_are_reused_and_blocks_nest():
    with hwtally.Counters("page-faults") as counters:
        with counters.count() as outer:
            touch(100)
            with counters.count() as inner:
                touch(300)
        before = counters.read()
        touch(500)
        after = counters.read()
        assert is_about(inner["page-faults"], 300) and is_about(outer["page-faults"], 400)
        assert is_about(counters.delta(before, after)["page-faults"], 500)
        assert counters.totals()["page-faults"].count >= 900
        counters.stop()
        assert not counters.is_running and error_of(counters.read).code == "not-running"
        counters.start()
        assert counters.totals()["page-faults"].count < 100
        assert error_of(lambda: counters.delta(before, counters.read())).code == "wrong-snapshot"


def test_each_thread_counts_itself_and_a_process_counts_all():
    def work(pages):
        with hwtally.count("page-faults") as counts:
            barrier.wait()
            touch(pages)
        return counts["page-faults"]

    sizes, barrier = [500, 1000, 1500], threading.Barrier(3)
    with hwtally.count("page-faults", scope="process") as whole, ThreadPoolExecutor(3) as pool:
        assert all(map(is_about, pool.map(work, sizes), sizes))
    assert whole["page-faults"].count >= sum(sizes)


def test_another_thread_is_refused():
    counters = hwtally.Counters("page-faults")
    for use in (counters.read, counters.stop, counters.totals, counters.count().__enter__):
        error = error_of(lambda: on_another_thread(use))
        assert error.code == "wrong-thread" and 'scope="process"' in error.remedy
    block = counters.count()
    counts = block.__enter__()
    error_of(lambda: on_another_thread(lambda: block.__exit__(None, None, None)))
    assert error_of(lambda: counts["page-faults"]).code == "wrong-thread"
    on_another_thread(counters.close)


def test_closed_counters_are_refused():
    counters = hwtally.Counters("page-faults")
    snapshot = counters.read()

    def close_inside_a_block():
        with counters.count():
            counters.close()

    uses = [close_inside_a_block, counters.read, counters.start, counters.stop]
    uses += [lambda: counters.delta(snapshot, snapshot), lambda: counters.backend]
    uses += [counters.count().__enter__, hwtally.Counters.__new__(hwtally.Counters).read]
    assert all("closed" in error_of(use).cause for use in uses)
    counters.close()


def test_a_failure_to_count_does_not_hide_the_blocks_exception():
    counters = hwtally.Counters("page-faults")
    with pytest.raises(ZeroDivisionError), counters.count() as counts:
        counters.close()
        1 / 0
    assert "closed" in error_of(lambda: len(counts)).cause


def test_closing_from_a_finalizer_in_mid_call_is_safe():
    thresholds = gc.get_threshold()
    for delay in range(30):
        counters = hwtally.Counters(["page-faults", *[MISSING] * 63])
        snapshot, collections = counters.read(), iter(range(delay))
        gc.callbacks.append(lambda *_: next(collections, None) is None and counters.close())
        gc.set_threshold(1)
        try:
            assert counters.totals(snapshot)[MISSING].reason
        except hwtally.Error as error:
            assert "closed" in error.cause
        finally:
            gc.callbacks.pop()
            gc.set_threshold(*thresholds)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_child_is_refused_and_opens_its_own():
    with hwtally.Counters("page-faults") as counters:
        child = os.fork()
        if child == 0:
            try:
                assert error_of(counters.read).code == "forked"
                counters.close()
                with hwtally.count("page-faults") as counts:
                    touch(1000)
                assert counts["page-faults"].count >= 1000
                os._exit(0)
            finally:
                os._exit(1)
        assert os.waitpid(child, 0)[1] == 0
        assert counters.totals()["page-faults"].status == "exact"


def test_a_block_is_used_once_and_read_after_its_end():
    block = hwtally.count("page-faults")
    error_of(lambda: block.__exit__(None, None, None))
    with block as counts:
        assert "not ended" in error_of(lambda: counts["page-faults"]).cause
        assert "twice" in error_of(block.__enter__).cause
    assert "twice" in error_of(block.__enter__).cause
    counters = hwtally.Counters("page-faults")
    assert "already" in error_of(lambda: counters.__init__("task-clock")).cause


def test_dropped_counters_give_back_their_descriptors():
    before = len(os.listdir("/proc/self/fd"))
    for _ in range(50):
        hwtally.Counters("page-faults").read()
        hwtally.count("page-faults").__enter__()
    assert len(os.listdir("/proc/self/fd")) <= before


def test_no_reference_is_lost_or_kept():
    def use():
        with hwtally.region("name", items=1), counters.count():
            counters.totals(), counters.start(), error_of(lambda: hwtally.Counters("("))

    with hwtally.Counters(f"page-faults,{MISSING}") as counters:
        tallies = []
        for _ in range(2):
            [use() for _ in range(500)]
            gc.collect()
            tallies.append((sys.getrefcount(None), sys.getallocatedblocks()))
    assert tallies[1] == pytest.approx(tallies[0], abs=250)


def counters():
    return hwtally.Counters("page-faults")


@pytest.mark.parametrize(
    "kind, misuse",
    [
        (TypeError, lambda: hwtally.count(None)),
        (TypeError, lambda: hwtally.count(b"page-faults")),
        (TypeError, lambda: hwtally.count([3])),
        (TypeError, lambda: hwtally.Counters("page-faults", options={})),
        (TypeError, lambda: counters().delta(None, b"")),
        (TypeError, lambda: counters().totals(3)),
        (TypeError, lambda: pickle.dumps(counters())),
        (TypeError, lambda: hwtally.region(b"name")),
        (TypeError, lambda: hwtally.region(len)),
        (TypeError, lambda: hwtally.region("name", items=1.5)),
        (TypeError, lambda: hwtally.region("name")(3)),
        (TypeError, lambda: hwtally.region("name")(dict)),
        (TypeError, lambda: hwtally.Catalog().find(None)),
        (TypeError, lambda: hwtally.read_results(0)),
        (ValueError, lambda: hwtally.Counters("page-faults\0,cycles")),
        (ValueError, lambda: hwtally.Counters("page-faults", scope="machine")),
        (ValueError, lambda: hwtally.region("a\0b")),
        (ValueError, lambda: hwtally.region("\udc80")),
        (ValueError, lambda: hwtally.region("name", items=-1)),
        (ValueError, lambda: hwtally.region("name", items=2**64)),
        (ValueError, lambda: hwtally.regions.save("a\0b")),
        (ValueError, lambda: hwtally.regions.enable("a\0b")),
        (ValueError, lambda: hwtally.Catalog("a\0b")),
        (hwtally.Error, lambda: hwtally.Counters("")),
        (hwtally.Error, lambda: hwtally.Counters(["page-faults"] * 65)),
        (hwtally.Error, lambda: counters().totals(hwtally.Snapshot())),
        (hwtally.Error, lambda: counters().totals(counters().read())),
        (hwtally.Error, lambda: hwtally.Catalog("missing.plist")),
        (hwtally.Error, hwtally.regions.report),
    ],
)
def test_misuse_raises(kind, misuse):
    pytest.raises(kind, misuse)


def test_the_catalogue_has_the_kernels_events():
    catalog = hwtally.Catalog()
    faults = catalog.find("PAGE-FAULTS")
    assert (faults.origin, faults.number) == ("kernel", 2)  # PERF_COUNT_SW_PAGE_FAULTS
    assert isinstance(faults, hwtally.CatalogEvent)
    assert catalog.database.architecture == hwtally.cpu().architecture
    assert faults in list(catalog) and len(catalog) == len(list(catalog))
    assert "page-faults" in catalog and "page-falts" not in catalog
    assert "page-faults" in str(error_of(lambda: catalog.find("page-falts")))
    assert hwtally.cpu().cpu_count == os.cpu_count()
