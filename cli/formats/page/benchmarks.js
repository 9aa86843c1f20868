// Benchmarks: one event across all of them, and then each in full.
"use strict";

/** @param {Page} page @param {Measurement[]} benchmarks @param {string} name */
function drawRanking(page, benchmarks, name) {
    const events = benchmarks.map(m => named(m.events, name));
    const medians = events.map(event => event && event.median ? event.median.value : null);
    // Items, bytes and calls are not on one scale.
    const most = new Map(["item", "byte", "call"].map(
        per => [per, largest(medians.filter((_, i) => workUnitOf(benchmarks[i]) === per))]));
    return table(["benchmark", "median", "per", "95% interval", ""], benchmarks, (m, index) => {
        const event = events[index], median = medians[index], per = workUnitOf(m);
        const row = page.sectionsOf(m)[0].rows.find(({cells}) => cells[0][0] === name);
        const interval = row && row.cells.find(cell => cell[1] === "interval");
        return el("tr.benchmark", el("td", nameText(fullName(m)), ...flagMarks(m)),
                  el("td", event && statusMark(event),
                     event && median !== null && brief(median, event.unit)),
                  el("td.dim", per), el("td.dim", interval && typeset(interval[0])),
                  el("td.wide", median !== null && bar(median / (most.get(per) || 1))));
    });
}

/** @param {Page} page */
function drawBenchmarks(page) {
    const benchmarks = page.results.measurements.filter(m => m.kind === "benchmark");
    const names = countedNames(benchmarks.map(m => m.events));
    const ranking = el("div");
    /** @param {string} name */
    const rank = name => ranking.replaceChildren(drawRanking(page, benchmarks, name));
    return benchmarks.length > 0 &&
           section("Benchmarks",
                   benchmarks.length > 1 && names.length > 0 &&
                       el("article", el("div.tools", choice(names, rank)), ranking),
                   list("div", benchmarks, m => drawMeasurement(page, m)));
}
