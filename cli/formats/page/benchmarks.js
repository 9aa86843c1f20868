// Benchmarks: one event across all of them, and then each in full.
"use strict";

/** @param {Measurement[]} benchmarks @param {string} name */
function drawRanking(benchmarks, name) {
    const events = benchmarks.map(m => named(m.events, name));
    const medians = events.map(event => event && event.median ? event.median.value : null);
    // Items, bytes and calls are not on one scale.
    const most = new Map(["item", "byte", "call"].map(
        per => [per, largest(medians.filter((_, i) => workUnitOf(benchmarks[i]) === per))]));
    return table(["benchmark", "median", "per", "95% interval", ""], benchmarks, (m, index) => {
        const event = events[index], median = medians[index], per = workUnitOf(m);
        return el("tr.benchmark", el("td", nameText(fullName(m)), ...flagMarks(m)),
                  valueCell(event, median, 0), el("td.dim", per),
                  el("td.dim", event && spreadOf(event)),
                  el("td.wide", median !== null && bar(median / (most.get(per) || 1))));
    });
}

/** @param {Results} results */
function drawBenchmarks(results) {
    const benchmarks = results.measurements.filter(m => m.kind === "benchmark");
    const names = countedNames(benchmarks.map(m => m.events));
    const ranking = el("div");
    /** @param {string} name */
    const rank = name => ranking.replaceChildren(drawRanking(benchmarks, name));
    return benchmarks.length > 0 &&
           section("Benchmarks",
                   benchmarks.length > 1 && names.length > 0 &&
                       el("article", el("div.tools", choice(names, rank)), ranking),
                   list("div", benchmarks, m => drawMeasurement(m)));
}
