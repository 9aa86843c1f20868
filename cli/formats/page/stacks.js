// A profile's stacks as a tree, and the sums and errors of what the user picks out of it. Those
// follow cli/profile/table.c, tree.c and edit.c, and tests hold them to the same results.
"use strict";

/**
 * @typedef {object} Routine A function, whichever line of it and whichever profile.
 * @property {string} name
 * @property {string} module
 * @property {Row} row In the table of functions.
 */

/**
 * @typedef {object} Place One line of one function.
 * @property {number} side
 * @property {string} file
 * @property {number} line 0 if unknown.
 * @property {number} order Of the command's frames, by which it breaks ties.
 */

/** @typedef {{routine: Routine, place: Place, isInlined: boolean}} Step */
/** @typedef {{place: Place, self: number, total: number}} LineCost */

/**
 * @typedef {object} Trace A stack, with its frames looked up.
 * @property {number} side NEW or OLD
 * @property {string} thread
 * @property {number} value
 * @property {number} squares Its term in the sum of squares behind the sampling error.
 * @property {number} waiting The part of its value that was spent off the CPU.
 * @property {Step[]} steps Outermost first.
 */

/**
 * @typedef {object} Cost
 * @property {Routine} routine
 * @property {number[]} self This and the next two are by side.
 * @property {number[]} total
 * @property {number[]} waiting The part of total that was spent off the CPU.
 */

/**
 * @typedef {object} CallFields
 * @property {?Call} parent
 * @property {number} depth
 * @property {boolean} isInlined
 * @property {Trace[]} traces
 * @property {Call[]} [callees]
 * @typedef {Cost & CallFields} Call
 */

/** @typedef {{value: number, effective: number, hasEveryEvent: boolean}} Sampling */

const NEW = 0, OLD = 1;
const Z_95 = 1.96;

/**
 * @template K, V
 * @param {Map<K, V>} map @param {K} key @param {() => V} make
 */
function entryOf(map, key, make) {
    let value = map.get(key);
    if (value === undefined) map.set(key, value = make());
    return value;
}

/**
 * Threads of two runs are matched by name.
 * @param {Section} functions @returns {Trace[]}
 */
function tracesOf({rows, sides}) {
    const routines =
        new Map(rows.map(row => [row.id, {name: row.cells[0][0], module: row.cells[1][0], row}]));
    return sides.flatMap(({frames, threads, stacks}, side) => {
        /** @type {Map<string, Place>} */
        const places = new Map();
        const steps = frames.map(([id, file, line, isInlined], order) => {
            const routine = /** @type {Routine} */ (routines.get(id));
            const place = entryOf(places, `${id} ${line} ${file}`,
                                  () => ({side, file: file || "", line: file ? line : 0, order}));
            return {routine, place, isInlined};
        });
        const names = threads.map(t => sides.length > 1 ? t.name : `${t.name} (${t.id})`);
        const traces = stacks.map(([thread, value, squares, waiting, ...path]) => ({
                                      side,
                                      thread: names[thread],
                                      value,
                                      squares,
                                      waiting,
                                      steps: path.map(i => steps[i])
                                  }));
        return traces.filter(trace => trace.value > 0);
    });
}

/**
 * The heaviest first.
 * @param {Trace[]} all
 */
function threadsOf(all) {
    /** @type {Map<string, Trace[]>} */
    const groups = new Map();
    for (const trace of all) entryOf(groups, trace.thread, () => []).push(trace);
    return [...groups]
        .map(([name, traces]) => ({name, traces, sum: sumBySide(traces)}))
        .sort((a, b) => b.sum[NEW] - a.sum[NEW]);
}

/** @param {Trace[]} traces @returns {Trace[]} */
function withoutInlined(traces) {
    return traces.map(t => ({...t, steps: t.steps.filter((step, i) => !i || !step.isInlined)}));
}

/** @param {Trace[]} traces @returns {Trace[]} */
function inverted(traces) {
    return traces.map(trace => ({...trace, steps: trace.steps.slice().reverse()}));
}

/**
 * The stacks that hold a function, each cut at its outermost call.
 * @param {Trace[]} traces @param {Routine} routine
 * @param {(steps: Step[], at: number) => Step[]} keep @returns {Trace[]}
 */
function tracesCutAt(traces, routine, keep) {
    return traces.flatMap(trace => {
        const at = trace.steps.findIndex(step => step.routine === routine);
        return at < 0 ? [] : [{...trace, steps: keep(trace.steps, at)}];
    });
}

/** @param {Trace[]} traces @param {Routine} routine */
function tracesAbove(traces, routine) {
    return tracesCutAt(traces, routine, (steps, at) => steps.slice(0, at).reverse());
}

/** @param {Trace[]} traces @param {Routine} routine */
function tracesBelow(traces, routine) {
    return tracesCutAt(traces, routine, (steps, at) => steps.slice(at + 1));
}

/** @param {Routine} routine */
function shortName({name, row}) {
    return row.short || name;
}

/** @param {Trace[]} traces @param {"value"|"waiting"} part */
function sumBySide(traces, part = "value") {
    const sums = [0, 0];
    for (const trace of traces) sums[trace.side] += trace[part];
    return sums;
}

/**
 * Samples differ in weight, so errors go by Kish's effective sample size.
 * @param {Trace[]} traces @param {number} side @param {boolean} hasEveryEvent @returns {Sampling}
 */
function samplingOf(traces, side, hasEveryEvent) {
    let value = 0, squares = 0;
    for (const trace of traces) {
        if (trace.side !== side) continue;
        value += trace.value;
        squares += trace.squares;
    }
    return {value, effective: squares ? value ** 2 / squares : 0, hasEveryEvent};
}

/**
 * The longer arm of Wilson's interval, which does not vanish at 0% or 100%.
 * @param {number} value @param {Sampling} sampling
 */
function shareError(value, sampling) {
    const n = sampling.effective;
    if (sampling.hasEveryEvent) return 0;
    if (!n) return 1;
    const share = Math.min(value / sampling.value, 1), pull = Z_95 ** 2 / n;
    const centre = (share + pull / 2) / (1 + pull);
    return Math.abs(centre - share) +
           Z_95 * Math.sqrt(share * (1 - share) / n + pull / (4 * n)) / (1 + pull);
}

/** @param {Routine} routine @returns {Cost} */
function noCost(routine) {
    return {routine, self: [0, 0], total: [0, 0], waiting: [0, 0]};
}

/**
 * A recursive function counts once in each stack.
 * @param {Trace[]} traces @returns {Cost[]}
 */
function costsOf(traces) {
    /** @type {Map<Routine, Cost & {last: ?Trace}>} */
    const costs = new Map();
    for (const trace of traces)
        trace.steps.forEach(({routine}, i) => {
            const cost = entryOf(costs, routine, () => ({...noCost(routine), last: null}));
            if (cost.last !== trace) {
                cost.total[trace.side] += trace.value;
                cost.waiting[trace.side] += trace.waiting;
            }
            if (i === trace.steps.length - 1) cost.self[trace.side] += trace.value;
            cost.last = trace;
        });
    return [...costs.values()];
}

/** @param {Routine} routine @param {?Call} parent @param {Trace[]} traces @returns {Call} */
function makeCall(routine, parent, traces) {
    const depth = parent ? parent.depth + 1 : 0;
    const isInlined = depth > 0 && traces.every(trace => trace.steps[depth - 1].isInlined);
    const self = sumBySide(traces.filter(trace => trace.steps.length === depth));
    const total = sumBySide(traces), waiting = sumBySide(traces, "waiting");
    return {routine, parent, depth, isInlined, traces, self, total, waiting};
}

/**
 * Largest first. The tree grows only where it is looked at, which keeps a large profile quick.
 * @param {Call} call
 */
function calleesOf(call) {
    if (call.callees) return call.callees;
    /** @type {Map<Routine, Trace[]>} */
    const groups = new Map();
    for (const trace of call.traces)
        if (trace.steps.length > call.depth)
            entryOf(groups, trace.steps[call.depth].routine, () => []).push(trace);
    call.callees = [...groups].map(([routine, traces]) => makeCall(routine, call, traces));
    return call.callees.sort((a, b) => b.total[NEW] + b.total[OLD] - a.total[NEW] - a.total[OLD]);
}

/**
 * From the root down to the call itself.
 * @param {Call} call
 */
function lineageOf(call) {
    const calls = [call];
    for (let above = call.parent; above; above = above.parent) calls.push(above);
    return calls.reverse();
}

/**
 * Follows a path of rows' ids as far as it goes.
 * @param {Call} call @param {(number|undefined)[]} ids
 */
function callAt(call, ids) {
    for (const id of ids) {
        const next = calleesOf(call).find(callee => callee.routine.row.id === id);
        if (!next) break;
        call = next;
    }
    return call;
}

/**
 * Each function's lines, by self and then by total. A line counts once in each stack.
 * @param {Trace[]} traces
 */
function lineCostsOf(traces) {
    /** @type {Map<Routine, LineCost[]>} */
    const byRoutine = new Map();
    /** @type {Map<Place, LineCost & {last: ?Trace}>} */
    const costs = new Map();
    for (const trace of traces)
        trace.steps.forEach(({routine, place}, i) => {
            let cost = costs.get(place);
            if (!cost) {
                costs.set(place, cost = {place, self: 0, total: 0, last: null});
                entryOf(byRoutine, routine, () => []).push(cost);
            }
            if (cost.last !== trace) cost.total += trace.value;
            if (i === trace.steps.length - 1) cost.self += trace.value;
            cost.last = trace;
        });
    for (const lines of byRoutine.values())
        lines.sort((a, b) => b.self - a.self || b.total - a.total || a.place.order - b.place.order);
    return byRoutine;
}
