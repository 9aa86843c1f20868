// Changes and their intervals, drawn against a line at zero.
"use strict";

/** @param {Comparison} c */
function isChange(c) {
    return c.verdict === "better" || c.verdict === "worse";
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
    const hasRatio = c.change !== null || c.from_zero;
    const change = c.change === null ? Infinity : c.change;
    // JSON has no infinity, so an interval with no upper end has only its lower one.
    const ends = c.low === null ? [] : [c.low, c.high === null ? Infinity : c.high];
    if (ends.length) paths.interval = `M${x(ends[0])} 50H${x(ends[1])}`;
    if (hasRatio && Math.abs(place(change)) <= 1) paths.point = `M${x(change)} 50h0`;
    const drawn = hasRatio ? [change, ...ends].map(place) : [];
    if (drawn.some(value => value < -1)) paths.arrow += "M18 36L0 50L18 64";
    if (drawn.some(value => value > 1)) paths.arrow += "M982 36L1000 50L982 64";
    return plot(`${c.event}: ${c.verdict}`, paths);
}

/** @param {Section} s @param {Comparison[]} all */
function comparisonsOf(s, all) {
    return s.rows.flatMap(row => row.id === undefined ? [] : [all[row.id]]);
}

/**
 * Of a baseline whose median is 0 the table gives no percentage, so none is drawn either.
 * @param {Comparison} c
 */
function asShown(c) {
    if (c.baseline_value !== 0 || c.change === null || !(c.change || c.low || c.high)) return c;
    const rose = c.change > 0 && Boolean(c.candidate_value);
    return {...c, change: c.change === 0 ? 0 : null, low: null, high: null, from_zero: rose};
}

/**
 * The table, with a plot of each interval after its change.
 * @param {Section} s @param {Comparison[]} all
 */
function drawChanges(s, all) {
    const scale = scaleOf(comparisonsOf(s, all).map(asShown));
    return drawTable(s, {
        editTitles: titles => titles.splice(4, 0, el("th.forest", axis(...scale.labels))),
        editRow: (tr, {id}) => {
            const c = id === undefined ? null : all[id];
            tr.classList.add(!c ? "asked" : isChange(c) ? c.verdict : "noise");
            tr.cells[3].after(el("td.forest", c && drawInterval(asShown(c), scale.place)));
            titled(tr.cells[tr.cells.length - 1], c ? c.reason : "");
        },
    });
}

/** @param {Line} line */
function drawAnswer({text, style}) {
    return el(`p.answer.${style === "strong" ? "even" : style}`,
              text[0].toUpperCase() + text.slice(1));
}

/** @param {Section} s @param {Line[]} answers @param {Contender[]} sides */
function drawPair(s, answers, sides) {
    const all = page.results.comparisons || [];
    const names = linesOf(s, "heading")
                      .map(({label, text}, i) =>
                               el("span", label && chip(label, sides.length ? sides[i].colour : i),
                                  nameText(text)));
    const flags = sides.map(({label, measurement: {flag}}) =>
                                flag && el("span.mark.flag", `${label}: ${flag}`));
    const pairs = all[s.id].pairs, per = sides.length ? sides[1].measurement.per : "";
    const basis =
        [per && ` per ${per}`, pairs ? ` of ${counted(pairs, "interleaved pair")}` : ""].join("");
    const card = el(
        "article.pair",
        el("h3", ...names, ...flags,
           el("small",
              basis &&
                  `${sides.some(side => side.measurement.sources) ? "means" : "medians"}${basis}`)),
        ...answers.map(drawAnswer), drawChanges(s, all),
        el("div.view", ...linesOf(s, "note").map(drawLine)));
    const ids = new Set(s.rows.map(row => row.id));
    for (const cause of ofKind(page.sections, "cause", "cause-graph").filter(c => ids.has(c.id)))
        card.append(cause.kind === "cause"
                        ? el("div.causes", drawSection(cause))
                        : el("div.profile", new Explorer(cause, [], all[cause.id].unit).node));
    if ((page.isDiff || per) && sides.some(side => hasRuns(side.measurement)))
        card.append(fold("Every run", () => drawDistributions(sides)));
    for (const {label, measurement} of page.isDiff ? sides : [])
        card.append(fold(`All ${label} values`, () => drawValues(measurement, false)));
    return card;
}

/** @returns {(c: Comparison) => Contender[]} */
function sideFinder() {
    const {results, isDiff} = page, lettered = isDiff ? [] : commands();
    /** @param {string} label @param {number} colour */
    const index = (label, colour) => {
        const sides = results.measurements.filter(m => Boolean(m.old) === (label === "old"))
                          .map(measurement => ({label, colour, measurement}));
        // Commands keep their own letters. Of two with one name, the first is the baseline.
        sides.push(...(colour === 0 ? [...lettered].reverse() : lettered));
        return new Map(sides.map(side => [side.measurement.fullName, side]));
    };
    const baselines = index(isDiff ? "old" : "A", 0), candidates = index(isDiff ? "new" : "B", 1);
    return c => {
        const a = baselines.get(c.baseline), b = candidates.get(c.candidate);
        return a && b ? [a, b] : [];
    };
}

/** @param {Section} s */
function drawRankedCommands(s) {
    return el("article.ranking", ...linesOf(s, "heading").map(drawLine),
              ...linesOf(s, "note").map(drawAnswer), drawTable(s));
}

function drawComparisons() {
    const pairs = ofKind(page.sections, "change"), all = page.results.comparisons || [];
    if (!pairs.length) return null;
    const sidesOf = sideFinder(), cards = el("div");
    const answers = new Map(ofKind(page.sections, "answer").map(s => [s.id, s.lines]));
    let verdict = "", text = "";
    /** @param {string} wanted */
    const having = wanted =>
        pairs.filter(s => !wanted || comparisonsOf(s, all).some(c => c.verdict === wanted));
    const redraw = () => {
        const shown = having(verdict).filter(s => all[s.id].candidate.toLowerCase().includes(text));
        cards.replaceChildren(
            list("div", shown, s => drawPair(s, answers.get(s.id) || [], sidesOf(all[s.id]))));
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
    const ranking =
        ofKind(page.sections, "candidate")
            .map(s => el("article.pair", el("h3", `Every candidate, by ${s.columns[0].title}`),
                         drawChanges(s, all)));
    return section("Changes", ...ofKind(page.sections, "ranking").map(drawRankedCommands),
                   pairs.length > 3 && tools, cards, ...ranking);
}

/** @param {string} kind @param {string} title */
function drawUnmatched(kind, title) {
    const lines = linesOfKind(kind);
    return lines.length > 0 &&
           section(title,
                   el("article", list("ul", lines, line => el("li", nameText(line.text)), 50)));
}
