"""-e, and -e @FILE however it was saved."""

import os
import pathlib
import resource

import pytest

import host
import support
from host import workload

NAMES = ["page-faults", "task-clock", "wall-time"]
LINES = "\n".join(NAMES) + "\n"


def names(hwtally, *arguments, **options):
    measurement = hwtally.stat(*arguments, *workload(), **options)
    return [event["name"] for event in measurement["event_list"]]


SAVED = {
    "plain": LINES.encode(),
    "no last newline": LINES.strip().encode(),
    "windows": LINES.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": LINES.replace("\n", "\r").encode(),
    "utf-16 little": ("\ufeff" + LINES.replace("\n", "\r\n")).encode("utf-16-le"),
    "utf-16 big": ("\ufeff" + LINES).encode("utf-16-be"),
    "commas": b"page-faults, task-clock,\nwall-time,\n",
    "semicolons": b"page-faults;task-clock;;\n;;\nwall-time",
    "tabs": b"\tpage-faults\ttask-clock\t\nwall-time",
    "comments": b"# all, of them\n\n  page-faults  # first\n#cycles\ntask-clock\nwall-time#last",
    "latin-1 comment": b"# z\xe4hlen\n" + LINES.encode(),
    "quoted": '"page-faults","task-clock"\n\u201cwall-time\u201d\u00a0\n'.encode(),
    "curly and low quotes": "\u2018page-faults\u2019,\u201etask-clock\u201c,«wall-time»".encode(),
    "typeset hyphens": "page\u2011faults\ntask\u2013clock\nwall-\u00adtime".encode(),
    "typeset spaces": "\u2003page-faults\u202f\u2028task-clock\vwall-time\u200e".encode(),
    "excel's hint": b"sep=;\r\npage-faults;task-clock\r\nwall-time;\r\n",
    "group over lines": b"{\n  page-faults\n  task-clock,\n}\nwall-time\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_is_read_however_it_was_saved(hwtally, form):
    pathlib.Path("events").write_bytes(SAVED[form])
    assert names(hwtally, "-e", "@events") == NAMES


def test_lists_and_files_join_in_the_order_given(hwtally):
    pathlib.Path("a, b").write_text(LINES)
    listed = names(hwtally, "-e", "peak-rss,@a, b", "-e", "FAULTS")
    assert listed == ["peak-rss", *NAMES, "FAULTS"]


def test_the_file_may_be_a_pipe(hwtally):
    reader, writer = os.pipe()
    os.write(writer, LINES.encode())
    os.close(writer)
    assert names(hwtally, "-e", f"@/dev/fd/{reader}", pass_fds=[reader]) == NAMES
    os.close(reader)


@pytest.mark.parametrize(
    "content, words",
    [
        (b"", "names no event"),
        (b"# only this\n", "names no event"),
        (b"page-faults\r\n\r\ntask-clock:z\r\n", "events, line 3"),
        (b"page-faults task-clock\n", "line 1"),
        ("page-faults\u00a0task-clock".encode(), "'page-faults task-clock' is not one event"),
        (b"wall-time\n\x93page-faults\x94", "line 2: the byte 0x93 is not UTF-8"),
        (b"sep=;page-faults\ntask-clock", "unknown event 'sep='"),
        (b"{" + b"x" * 254 + b"}:u", "255"),
        (b"{page-faults\ntask-clock\n", "line 2"),
        (b"{\\rtf1 page-faults}", "plain text"),
        (b"PK\x03\x04\x00\x00\x01\x00\x00\x00\x00", "plain text"),
        (b"#" * ((4 << 20) + 1), "4 MiB"),
        (b"x" * 256, "255"),
    ],
    ids=lambda text: str(text[:16]),
)
def test_a_bad_file_is_refused_with_the_place_and_the_cause(hwtally, content, words):
    pathlib.Path("events").write_bytes(content)
    assert words in hwtally.refuses("stat", "-e", "@events", *workload())


@pytest.mark.parametrize("path", ["absent", ".", ""])
def test_a_file_that_cannot_be_read_is_named(hwtally, path):
    assert f"event list '{path}'" in hwtally.refuses("stat", "-e", f"@{path}", *workload())


@pytest.mark.parametrize("terms", ["=?", "x" * 40 + "=?", ",".join(f"t{n}=?" for n in range(9))])
def test_no_term_that_lacks_its_value_is_dropped(hwtally, terms):
    database = support.PROJECT / "tests/fuzz/seeds/plist/arm.xml"
    message = hwtally.refuses("plan", "--db", database, "-e", f"cpu/event=2,{terms}/")
    assert "'?' is not a value" in message


def test_a_misspelt_name_gets_a_suggestion(hwtally):
    message = hwtally.refuses("stat", "-e", "wall-time,page-falts", *workload("create=ran"))
    assert "did you mean page-faults" in message
    assert not os.path.exists("ran")


@host.needs(resource.getrlimit(resource.RLIMIT_NOFILE)[1] > 4200, "a descriptor for each event")
def test_4096_events_are_all_counted(hwtally):
    pathlib.Path("events").write_text("page-faults\n" * 4096)
    events = hwtally.stat("--strict", "-e", "@events", *workload("touch=100"))["event_list"]
    assert len(events) == 4096
    assert len({event["value"] for event in events}) == 1 and events[0]["value"] >= 100


@pytest.mark.parametrize("more", [["-e", "wall-time"], ["-M", "a=wall-time"]])
def test_4097_are_refused(hwtally, more):
    pathlib.Path("events").write_text("page-faults\n" * 4096)
    assert "4096" in hwtally.refuses("stat", "-e", "@events", *more, *workload()).replace(",", "")
