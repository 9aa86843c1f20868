// Names the functions under which a diff grew or shrank, which may have no self of their own.
"use strict";

const MOST_CULPRITS = 3;

/**
 * Of the functions whose total the command says has moved that way, those that moved most, in size
 * and against their own total. Each is judged by the stacks that those before it leave unexplained.
 * @param {Scope} whole @param {number} direction 1 for growth, or -1
 */
function culpritsOf(whole, direction) {
    /** @type {Routine[]} */
    const found = [];
    for (let traces = whole.traces, costs = whole.costs; found.length < MOST_CULPRITS;) {
        let best = null, bestScore = 0;
        for (const {routine, total} of costs) {
            const [verdict, error] = routine.row.total || [0, 0];
            const size = direction * (total[NEW] - total[OLD]);
            if (verdict !== direction || size <= (error || 0)) continue;
            const isNameless = routine.name.startsWith(`${routine.module}+0x`);
            const score = size * size / largest(whole.costOf(routine).total) / (isNameless ? 2 : 1);
            // Callers come first. Of equals, name the outermost that only one profile has, or else
            // the innermost.
            if (score > bestScore || (score === bestScore && total[NEW] && total[OLD]))
                [best, bestScore] = [routine, score];
        }
        if (!best) break;
        const culprit = best;
        found.push(culprit);
        traces = traces.filter(trace => !trace.steps.some(step => step.routine === culprit));
        costs = costsOf(traces);
    }
    return found;
}

/** @param {Scope} whole @param {(routine: Routine) => HTMLElement} link */
function drawCulprits(whole, link) {
    /** @param {number} direction @param {string} style @param {string} label */
    const draw = (direction, style, label) => culpritsOf(whole, direction).map(routine => {
        const [values, change] = whole.figures(whole.costOf(routine).total, "total", routine);
        return el(`p.is-${style}`, el("b", label), link(routine),
                  el("span", `${change} with its callees`), el("span.dim", values));
    });
    const lines = [...draw(1, "worse", "Grew"), ...draw(-1, "better", "Shrank")];
    return el("div.culprits", ...lines,
              !lines.length && el("p.dim", "No function's total clearly grew or shrank."));
}
