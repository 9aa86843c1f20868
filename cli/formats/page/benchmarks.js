// Benchmarks: one event across all of them, and then each in full.
"use strict";

/** @param {Measurement[]} benchmarks @param {string} name */
function drawRanking(benchmarks, name) {
    /** @type {Cell[]} */
    const missing = [[name, "name", ""], ["", "value", "", null, "unavailable"]];
    const rows = benchmarks.map(
        m => m.sections[0].rows.map(row => row.cells).find(cells => cells[0][0] === name) ||
             missing);
    // Items, bytes and calls are not on one scale.
    const most = new Map(["item", "byte", "call"].map(
        per => [per,
                largest(rows.map((cells, i) => benchmarks[i].per === per && cells[1][3] || 0))]));
    const statistics =
        new Set(benchmarks.flatMap(m => m.sections[0].columns.slice(1, 2).map(c => c.title)));
    return table(["benchmark", [...statistics].join(" or "), "per", "95% interval", ""], benchmarks,
                 (m, index) => {
                     const median = rows[index][1],
                           interval = rows[index].find(cell => cell[1] === "interval");
                     return el("tr.benchmark", el("td", nameText(m.fullName), flagMark(m)),
                               drawCell(median), el("td.dim", m.per),
                               interval ? drawCell(interval) : el("td"),
                               el("td.wide", bar((median[3] || 0) / (most.get(m.per) || 1))));
                 });
}

function drawBenchmarks() {
    const benchmarks = page.results.measurements.filter(m => m.kind === "benchmark");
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
