"""Results files and XML databases read the same however they were saved, or the cause is named."""

import json
import pathlib
import plistlib
import re

import pytest

RUNS = [1000, 2000, 6000]
EVENT = {"name": "instructions", "status": "exact", "value": 3000, "runs": RUNS, "coverage": 1}
MEASUREMENT = {"name": "größe 🙂", "kind": "command", "exit_codes": [0, 0, 0], "events": [EVENT]}
RESULTS = {
    "format": "hwtally",
    "version": 1,
    "machine": {"cpu": "Apple M1", "os": "macOS", "cpu_count": 8},
    "measurements": [MEASUREMENT],
}
JSON = json.dumps(RESULTS, indent=2, ensure_ascii=False) + "\n"

CPU = {
    "architecture": "arm64",
    "marketing_name": "Zähler",
    "config_counters": 12,
    "events": {"INST_BRANCH": {"number": 141, "description": "Jumps &\ncalls"}},
}
XML = plistlib.dumps({"name": "tiny", "version": [1], "system": {"cpu": CPU}}).decode()


def as_any_editor_saves(text):
    windows = text.replace("\n", "\r\n")
    return {
        "byte-order mark": windows.encode("utf-8-sig"),
        "old mac": text.replace("\n", "\r").encode(),
        "no last newline": text.strip().encode(),
        "blank lines": f"\n{text}\n \t\n".encode(),
        "utf-16": windows.encode("utf-16"),
        "utf-16 big": ("\ufeff" + text).encode("utf-16-be"),
        "utf-16 unmarked": text.encode("utf-16-le"),
    }


def saved(content):
    pathlib.Path("saved").write_bytes(content if isinstance(content, bytes) else content.encode())
    return "saved"


def line_of(text, part):
    return text[: text.index(part)].count("\n") + 1


RESAVED_JSON = {
    **as_any_editor_saves(JSON),
    "sorted and escaped": json.dumps(RESULTS, sort_keys=True, separators=(",", ":")),
    "tabs": json.dumps(RESULTS, indent="\t"),
    "points": json.dumps(json.loads(JSON, parse_int=float)),
    "exponents": re.sub(r"(\d)000", r"\1E+3", JSON),
    "nulls for what is absent": JSON.replace('"kind"', '"calls": null, "threads": null, "kind"'),
}


@pytest.mark.parametrize("form", RESAVED_JSON)
def test_results_read_the_same(hwtally, form):
    pathlib.Path("plain").write_bytes(JSON.encode())
    diff = hwtally.json("diff", "plain", saved(RESAVED_JSON[form]), encoding="utf-8")
    old, new = diff["measurements"]
    assert (new["name"], new["events"][0]["runs"]) == ("größe 🙂", RUNS)
    assert old == {**new, "old": True}
    assert diff["comparisons"][0]["change"] == 0


@pytest.mark.parametrize(
    "old, new, cause",
    [
        ('"kind"', '\u00a0"kind"', "a no-break space"),
        ('"kind"', "\u201ckind\u201d", "a curly quote"),
        ('"kind"', "'kind'", "a single quote"),
        ('"kind"', '// mine\n"kind"', "a comment"),
        ("3000", "NaN", "NaN, where"),
        ("6000", "6000,]", "a comma after the last item"),
        ("{", "{\\rtf1 {", "rich text"),
    ],
)
def test_what_is_not_json_is_named_with_its_line(hwtally, old, new, cause):
    message = hwtally.refuses("report", saved(JSON.replace(old, new, 1)))
    assert f"line {line_of(JSON, old)}, column" in message and cause in message


@pytest.mark.parametrize(
    "content, cause",
    [
        (JSON + JSON, "a second document starts"),
        (JSON.encode("cp1252", "replace"), "save it as UTF-8"),
        (JSON.replace("3000", '"3,000"'), 'for instructions, "value" is not a number: "3,000"'),
        (JSON.replace("exact", "Exact"), 'hwtally does not know: "Exact"'),
        (JSON.replace('"coverage": 1', '"coverage": 50'), '"coverage" is not between 0 and 1'),
        (JSON.replace(": 8", f": {2**32 + 8}"), '"cpu_count" is too large'),
        (JSON.replace(" 0,", " 65536,", 1), '"exit_codes" has one that is too large'),
        (JSON.replace('"kind"', '"ok_status": 256, "kind"'), '"ok_status" is too large'),
        (JSON.replace('"kind"', '"parameters": "n=1", "kind"'), '"parameters" is not an object'),
    ],
    ids=lambda value: value if len(value) < 60 else "",
)
def test_a_changed_value_is_never_guessed_at(hwtally, content, cause):
    assert cause in hwtally.refuses("report", saved(content))


RESAVED_XML = {
    **as_any_editor_saves(XML),
    "one line": re.sub(r">\s+<", "><", XML),
    "character references": XML.encode("ascii", "xmlcharrefreplace"),
    "padded hexadecimal": XML.replace(">141<", ">\r\n 0x8D <"),
}


@pytest.mark.parametrize("form", RESAVED_XML)
def test_a_database_reads_the_same(hwtally, form):
    listed = hwtally.json("list", "--db", saved(RESAVED_XML[form]), encoding="utf-8")
    (event,) = listed["events"]
    assert listed["database"]["marketing_name"] == "Zähler"
    assert (event["number"], event["description"]) == (141, "Jumps &\ncalls")


@pytest.mark.parametrize("form", ["byte-order mark", "old mac", "utf-16"])
def test_a_fault_in_a_database_is_placed_by_its_line(hwtally, form):
    text = XML.replace("Jumps", "&#10;<!--\n\n-->\nJumps").replace(">141<", ">141.0<")
    message = hwtally.refuses("list", "--db", saved(as_any_editor_saves(text)[form]))
    assert f"an integer is malformed at line {line_of(text, '141.0')} " in message


@pytest.mark.parametrize(
    "content, cause",
    [
        (XML.encode("latin-1"), f"neither UTF-8 nor UTF-16 at line {line_of(XML, 'ä')} "),
        (XML.replace("ä", "&#xd83d;"), "unknown entity"),
        (XML.replace("<key>number", "<key>number</key><integer>2</integer><key>number"), "twice"),
    ],
    ids=["latin-1", "half a character", "a repeated key"],
)
def test_a_database_that_could_be_misread_is_refused(hwtally, content, cause):
    assert cause in hwtally.refuses("list", "--db", saved(content))
