// What -I recorded: one chart for each event and metric.
"use strict";

/**
 * Intervals differ in length, the last above all, so a count is drawn for each second. Metrics and
 * peak-rss, the one event in bytes, do not grow with time.
 * @param {Measurement[]} intervals @param {string} name
 * @param {(Measurement|undefined)[]} parts one for each interval
 */
function drawSeries(intervals, name, parts) {
    const ends = intervals.map(interval => interval.end_ns || 0);
    const duration = ends[ends.length - 1] || 1;
    const lengths = ends.map((end, index) => end - (ends[index - 1] || 0));
    const values = parts.map(part => part && named([...part.events, ...part.metrics], name));
    const present = values.flatMap(value => value && value.value !== null ? [value] : []);
    const unit = present[0].unit;
    const isRate = unit !== "bytes" && parts.some(part => part && named(part.events, name));
    const heights = values.map((value, index) => {
        if (!value || value.value === null) return null;
        return !isRate              ? value.value
               : lengths[index] > 0 ? value.value * 1e9 / lengths[index]
                                    : null;
    });
    /** @param {?number} height */
    const spelt = height => brief(height, unit) + (isRate && height !== null ? "/s" : "");
    // A sliver of time can have a rate that would flatten all the others.
    const shortest = duration / ends.length / 10, peak = largest(heights);
    const top = largest(heights.filter((_, index) => lengths[index] >= shortest)) || peak || 1;
    const paths = {gap: "", area: "", line: ""};
    let isJoined = false;
    heights.forEach((height, index) => {
        const [left, right] =
            [ends[index - 1] || 0, ends[index]].map(ns => (1000 * ns / duration).toFixed(2));
        if (height === null) {
            paths.gap += `M${left} 0H${right}V100H${left}Z`;
            isJoined = false;
            return;
        }
        const y = (100 - 100 * Math.min(1, height / top)).toFixed(1);
        paths.area += `M${left} 100V${y}H${right}V100Z`;
        paths.line += `${isJoined ? "V" : `M${left} `}${y}H${right}`;
        isJoined = true;
    });

    const summary = `peak ${spelt(Math.min(peak, top))}`;
    const readout = el("span.dim", summary);
    const drawing = plot(`${name} over time, ${summary}`, paths);
    drawing.addEventListener("pointermove", event => {
        const box = drawing.getBoundingClientRect();
        const time = Math.min(1, (event.clientX - box.left) / box.width) * duration;
        const index = ends.findIndex(end => end >= time);
        readout.textContent = `${spelt(heights[index])} at ${brief(ends[index], "ns")}`;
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
    return el("div.figures", ...names.map(name => drawSeries(intervals, name, parts)));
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
    return el(
        "div", el("h4", "Timeline"), drawCharts(intervals, intervals),
        el("p.hint",
           "A step is one interval, and counts are for each second. Grey bands have no value."),
        drawPartCharts(intervals, "threads", "Thread"), drawPartCharts(intervals, "cpus", "CPU"));
}
