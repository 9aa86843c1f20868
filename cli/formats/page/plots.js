// Each event against a scan's value or a benchmark's parameter. The command chose the lines.
"use strict";

/** @typedef {[string, ?number, ?number, ?number]} Figure A name, its value and its interval. */
/** @typedef {{id: number, x: number, text: string, figures: Figure[]}} Point */
/** @typedef {{plot: number, axis: string, title: string, label: string, points: Point[]}} Curve */
/** @typedef {{isLog: boolean, place: (value: number) => number}} Scale From 0 to 1. */

const MOST_CURVES = 6;
const MAIN_EVENTS = ["wall-time", "task-clock", "cycles", "instructions"];

/** @param {number} from @param {number} to @param {boolean} isLog @returns {Scale} */
function scaleBetween(from, to, isLog) {
    const f = isLog ? Math.log : Number;
    /** @param {number} value */
    const share = value => (f(Math.max(value, from)) - f(from)) / (f(to) - f(from));
    return {isLog, place: value => Math.min(1, share(value))};
}

/**
 * Logarithmic if that spaces the values more evenly.
 * @param {number[]} sorted
 */
function scaleOfX(sorted) {
    const [linear, log] =
        [false, true].map(isLog => scaleBetween(sorted[0], sorted[sorted.length - 1], isLog));
    /** @param {Scale} s */
    const widestGap = s => largest(sorted.slice(1).map((x, i) => s.place(x) - s.place(sorted[i])));
    return sorted[0] > 0 && widestGap(log) < 0.8 * widestGap(linear) ? log : linear;
}

/**
 * From 0, unless the smaller values would then be lost. A wide interval may run off it.
 * @param {Figure[]} figures
 */
function scaleOfY(figures) {
    const values = figures.map(figure => figure[1] || 0);
    const most = largest(values), least = values.reduce((a, b) => Math.min(a, b));
    if (least > 0 && most > 50 * least) {
        const [low, high] = [Math.floor(Math.log10(least)), Math.ceil(Math.log10(most))];
        const step = Math.ceil((high - low) / 5), count = Math.ceil((high - low) / step);
        const ticks = Array.from({length: count + 1}, (_, i) => 10 ** (low + i * step));
        return {ticks, ...scaleBetween(ticks[0], ticks[count], true)};
    }
    const top = Math.min(1.25 * most, Math.max(most, largest(figures.map(figure => figure[3]))));
    const step = roundUp((top - Math.min(least, 0)) / 5 || 1);
    const first = Math.floor(Math.min(least, 0) / step);
    const count = Math.max(1, Math.ceil(top / step) - first);
    const ticks = Array.from({length: count + 1}, (_, i) => (first + i) * step);
    return {ticks, ...scaleBetween(ticks[0], ticks[count], false)};
}

/** @param {Point} point @param {string} name @returns {Figure|undefined} */
function figureOf(point, name) {
    return point.figures.find(figure => figure[0] === name && figure[1] !== null);
}

/** @param {Point} point @param {string} name */
function valueAt(point, name) {
    const m = page.results.measurements[point.id];
    return named(m.events, name) || named(m.metrics, name);
}

/** @param {string} text @param {"left"|"bottom"} side @param {number} share */
function drawTick(text, side, share) {
    const tick = el("span", text);
    tick.style[side] = `${(100 * share).toFixed(1)}%`;
    return tick;
}

/**
 * As many as have room on a phone, from the last one back.
 * @param {Map<number, string>} texts @param {number[]} sorted @param {Scale} scale
 */
function drawXTicks(texts, sorted, scale) {
    let free = Infinity;
    return el("div.x-ticks", ...[...sorted]
                                 .reverse()
                                 .map(x => {
                                     const text = texts.get(x) || "",
                                           half = 0.015 * (text.length + 1), at = scale.place(x);
                                     if (at + half > free) return null;
                                     free = at - half;
                                     return drawTick(text, "left", at);
                                 })
                                 .reverse());
}

/** @param {Curve} curve @param {string} name @param {Scale} across @param {Scale} up */
function drawCurve(curve, name, across, up) {
    const paths = {whisker: "", line: "", dot: ""};
    /** @param {?number} value */
    const y = value => (100 - 100 * up.place(value || 0)).toFixed(1);
    let isJoined = false;
    for (const point of curve.points) {
        const figure = figureOf(point, name), x = (1000 * across.place(point.x)).toFixed(1);
        if (figure) {
            paths.line += `${isJoined ? "L" : "M"}${x} ${y(figure[1])}`;
            paths.dot += `M${x} ${y(figure[1])}h0`;
            if (figure[2] !== null) paths.whisker += `M${x} ${y(figure[2])}V${y(figure[3])}`;
        }
        isJoined = Boolean(figure);
    }
    return plot(`${curve.label}: ${name} against ${curve.axis}`, paths);
}

/**
 * The key, which gives each line's value at the place that is pointed at.
 * @param {Curve[]} curves @param {string} name @param {string} unit @param {number} x
 */
function drawKey(curves, name, unit, x) {
    return curves.map((curve, index) => {
        const point = curve.points.find(p => p.x === x), figure = point && figureOf(point, name);
        const value = point && valueAt(point, name);
        const mark = point && (flagMark(page.results.measurements[point.id]) ||
                               (value && statusMark(value)));
        return el(`p.series${index}`, el("i"), nameText(curve.label),
                  el("span.number", mark, figure && brief(figure[1], unit)));
    });
}

/**
 * @param {Curve[]} curves Those to draw. @param {Curve[]} all Those that set the scales.
 * @param {string} name
 */
function drawPlot(curves, all, name) {
    const points = all.flatMap(curve => curve.points), {axis: variable, title} = all[0];
    const known = points.filter(point => figureOf(point, name));
    const {per} = page.results.measurements[points[0].id];
    const texts = new Map(points.map(point => [point.x, point.text]));
    const sorted = [...texts.keys()].sort((a, b) => a - b), across = scaleOfX(sorted);
    const up = scaleOfY(known.map(point => /** @type {Figure} */ (figureOf(point, name))));
    const values = known.flatMap(point => valueAt(point, name) || []), unit = values[0].unit || "";
    const isMetric = !named(page.results.measurements[known[0].id].events, name);

    const rules = up.ticks.map(tick => `M0 ${(100 - 100 * up.place(tick)).toFixed(1)}H1000`);
    const pointer = el("i.pointer"), key = el("div.curves");
    const area = el("div.plot-area", plot("", {rule: rules.join("")}), pointer,
                    ...curves.map((c, i) => el(`div.series${i}`, drawCurve(c, name, across, up))));
    /** @param {number} x */
    const read = x => {
        pointer.style.left = `${100 * across.place(x)}%`;
        key.replaceChildren(el("small", `At ${variable} = ${texts.get(x)}`),
                            ...drawKey(curves, name, unit, x));
    };
    /** @param {PointerEvent} event */
    const follow = event => {
        const box = area.getBoundingClientRect();
        /** @param {number} x */
        const distance = x => Math.abs(box.left + box.width * across.place(x) - event.clientX);
        read(sorted.reduce((best, x) => distance(x) < distance(best) ? x : best));
    };
    area.addEventListener("pointermove", follow);
    area.addEventListener("pointerdown", follow);
    read(sorted[sorted.length - 1]);

    /** @param {number} tick */
    const tickText = tick =>
        signed(tick, unit).replace(/^\+/, "").replace(/\.0+\b|(\.\d*?)0+\b/, "$1");
    const marks = [...new Map(values.map(value => [value.status, value])).values()].map(statusMark);
    const about = [name, per && !isMetric && ` per ${per}`, up.isLog && ", log scale"];
    return el("figure.plot",
              el("figcaption", title && nameText(title), el("span.dim", ...about, ...marks)),
              el("div.y-ticks", ...up.ticks.map(t => drawTick(tickText(t), "bottom", up.place(t)))),
              area, drawXTicks(texts, sorted, across),
              el("small.variable", variable, across.isLog && ", log scale"), key);
}

/**
 * Lines that belong together share their scales, but no more than have colours share a plot.
 * @param {Curve[]} curves @param {string} name
 */
function drawPlotsOf(curves, name) {
    /** @type {Map<number, Curve[]>} */
    const groups = new Map();
    for (const curve of curves) entryOf(groups, curve.plot, () => []).push(curve);
    const plots = [...groups.values()].flatMap(all => {
        if (!all.some(curve => curve.points.some(point => figureOf(point, name)))) return [];
        const count = Math.ceil(all.length / MOST_CURVES), size = Math.ceil(all.length / count);
        return Array.from({length: count}, (_, i) => [all.slice(i * size, (i + 1) * size), all]);
    });
    return list("div.figures.plots", plots, ([shown, all]) => drawPlot(shown, all, name), 6);
}

function drawPlots() {
    const figures = page.curves.flatMap(curve => curve.points.flatMap(point => point.figures));
    const names = [...new Set(figures.flatMap(([name, value]) => value === null ? [] : [name]))];
    const variables = [...new Set(page.curves.map(curve => curve.axis))], holder = el("div");
    if (!names.length) return null;
    let name = names[0], variable = variables[0];
    const redraw = () =>
        holder.replaceChildren(drawPlotsOf(page.curves.filter(c => c.axis === variable), name));
    const events = choice(names, picked => {
        name = picked;
        redraw();
    }, MAIN_EVENTS.find(event => names.includes(event)));
    const against = variables.length > 1 && choice(variables, picked => {
                        variable = picked;
                        redraw();
                    });
    const hint = "A dot is a median, and its bar the 95% interval. Metrics and merged files have " +
                 "means. Point at a plot, or tap it, for its values.";
    return section("Plots", el("article",
                               el("div.tools", events,
                                  against && el("div.against", el("span.dim", "against"), against)),
                               holder, el("p.hint", hint)));
}
