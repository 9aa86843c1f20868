// Everything that is known of one command, benchmark or region.
"use strict";

/** The kinds of section whose id is that of a measurement with counts. */
const MEASUREMENT_KINDS = ["heading", "event", "metric", "topdown", "part"];

/** @param {Measurement} m @param {Child} [label] */
function drawHeading(m, label) {
    const facts = [
        ...m.sections.flatMap(s => linesOf(s, "heading")).map(line => line.facts),
        m.calls && counted(m.calls, "call"),
        m.items && counted(m.items, "item"),
        m.bytes && brief(m.bytes, "bytes"),
        ...Object.entries(m.parameters || {}).map(([name, value]) => `${name} = ${value}`),
        m.command && !m.fullName.includes(m.command[0]) && m.command.join(" "),
    ];
    return el("h3", label, nameText(m.fullName), flagMark(m),
              el("small", facts.filter(Boolean).join(" · ")));
}

/** @param {Section} s */
function drawParts(s) {
    const noun = s.columns[0].title;
    return noun === "interval" ? fold(counted(s.rows.length, noun), () => drawTable(s))
                               : el("div", el("h4", `By ${noun}`), drawTable(s));
}

/** @param {Measurement} m @param {boolean} withRuns */
function drawValues(m, withRuns) {
    const runs = () => drawDistributions([{label: "", colour: 0, measurement: m}]);
    return el("div", ...ofKind(m.sections, "event", "metric", "topdown").map(s => drawSection(s)),
              withRuns && hasRuns(m) && (m.kind === "command" ? runs() : fold("Every run", runs)),
              m.intervals && drawTimeline(m.intervals),
              ...ofKind(m.sections, "part").map(drawParts));
}

/** @param {Measurement} m @param {Child} [label] if its runs are drawn beside others' */
function drawMeasurement(m, label) {
    return el("article", drawHeading(m, label), drawValues(m, !label));
}

/** @returns {Contender[]} */
function commands() {
    return page.results.measurements.filter(m => m.kind === "command")
        .map((measurement, colour) => ({label: measurement.letter, colour, measurement}));
}

function drawRuns() {
    const contenders = page.results.comparisons ? commands() : [];
    const key =
        contenders.map(c => el("span", chip(c.label, c.colour), nameText(c.measurement.fullName)));
    return contenders.some(c => hasRuns(c.measurement)) &&
           section("Runs", el("article", el("p.key", ...key), drawDistributions(contenders)));
}

function drawCommands() {
    const contenders = commands();
    /** @param {Contender} c */
    const draw = c =>
        drawMeasurement(c.measurement, page.results.comparisons && chip(c.label, c.colour));
    return contenders.length > 0 && section("Commands", list("div", contenders, draw));
}
