// Changes and their intervals, drawn against a line at zero.
"use strict";

/** @param {Comparison} c */
function isChange(c) {
    return c.verdict === "better" || c.verdict === "worse";
}

/** @param {Comparison} c */
function hasRatio(c) {
    return c.change !== null || Boolean(c.from_zero);
}

/**
 * Splits them into the events of each pair of measurements.
 * @param {Comparison[]} comparisons
 */
function pairsOf(comparisons) {
    /** @type {Comparison[][]} */
    const pairs = [];
    for (const c of comparisons) {
        const pair = pairs[pairs.length - 1];
        if (pair && pair[0].baseline === c.baseline && pair[0].candidate === c.candidate &&
            pair[0].event !== c.event)
            pair.push(c);
        else
            pairs.push([c]);
    }
    return pairs;
}

/**
 * Where a change lies between the plot's edges at -1 and 1. Times and real changes set the scale;
 * noise may run off it. Large ones are drawn as ratios, so that half and double are equally far
 * out.
 * @param {Comparison[]} pair
 */
function scaleOf(pair) {
    const telling = pair.filter(c => isChange(c) || c.unit === "ns");
    const changes =
        (telling.length ? telling : pair).flatMap(c => [c.change, c.low, c.high]).map(c => c || 0);
    const reach = roundUp(Math.max(largest(changes.map(Math.abs)), 0.02));
    if (reach <= 0.5) {
        const edge = `${whole(reach * 100)}%`;
        return {
            labels: [`−${edge}`, "0", `+${edge}`],
            place: (/** @type {number} */ change) => change / reach
        };
    }
    const ratios = changes.filter(c => c > -1).map(c => Math.max(1 + c, 1 / (1 + c)));
    const ratio = roundUp(Math.max(largest(ratios), 2));
    return {
        labels: [`÷${whole(ratio)}`, "0", `×${whole(ratio)}`],
        place: (/** @type {number} */ change) => Math.log1p(change) / Math.log(ratio),
    };
}

/** @param {Comparison} c @param {(change: number) => number} place */
function drawInterval(c, place) {
    /** @param {number} change */
    const x = change => (500 + 500 * Math.max(-1, Math.min(1, place(change)))).toFixed(1);
    const paths = {zero: "M500 0V100", interval: "", point: "", arrow: ""};
    const change = c.change === null ? Infinity : c.change;
    // JSON has no infinity, so an interval with no upper end has only its lower one.
    const ends = c.low === null ? [] : [c.low, c.high === null ? Infinity : c.high];
    if (ends.length) paths.interval = `M${x(ends[0])} 50H${x(ends[1])}`;
    if (hasRatio(c) && Math.abs(place(change)) <= 1) paths.point = `M${x(change)} 50h0`;
    const drawn = hasRatio(c) ? [change, ...ends].map(place) : [];
    if (drawn.some(value => value < -1)) paths.arrow += "M18 36L0 50L18 64";
    if (drawn.some(value => value > 1)) paths.arrow += "M982 36L1000 50L982 64";
    return plot(`${c.event}: ${c.verdict}`, paths);
}

/** @param {Comparison} c @param {(change: number) => number} place */
function drawChange(c, place) {
    const change = c.from_zero ? "from 0" : c.change === null ? "" : percentChange(c.change);
    const high = c.high === null ? "any" : percentChange(c.high);
    const verdict = titled(el("span.verdict", hasRatio(c) ? c.verdict : "no ratio"), c.reason);
    return el(`tr.change.${isChange(c) ? c.verdict : "noise"}`,
              el("td", nameText(c.event), statusMark(c)), el("td", brief(c.baseline_value, c.unit)),
              el("td", brief(c.candidate_value, c.unit)), el("td.amount", change),
              el("td.forest", drawInterval(c, place)),
              el("td", c.low === null ? "none" : `${percentChange(c.low)} to ${high}`),
              el("td", verdict));
}

/** @param {Comparison} c */
function describeVerdict(c) {
    const what = c.event === "wall-time" ? "time" : c.event === "task-clock" ? "CPU time" : c.event;
    const status = c.status === "exact" ? "" : ` (${c.status})`;
    if (c.verdict === "same") return `takes about the same ${what}${status}`;
    if (!isChange(c)) return `cannot be told apart in ${what}${status}`;
    const size = c.change === null ? "far" : percentChange(c.change).slice(1);
    const way = c.verdict === "worse" ? "more" : c.unit === "count" ? "fewer" : "less";
    return `takes ${size} ${way} ${what}${status}`;
}

/**
 * By elapsed time and, where that does not settle it, by the next best.
 * @param {Comparison[]} pair @param {string[]} labels
 */
function drawAnswer(pair, labels) {
    const ranked = ["wall-time", "task-clock", "cycles", "instructions"].flatMap(
        event => pair.filter(c => c.event === event && hasRatio(c)));
    if (!ranked.length) return null;
    const settled = ranked.find(c => c.verdict !== "inconclusive") || ranked[0];
    const verdicts = [...new Set([ranked[0], settled])].map(describeVerdict).join(", but ");
    return el(`p.answer.${isChange(settled) ? settled.verdict : "even"}`,
              `Against ${labels[0]}, ${labels[1]} ${verdicts}.`);
}

/** @param {Comparison[]} pair @param {Contender[]} sides @param {boolean} isSaved */
function drawPair(pair, sides, isSaved) {
    const {baseline, candidate} = pair[0];
    const labels = sides.length ? sides.map(side => side.label) : ["A", "B"];
    const chips = labels.map((label, i) => chip(label, sides.length ? sides[i].colour : i));
    const flags = sides.flatMap(
        side => flagsOf(side.measurement).map(f => el("span.mark.flag", `${side.label}: ${f}`)));
    const pairs = largest(pair.map(c => c.pairs || 0));
    const per = sides.length ? workUnitOf(sides[1].measurement) : "";
    const basis =
        [per && ` per ${per}`, pairs ? ` of ${counted(pairs, "interleaved pair")}` : ""].join("");
    const facts = el("small", basis && `medians${basis}`);
    const names =
        isSaved && baseline === candidate
            ? [nameText(baseline)]
            : [el("span", chips[0], nameText(baseline)), el("span", chips[1], nameText(candidate))];
    const rows = pair.filter(c => c.baseline_value !== null || c.candidate_value !== null);
    const scale = scaleOf(rows), ruler = el("th.forest", axis(...scale.labels));
    const card = el("article.pair", el("h3", ...names, ...flags, facts),
                    (!isSaved || baseline !== candidate) && drawAnswer(pair, labels),
                    table(["event", ...labels, "change", ruler, "95% interval", "verdict"], rows,
                          c => drawChange(c, scale.place)));
    if ((isSaved || per) && sides.some(side => hasRuns(side.measurement)))
        card.append(fold("Every run", () => drawDistributions(sides)));
    for (const {label, measurement} of isSaved ? sides : [])
        card.append(fold(`All ${label} values`, () => drawValues(measurement, false)));
    return card;
}

/** @param {Results} results @returns {(c: Comparison) => Contender[]} */
function sideFinder(results) {
    const isSaved = isDiff(results);
    const commands = isSaved ? [] : contendersOf(results);
    /** @param {string} label @param {number} colour */
    const index = (label, colour) => {
        const sides = results.measurements.filter(m => Boolean(m.old) === (label === "old"))
                          .map(measurement => ({label, colour, measurement}));
        // Commands keep their own letters. Of two with one name, the first is the baseline.
        sides.push(...(colour === 0 ? [...commands].reverse() : commands));
        return new Map(sides.map(side => [fullName(side.measurement), side]));
    };
    const baselines = index(isSaved ? "old" : "A", 0), candidates = index(isSaved ? "new" : "B", 1);
    return c => {
        const a = baselines.get(c.baseline), b = candidates.get(c.candidate);
        return a && b ? [a, b] : [];
    };
}

/** @param {Results} results */
function drawComparisons(results) {
    const pairs = pairsOf(results.comparisons || []);
    if (!pairs.length) return null;
    const sidesOf = sideFinder(results), isSaved = isDiff(results), cards = el("div");
    let verdict = "", text = "";
    /** @param {string} wanted */
    const having = wanted => pairs.filter(pair => !wanted || pair.some(c => c.verdict === wanted));
    const redraw = () => {
        const shown =
            having(verdict).filter(pair => pair[0].candidate.toLowerCase().includes(text));
        cards.replaceChildren(
            list("div", shown, pair => drawPair(pair, sidesOf(pair[0]), isSaved)));
    };
    const verdicts = ["", "worse", "better"];
    const options = verdicts.map(v => `${v || "all"} (${whole(having(v).length)})`);
    const tools = el("div.tools", choice(options, option => {
                         verdict = verdicts[options.indexOf(option)];
                         redraw();
                     }), filterBox(typed => {
                         text = typed;
                         redraw();
                     }));
    return section("Changes", pairs.length > 3 && tools, cards);
}

/** @param {string} title @param {string[]} [names] */
function drawUnmatched(title, names) {
    return names &&
           section(title, el("article", list("ul", names, n => el("li", nameText(n)), 50)));
}
