// Everything that is known of one command, benchmark or region.
"use strict";

/** @param {Value|undefined} value @param {?number} amount @param {number} most 0 for no bar */
function valueCell(value, amount, most) {
    if (!value) return el("td");
    if (amount === null) return el("td", statusMark(value));
    return titled(
        el("td", statusMark(value), brief(amount, value.unit), most > 0 && bar(amount / most)),
        full(amount, value.unit));
}

/** @param {Value} event @returns {string[]} nothing if the fastest cores did all the work */
function coreShares({cores, efficiency_value, value}) {
    const kinds =
        cores || [{name: "", value: 0}, {name: "efficiency", value: efficiency_value || 0}];
    if (!value || !kinds.slice(1).some(kind => kind.value)) return [];
    return kinds.filter(kind => kind.value)
        .map(kind => `${brief(kind.value / value, "fraction")} on ${kind.name} cores`);
}

/** @param {Value} event */
function remarksOn(event) {
    return [
        event.modes && event.modes !== "user+kernel" && `${event.modes} mode only`,
        event.coverage !== undefined && `counted ${brief(event.coverage, "fraction")} of the time`,
        ...coreShares(event),
    ].filter(Boolean)
        .join(", ");
}

/** @param {Value} event */
function spreadOf({median, runs, unit}) {
    if (median)
        return median.low === null ? ""
                                   : `${brief(median.low, unit)} to ${brief(median.high, unit)}`;
    const sorted = (runs || []).flatMap(run => run === null ? [] : [run]).sort((a, b) => a - b);
    return sorted.length > 1 ? `${full(sorted[0], unit)} to ${full(quantile(sorted, 1), unit)}`
                             : "";
}

/** @param {Measurement} m */
function drawEvents(m) {
    const per = workUnitOf(m);
    const titles = per ? [`median per ${per}`, "95% interval"]
                   : hasRuns(m)? ["mean", "range"]
                       : ["value", ""];
    return table(["event", ...titles], m.events, event => {
        const amount = event.median ? event.median.value : event.value;
        return el("tr.event",
                  el("td", titled(nameText(event.name), event.native), " ",
                     el("span.dim", remarksOn(event))),
                  el("td.strong", statusMark(event), amount !== null && full(amount, event.unit)),
                  el("td.dim", spreadOf(event)));
    });
}

/** @param {Value} metric */
function drawMetric(metric) {
    return titled(el("div.metric", el("b", brief(metric.value, metric.unit), statusMark(metric)),
                     nameText(metric.name)),
                  metric.description);
}

/** @param {string} title @param {Measurement[]} parts */
function drawParts(title, parts) {
    const rows = parts.map(part => [...part.events, ...shownMetrics(part)]);
    const names = countedNames(rows);
    const cells = rows.map(row => names.map(name => named(row, name)));
    const most = names.map((_, i) => largest(cells.map(row => (row[i] || {value: 0}).value)));
    const hasCalls = parts.some(part => part.calls);
    return table([title, ...(hasCalls ? ["calls"] : []), ...names], parts, (part, index) => {
        const label = part.end_ns ? brief(part.end_ns, "ns") : String(part.id);
        return el("tr.part", el("td", label, " ", part.name && nameText(part.name)),
                  hasCalls && el("td", whole(part.calls || 0)),
                  ...cells[index].map((v, i) => valueCell(v, v ? v.value : null, most[i])));
    });
}

/** @param {Measurement} m */
function factsOf(m) {
    const runs = largest(m.events.map(event => (event.runs || []).length));
    return [
        runs > 1 && counted(runs, "run"),
        m.passes && `${m.passes} passes`,
        m.calls && counted(m.calls, "call"),
        m.items && counted(m.items, "item"),
        m.bytes && brief(m.bytes, "bytes"),
        ...Object.entries(m.parameters || {}).map(([name, value]) => `${name} = ${value}`),
        m.command && !fullName(m).includes(m.command[0]) && m.command.join(" "),
    ].filter(Boolean)
        .join(" · ");
}

/** @param {Measurement} m @param {Child} [label] */
function drawHeading(m, label) {
    return el("h3", label, nameText(fullName(m)), ...flagMarks(m), el("small", factsOf(m)));
}

/** @param {Measurement} m @param {boolean} withRuns */
function drawValues(m, withRuns) {
    /** @param {string} noun @param {Measurement[]} [parts] */
    const folded = (noun, parts) =>
        parts && fold(counted(parts.length, noun), () => drawParts(noun, parts));
    /** @param {string} noun @param {Measurement[]} [parts] */
    const open = (noun, parts) =>
        parts && el("div", el("h4", `By ${noun}`), drawParts(noun, parts));
    const runs = () => drawDistributions([{label: "", colour: 0, measurement: m}]);
    return el("div", drawEvents(m),
              !m.removed && el("div.metrics", ...shownMetrics(m).map(drawMetric)),
              withRuns && hasRuns(m) && (m.kind === "command" ? runs() : fold("Every run", runs)),
              m.intervals && drawTimeline(m.intervals), folded("interval", m.intervals),
              open("thread", m.threads), open("CPU", m.cpus), open("source", m.sources));
}

/** @param {Measurement} m @param {Child} [label] if its runs are drawn beside others' */
function drawMeasurement(m, label) {
    return el("article", drawHeading(m, label), drawValues(m, !label));
}

/** @param {Results} results @returns {Contender[]} */
function contendersOf(results) {
    return results.measurements.filter(m => m.kind === "command")
        .map((measurement, colour) => ({label: letterOf(colour), colour, measurement}));
}

/** @param {Results} results */
function drawRuns(results) {
    const contenders = results.comparisons ? contendersOf(results) : [];
    const key =
        contenders.map(c => el("span", chip(c.label, c.colour), nameText(fullName(c.measurement))));
    return contenders.some(c => hasRuns(c.measurement)) &&
           section("Runs", el("article", el("p.key", ...key), drawDistributions(contenders)));
}

/** @param {Results} results */
function drawCommands(results) {
    const contenders = contendersOf(results);
    /** @param {Contender} c */
    const draw = c =>
        drawMeasurement(c.measurement, results.comparisons && chip(c.label, c.colour));
    return contenders.length > 0 && section("Commands", list("div", contenders, draw));
}
