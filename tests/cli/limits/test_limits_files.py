"""The limits of docs/limits.md on saved results, and results of many times the usual size."""

import json
import os
import pathlib
import re

import pytest

import host
import support
from capped import MIB, Capped, endless
from comparing import event, measurement, region, save, squeezed, steady


@pytest.fixture
def hwtally():
    return Capped([support.HWTALLY], memory=512 * MIB)


def reread(hwtally, *files):
    return hwtally.json("report", *files)["measurements"]


def profile(stacks, **frame):
    """Each stack lists its frames, the innermost first, and has one sample."""
    count = 1 + max(map(max, stacks))
    body = {
        "period": 1,
        "frames": [{"function": f"f{i}", "module": "prog", **frame} for i in range(count)],
        "threads": [{"pid": 1, "id": 1, "name": "main"}],
        "stacks": [{"thread": 0, "samples": 1, "value": 1, "frames": s} for s in stacks],
    }
    return measurement(event([len(stacks)]), kind="profile", profile=body)


def test_a_file_past_512_mib_is_not_even_read():
    pathlib.Path("large").touch()
    os.truncate("large", 512 * MIB + 1)
    small, sound = Capped([support.HWTALLY], memory=64 * MIB), save("sound", measurement(steady(1)))
    for arguments in (["report"], ["report", sound], ["diff", sound]):
        assert "larger than 512 MiB" in small.refuses(*arguments, "large")
    os.remove("large")


def test_endless_results():
    roomy = Capped([support.HWTALLY], memory=1536 * MIB)
    with endless("[" * 1000) as pipe:
        assert "larger than 512 MiB" in roomy.refuses("report", "-", stdin=pipe)


def test_endless_results_with_little_memory():
    small = Capped([support.HWTALLY], memory=64 * MIB)
    message = small.refuses("report", "/dev/zero")
    assert "memory" in message or "512 MiB" in message


def test_brackets_nested_a_million_deep(hwtally):
    pathlib.Path("deep").write_text("[" * 10**6 + "]" * 10**6)
    assert "depth" in hwtally.refuses("report", "deep")


def test_a_count_of_63_bits(hwtally):
    def counting(value):
        return save("file", measurement({**steady(1), "value": value, "runs": [value]}))

    assert reread(hwtally, counting(2**63 - 1))[0]["events"][0]["value"] == 2**63 - 1
    assert "2^63 or more" in hwtally.refuses("report", counting(2**63))


def test_a_path_of_256_regions(hwtally):
    def nested(depth):
        return save("file", [region("/".join("r" * (i + 1)), steady(7)) for i in range(depth)])

    deepest = reread(hwtally, nested(256), "file")[-1]
    assert (len(deepest["path"]), deepest["events"][0]["value"]) == (256, 14)
    assert "more than 256 deep" in hwtally.refuses("report", nested(257))


def test_a_stack_of_1024_frames(hwtally):
    folded = hwtally("report", "--folded", "-", save("file", profile([list(range(1024))]))).stdout
    assert folded.endswith(";".join(f"f{i}" for i in reversed(range(1024))) + " 1\n")
    assert "1,024 deep" in hwtally.refuses("report", save("file", profile([list(range(1025))])))


def test_source_is_shown_from_plain_files_of_up_to_16_mib(hwtally):
    def lines_from(path):
        return hwtally("report", "--lines", save("file", profile([[0]], file=path, line=1))).stdout

    pathlib.Path("a.c").write_text("hot();".ljust(16 * MIB, "\n"))
    assert "hot();" in lines_from("a.c")
    pathlib.Path("a.c").write_text("hot();".ljust(16 * MIB + 1, "\n"))
    os.mkfifo("pipe")
    for path in ("a.c", "/dev/zero", "pipe"):
        text = lines_from(path)
        assert f"{os.path.basename(path)}:1" in text and "hot();" not in text


def test_profiles_of_10000_functions_are_merged(hwtally):
    save("file", profile([[i, i // 2, 0] for i in range(10000)]))
    folded = hwtally("report", "--folded", "-", "file", "file").stdout.splitlines()
    expected = [f"f0;f{i // 2};f{i} 2" for i in range(10000)]
    assert sorted(line[line.index("f0;") :] for line in folded) == sorted(expected)


def test_a_tree_of_10000_rows(hwtally):
    def tree(rows):
        save("file", profile([[i, 0] for i in range(1, rows)]))
        return hwtally("report", "--tree", "--top", 10**6, "file").stdout

    whole, cut = tree(10000), tree(10001)
    assert [len(re.findall(r" f\d+$", text, re.M)) for text in (whole, cut)] == [10000] * 2
    assert "--folded" not in whole and "1 more; --folded FILE has every stack" in cut


def test_20000_stacks_are_exported_for_firefox(hwtally):
    save("file", profile([[i, i // 7, i // 49, 0] for i in range(20000)]))
    hwtally("report", "--firefox", "out", "file")
    (thread,) = json.loads(pathlib.Path("out").read_text())["threads"]
    assert len(set(thread["samples"]["stack"])) == 20000


def test_a_table_of_64_metrics_of_regions(hwtally):
    def table(count):
        metrics = [{"name": f"m{i}", "value": i, "requested": True} for i in range(count)]
        save("file", [{**region("r", steady(1)), "metrics": metrics}])
        return hwtally("report", "file").stdout

    whole, cut = table(64), table(65)
    assert "m63" in whole and "more metrics" not in whole
    assert "m64" not in cut and "more metrics than the 64 shown" in cut


def test_50000_runs_are_compared(hwtally):
    runs = [1000000 + i * 7919 % 1000 * 10 for i in range(50000)]
    save("old", measurement(event(runs)))
    save("new", measurement(event([run * 11 // 10 for run in runs])))
    (comparison,) = hwtally.json("diff", "old", "new")["comparisons"]
    assert comparison["verdict"] == "worse"
    assert comparison["low"] < 0.1 < comparison["high"] < comparison["low"] + 0.001


def test_256_formulas_are_worked_out_again(hwtally):
    inputs = [[f"e{2 * m + i}" for i in range(2)] for m in range(256)]
    events = [event([int(name[1:])], name) for names in inputs for name in names]
    metrics = [
        {"name": f"m{m}", "formula": "+".join(names), "value": 1, "requested": True}
        for m, names in enumerate(inputs)
    ]
    save("file", measurement(*events, metrics=metrics))
    merged = support.by_name(reread(hwtally, "file", "file")[0]["metrics"])
    assert [merged[f"m{m}"]["value"] for m in range(256)] == [8 * m + 2 for m in range(256)]


def test_warnings_past_48_are_not_listed(hwtally):
    results = json.loads(pathlib.Path(save("a", measurement(steady(1)))).read_text())
    for name in "ab":
        results["warnings"] = [f"w{i}" for i in range(10000)]
        pathlib.Path(name).write_text(json.dumps(results))
    warnings = hwtally.json("report", "a", "b")["warnings"]
    assert warnings[:48] == [f"a: w{i}" for i in range(48)]
    assert warnings[48:] == ["there were more warnings, which are not listed"]


def test_4096_events_and_512_metrics_in_a_measurement(hwtally):
    def holding(events, metrics):
        tallies = [event([i], f"e{i}") for i in range(events)]
        ratios = [{"name": f"m{i}", "value": i} for i in range(metrics)]
        return save("file", measurement(*tallies, metrics=ratios))

    (found,) = reread(hwtally, holding(4096, 512))
    assert [tally["value"] for tally in found["events"]] == list(range(4096))
    assert [metric["value"] for metric in found["metrics"]] == list(range(512))
    assert "more than 4,096" in hwtally.refuses("report", holding(4097, 0))
    assert "more than 512" in hwtally.refuses("report", holding(1, 513))


@host.needs_no_sanitizer
def test_65536_regions_are_exported_and_compared(hwtally):
    def regions(name, last):
        values = [100] * 65535 + [last]
        counted = [{"name": "instructions", "status": "exact", "value": n} for n in values]
        return save(name, [region(f"r{i}", tally) for i, tally in enumerate(counted)])

    hwtally("report", "--bencher", "tracked", regions("old", 100))
    assert len(json.loads(pathlib.Path("tracked").read_text())) == 65536
    assert "r65535 100 150 +50.0%" in squeezed(hwtally("diff", "old", regions("new", 150)).stdout)


def large_text(indent):
    """Results of over 1 MiB, with names that look like the JSON around them."""
    names = [f'{i} é "measurements": [{{ \\' + "}]" * 200 for i in range(3000)]
    save("large", [measurement(steady(i), name=name) for i, name in enumerate(names)])
    results = json.loads(pathlib.Path("large").read_text())
    return names, json.dumps(results, indent=indent, ensure_ascii=False)


@pytest.mark.parametrize("key", ['"measurements"', '"m\\u0065asurements"'])
def test_a_large_file_is_read_whole(hwtally, key):
    names, text = large_text(None)
    pathlib.Path("large").write_text(text.replace('"measurements"', key), encoding="utf-8")
    assert [found["name"] for found in reread(hwtally, "large")] == names


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("before", ['"2999 ', "]"])
def test_an_error_late_in_a_large_file_has_its_line_and_column(hwtally, indent, before):
    _, text = large_text(indent)
    place = text.rindex(before)
    text = text[:place] + "#" + text[place:]
    pathlib.Path("large").write_text(text, encoding="utf-8")
    with pytest.raises(json.JSONDecodeError) as oracle:
        json.loads(text)
    expected = f"at line {oracle.value.lineno}, column {oracle.value.colno}: a comment"
    assert expected in squeezed(hwtally.refuses("report", "large"))


def test_a_pass_of_65535(hwtally):
    def in_pass(number):
        return save("file", measurement({**steady(1), "pass": number}))

    assert reread(hwtally, in_pass(65535))[0]["events"][0]["pass"] == 65535
    for number in (65536, 655350, 2**32 + 1):
        assert '"pass"' in hwtally.refuses("report", in_pass(number))


@pytest.mark.parametrize("count, rows", [(32, 32), (33, 0), (320, 0)])
def test_32_merged_files_each_get_a_row(hwtally, count, rows):
    files = [save(f"rank{i}.json", measurement(steady(1000 + i))) for i in range(count)]
    text = hwtally("report", *files).stdout
    assert len(re.findall(r"^ *rank\d+\.json ", text, re.M)) == rows
    assert reread(hwtally, *files)[0]["events"][0]["value"] == sum(range(1000, 1000 + count))
    hwtally("report", "--html", "page.html", *files)
    page = pathlib.Path("page.html").read_text()
    assert all(name in page for name in files)


@pytest.mark.parametrize("count", [16, 17, 160])
def test_16_numbers_in_a_name_are_plotted(hwtally, count):
    def plots(varied):
        names = [
            "sum" + "".join(f"/n{i}:{x if i == varied else 1}" for i in range(1, count + 1))
            for x in (1, 2, 3)
        ]
        save("file", [measurement(steady(7), name=n, kind="benchmark", calls=1) for n in names])
        hwtally("report", "--html", "page.html", "file")
        return '"plot' in pathlib.Path("page.html").read_text()

    assert plots(16)
    assert plots(count) == (count == 16)


@pytest.mark.parametrize("count", [400, 401])
def test_400_source_files_in_the_page(hwtally, count):
    """A function's lines can come from any number of files."""
    made = profile([[i] for i in range(count)], function="hot", line=1)
    for i, frame in enumerate(made["profile"]["frames"]):
        frame["file"] = f"{i}.c"
        pathlib.Path(frame["file"]).write_text(f"text_of_{i};\n")
        made["profile"]["stacks"][i].update(samples=1000 - i, value=1000 - i)
    made["events"] = [event([sum(stack["value"] for stack in made["profile"]["stacks"])])]
    hwtally("report", "--html", "page.html", save("file", made))
    page = pathlib.Path("page.html").read_text()
    assert {int(i) for i in re.findall(r"text_of_(\d+)", page)} == set(range(400))
    assert f"{count - 1}.c" in page


@pytest.mark.parametrize("new_lines, old_value", [(8192, 1000), (8193, 1010)])
def test_2_to_the_25_pairs_of_lines_are_matched_by_text(hwtally, new_lines, old_value):
    """Every line moves down by 10, and the first one grows."""

    def side(path, count, shift, first):
        made = profile([[i] for i in range(count)], function="hot", file="a.c")
        frames, stacks = made["profile"]["frames"], made["profile"]["stacks"]
        for i, (frame, stack) in enumerate(zip(frames, stacks)):
            frame.update(line=1 + i + shift, source_hash=1000 + i)
            value = 1000 + i if i else first
            stack.update(samples=value, value=value)
        made["events"] = [event([sum(stack["value"] for stack in stacks)])]
        return save(path, made)

    files = side("old", 4096, 0, 1000), side("new", new_lines, 10, 90000)
    text = squeezed(hwtally("diff", "--lines", *files).stdout)
    assert f"a.c:11 in hot {old_value:,} 90,000" in text
