// Every run of every event, with the measurements on one scale.
"use strict";

/** @typedef {{label: string, colour: number, measurement: Measurement}} Contender */

/** @param {number[]} sorted @param {number} share */
function quantile(sorted, share) {
    const place = (sorted.length - 1) * share;
    const below = sorted[Math.floor(place)];
    return below + (sorted[Math.ceil(place)] - below) * (place % 1);
}

/** @param {Contender} contender @param {string} name */
function sampleOf(contender, name) {
    const event = named(contender.measurement.events, name);
    const work = contender.measurement.work;
    const counts = event ? event.runs || [event.value] : [];
    const runs = counts.flatMap(count => count === null ? [] : [count / work]);
    return {contender, event, runs, sorted: [...runs].sort((a, b) => a - b)};
}

/**
 * One stalled run must not squeeze all the others into a line.
 * @param {number[]} sorted
 */
function rangeOf(sorted) {
    const [least, low, high, most] = [0, 0.25, 0.75, 1].map(share => quantile(sorted, share));
    const reach = sorted.length >= 10 && high > low ? 6 * (high - low) : Infinity;
    return [Math.max(least, low - reach), Math.min(most, high + reach)];
}

/** @param {ReturnType<typeof sampleOf>} sample @param {number} from @param {number} to */
function drawStrip({contender, event, runs, sorted}, from, to) {
    const label = chip(contender.label, contender.colour);
    if (!event || !runs.length)
        return el("div.strip", label, el("span.dim", event ? "unavailable" : "not measured"));
    /** @param {number} value */
    const x = value => {
        const share = to > from ? (value - from) / (to - from) : 0.5;
        return (1000 * Math.max(0, Math.min(1, share))).toFixed(1);
    };
    /** @param {(value: number) => boolean} isWanted */
    const dots = isWanted => runs.map((value, run) => {
                                     const y = (14 + 72 * (run + 0.5) / runs.length).toFixed(1);
                                     return isWanted(value) ? `M${x(value)} ${y}h0` : "";
                                 })
                                 .join("");
    const [low, median, high] = [0.25, 0.5, 0.75].map(share => quantile(sorted, share));
    const summary = `${counted(runs.length, "run")} from ${brief(sorted[0], event.unit)} to ` +
                    brief(sorted[sorted.length - 1], event.unit);
    const drawing = plot(summary, {
        box: `M${x(low)} 4H${x(high)}V96H${x(low)}Z`,
        [runs.length > 200 ? "runs dense" : "runs"]: dots(value => value >= from && value <= to),
        beyond: dots(value => value < from || value > to),
        median: `M${x(median)} 0V100`,
    });
    return titled(el(`div.strip.series${contender.colour % 6}`, label, drawing,
                     el("span.number", brief(median, event.unit), statusMark(event))),
                  summary);
}

/** @param {Contender[]} contenders @param {string} name */
function drawDistribution(contenders, name) {
    const samples = contenders.map(contender => sampleOf(contender, name));
    const drawn = samples.filter(sample => sample.runs.length);
    const ends = drawn.flatMap(sample => rangeOf(sample.sorted));
    if (new Set(ends).size < 2) return null;
    const from = Math.min(...ends), to = Math.max(...ends);
    const unit = drawn[0].event && drawn[0].event.unit;
    const beyond = drawn.flatMap(sample => sample.runs).filter(run => run < from || run > to);
    // Counts that differ only in their last digits need all of them.
    const text = to - from < to / 100 ? full : brief;
    return el("figure",
              el("figcaption", nameText(name),
                 beyond.length > 0 && el("span.off", `${counted(beyond.length, "run")} off scale`)),
              ...samples.map(sample => drawStrip(sample, from, to)),
              el("div.strip", el("span"), axis(text(from, unit), text(to, unit))));
}

/** @param {Measurement} m */
function hasRuns(m) {
    return m.events.some(event => event.runs && event.runs.length > 1);
}

/** @param {Contender[]} contenders */
function drawDistributions(contenders) {
    const names = countedNames(contenders.map(contender => contender.measurement.events));
    const figures = names.map(name => drawDistribution(contenders, name));
    const steady = names.filter((_, index) => !figures[index]);
    return el("div", el("div.figures", ...figures),
              el("p.hint",
                 steady.length < names.length &&
                     "A dot is a run, the first at the top. The box holds the middle half; the " +
                         "line and the number are the median. ",
                 steady.length > 0 && `The same in every counted run: ${steady.join(", ")}.`));
}
