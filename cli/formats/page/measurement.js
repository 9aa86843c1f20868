// Everything that is known of one command, benchmark or region.
"use strict";

/** The kinds of section whose id is that of a measurement with counts. */
const MEASUREMENT_KINDS = ["heading", "event", "metric", "topdown", "part"];

/** @param {Measurement} m @param {Section[]} sections Its own. @param {Child} [label] */
function drawHeading(m, sections, label) {
    const facts = [
        ...sections.flatMap(s => linesOf(s, "heading")).map(line => line.facts),
        m.calls && counted(m.calls, "call"),
        m.items && counted(m.items, "item"),
        m.bytes && brief(m.bytes, "bytes"),
        ...Object.entries(m.parameters || {}).map(([name, value]) => `${name} = ${value}`),
        m.command && !fullName(m).includes(m.command[0]) && m.command.join(" "),
    ];
    return el("h3", label, nameText(fullName(m)), ...flagMarks(m),
              el("small", facts.filter(Boolean).join(" · ")));
}

/** @param {Section} s */
function drawParts(s) {
    const noun = s.columns[0].title;
    return noun === "interval" ? fold(counted(s.rows.length, noun), () => drawTable(s))
                               : el("div", el("h4", `By ${noun}`), drawTable(s));
}

/** @param {Measurement} m @param {Section[]} sections Its own. @param {boolean} withRuns */
function drawValues(m, sections, withRuns) {
    const runs = () => drawDistributions([{label: "", colour: 0, measurement: m}]);
    return el("div", ...ofKind(sections, "event", "metric", "topdown").map(s => drawSection(s)),
              withRuns && hasRuns(m) && (m.kind === "command" ? runs() : fold("Every run", runs)),
              m.intervals && drawTimeline(m.intervals), ...ofKind(sections, "part").map(drawParts));
}

/**
 * @param {Page} page @param {Measurement} m @param {Child} [label] if its runs are drawn beside
 *     others'
 */
function drawMeasurement(page, m, label) {
    const sections = page.sectionsOf(m);
    return el("article", drawHeading(m, sections, label), drawValues(m, sections, !label));
}

/** @param {Results} results @returns {Contender[]} */
function contendersOf(results) {
    return results.measurements.filter(m => m.kind === "command")
        .map((measurement, colour) => ({label: letterOf(colour), colour, measurement}));
}

/** @param {Page} page */
function drawRuns({results}) {
    const contenders = results.comparisons ? contendersOf(results) : [];
    const key =
        contenders.map(c => el("span", chip(c.label, c.colour), nameText(fullName(c.measurement))));
    return contenders.some(c => hasRuns(c.measurement)) &&
           section("Runs", el("article", el("p.key", ...key), drawDistributions(contenders)));
}

/** @param {Page} page */
function drawCommands(page) {
    const contenders = contendersOf(page.results);
    /** @param {Contender} c */
    const draw = c =>
        drawMeasurement(page, c.measurement, page.results.comparisons && chip(c.label, c.colour));
    return contenders.length > 0 && section("Commands", list("div", contenders, draw));
}
