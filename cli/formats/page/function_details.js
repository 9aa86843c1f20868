// One function of a profile: its figures, callers and callees, and its source with counts.
"use strict";

/** @typedef {{problem?: string, lines: Map<number, string>}} SourceFile */

const LINES_BEFORE = 6, LINES_AFTER = 4;

/** @param {{path: string, problem?: string, lines: [number, string][]}} written */
function readSourceFile({path, problem, lines}) {
    return [path, {problem, lines: new Map(lines)}];
}

/**
 * Its hottest line, as `report --lines` has it; or with no self, the line of its costliest call.
 * @param {Scope} scope @param {Routine} routine
 */
function hottestLineOf(scope, routine, side = NEW) {
    const cost = scope.linesOf(routine, side).find(({place}) => place.line > 0);
    if (!cost) return null;
    const label = cost.self ? "Hottest line" : "Costliest call";
    return {label, text: `${cost.place.file.replace(/.*\//, "")}:${cost.place.line}`};
}

/** @param {Scope} scope @param {Cost} cost */
function drawSelfAndTotal(scope, cost) {
    /** @param {"self"|"total"} kind */
    const row = kind => el("tr", el("td.dim", kind),
                           ...scope.figures(cost[kind], kind, cost.routine).map(t => el("td", t)));
    const waiting = largest(cost.waiting) > 0 && scope.figures(cost.waiting, "total");
    return el("table.sums", row("total"), row("self"),
              waiting && el("tr", el("td.dim", "waiting"), ...waiting.map(t => el("td", t))));
}

/** @param {Scope} scope @param {number} value @param {Sampling} sampling */
function drawLineShare(scope, value, sampling) {
    const [[share], [error]] = scope.shareCells(value, sampling);
    return value ? titled(el("td", share), `${share} ${error} · ${brief(value, scope.unit)}`)
                 : el("td");
}

/** @param {string} file @returns {SourceFile} */
function sourceOf(file) {
    return (page.sources && page.sources.get(file)) || {lines: new Map()};
}

/** @param {string} file */
function whyNoText(file) {
    if (!page.sources) return "This page was written with --no-source.";
    const {problem} = sourceOf(file);
    return problem ? `There is no text, since the file ${problem}.`
                   : "The page holds the text of the hottest functions only. " +
                         "`hwtally report --annotate` shows any.";
}

/** @param {Scope} scope @param {LineCost[]} costs Of one file, the hottest first. */
function drawSourceFile(scope, costs) {
    const file = costs[0].place.file, texts = sourceOf(file).lines;
    const byLine = new Map(costs.map(cost => [cost.place.line, cost]));
    const numbers = new Set(byLine.keys());
    for (const line of byLine.keys())
        for (let n = line - LINES_BEFORE; texts.has(line) && n <= line + LINES_AFTER; n++)
            if (texts.has(n)) numbers.add(n);
    const body = el("tbody"), hottest = costs[0].self || costs[0].total;
    [...numbers].sort((a, b) => a - b).forEach((line, i, all) => {
        const cost = byLine.get(line), {self, total} = cost || {self: 0, total: 0};
        const tr = el("tr", drawLineShare(scope, self, scope.sampling),
                      drawLineShare(scope, total, scope.callerSampling), el("td.dim", String(line)),
                      el("td.left", el("code", (texts.get(line) || "").replace(/\t/g, "    "))));
        tr.classList.toggle("hottest", cost === costs[0]);
        tr.classList.toggle("after-gap", i > 0 && all[i - 1] < line - 1);
        tr.style.setProperty("--heat", String((costs[0].self ? self : total) / hottest));
        body.append(tr);
    });
    const head = el("tr", el("th", "self"), el("th", "total"), el("th", "line"), el("th"));
    return el("div", el("p.dim", nameText(file)),
              !texts.has(costs[0].place.line) && el("p.hint", ...withCode(whyNoText(file))),
              el("div.listing", el("table", el("thead", head), body)));
}

/** @param {Scope} scope @param {Routine} routine */
function drawSource(scope, routine) {
    /** @type {Map<string, LineCost[]>} */
    const files = new Map();
    for (const cost of scope.linesOf(routine))
        if (cost.place.line) entryOf(files, cost.place.file, () => []).push(cost);
    const hint = "No line is known. Build with -g or install debug symbols, and record again.";
    return el("div.source", el("h4", "Source"), !files.size && el("p.hint", hint),
              ...[...files.values()].map(costs => drawSourceFile(scope, costs)));
}

/**
 * Moves each listing to its hottest line, and leaves the page where it is.
 * @param {HTMLElement} details Already in the document.
 */
function centreHottestLines(details) {
    details.querySelectorAll(".listing").forEach(listing => {
        const row = /** @type {HTMLElement} */ (listing.querySelector(".hottest"));
        listing.scrollTop = row.offsetTop - listing.clientHeight / 2;
    });
}

/**
 * @param {Scope} scope @param {Routine} routine @param {(routine: Routine) => HTMLElement} link
 * @param {() => void} close
 */
function drawFunctionDetails(scope, routine, link, close) {
    /** @param {Trace[]} traces @param {TreeOptions} options @param {string} none */
    const tree = (traces, options, none) => {
        const root = makeCall(routine, null, traces);
        return el(`div.${options.title.toLowerCase()}`,
                  calleesOf(root).length ? new CallTree(scope, root, link, options).node
                                         : el("p.hint", none));
    };
    const hottest = !scope.isDiff && hottestLineOf(scope, routine);
    const jump = hottest && button(hottest.text, () => {
                     centreHottestLines(node);
                     node.querySelectorAll(".listing")[0].scrollIntoView({block: "nearest"});
                 });
    if (jump) jump.className = "link name";
    const node =
        el("aside.details",
           el("div.title", el("div", el("b", nameText(routine.name)), el("small", routine.module)),
              button("Close", close)),
           el("div.facts", drawSelfAndTotal(scope, scope.costOf(routine)),
              hottest && el("p.jump", `${hottest.label}: `, jump)),
           tree(tracesAbove(scope.traces, routine),
                {title: "Callers", firstSize: 4, isInverted: true}, "No caller was recorded."),
           tree(tracesBelow(scope.traces, routine), {title: "Callees", firstSize: 4},
                "No sample is in a callee."),
           !scope.isDiff && drawSource(scope, routine));
    return node;
}
