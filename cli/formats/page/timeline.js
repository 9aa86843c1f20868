// What -I recorded: one chart for each event and metric.
"use strict";

/** @param {Measurement[]} intervals @param {string} name @param {(Value|undefined)[]} values */
function drawSeries(intervals, name, values) {
    const ends = intervals.map(interval => interval.end_ns || 0);
    const duration = ends[ends.length - 1] || 1;
    const peak = largest(values.map(value => value ? value.value : null));
    const present = values.flatMap(value => value && value.value !== null ? [value] : []);
    const unit = present[0].unit;
    const paths = {gap: "", area: "", line: ""};
    let isJoined = false;
    values.forEach((value, index) => {
        const [left, right] =
            [ends[index - 1] || 0, ends[index]].map(ns => (1000 * ns / duration).toFixed(2));
        if (!value || value.value === null) {
            paths.gap += `M${left} 0H${right}V100H${left}Z`;
            isJoined = false;
            return;
        }
        const y = (100 - 100 * value.value / (peak || 1)).toFixed(1);
        paths.area += `M${left} 100V${y}H${right}V100Z`;
        paths.line += `${isJoined ? "V" : `M${left} `}${y}H${right}`;
        isJoined = true;
    });

    const summary = `peak ${brief(peak, unit)}`;
    const readout = el("span.dim", summary);
    const drawing = plot(`${name} over time, ${summary}`, paths);
    drawing.addEventListener("pointermove", event => {
        const box = drawing.getBoundingClientRect();
        const time = Math.min(1, (event.clientX - box.left) / box.width) * duration;
        const index = ends.findIndex(end => end >= time), value = values[index];
        readout.textContent =
            `${value ? full(value.value, unit) : MISSING} at ${brief(ends[index], "ns")}`;
    });
    drawing.addEventListener("pointerleave", () => readout.replaceChildren(summary));
    const marks = [...new Map(present.map(value => [value.status, value])).values()];
    return el("figure.timeline.series0",
              el("figcaption", el("span", nameText(name), ...marks.map(statusMark)), readout),
              drawing, axis("0", brief(duration / 2, "ns"), brief(duration, "ns")));
}

/**
 * @param {Measurement[]} intervals @param {(Measurement|undefined)[]} parts one for each interval
 */
function drawCharts(intervals, parts) {
    const rows = parts.map(part => part ? [...part.events, ...part.metrics] : []);
    const names = countedNames(rows).filter(name => name !== "wall-time");
    return el("div.figures",
              ...names.map(name => drawSeries(intervals, name, rows.map(row => named(row, name)))));
}

/** @param {Measurement[]} intervals @param {"threads"|"cpus"} key @param {string} noun */
function drawPartCharts(intervals, key, noun) {
    const lists = intervals.map(interval => interval[key] || []);
    const names = new Map(lists.flat().map(part => [part.id, part.name || ""]));
    return list("div", [...names], ([id, name]) => {
        const draw = () => drawCharts(intervals, lists.map(parts => parts.find(p => p.id === id)));
        return fold(`${noun} ${id} ${name}`, draw);
    });
}

/** @param {Measurement[]} intervals */
function drawTimeline(intervals) {
    return el("div", el("h4", "Timeline"), drawCharts(intervals, intervals),
              el("p.hint", "A step is one interval's value. Grey bands have no value."),
              drawPartCharts(intervals, "threads", "Thread"),
              drawPartCharts(intervals, "cpus", "CPU"));
}
