// A profile's stacks as a tree, and the sums and errors of what the user picks out of it. Those
// follow cli/profile/table.c and changes.c, and a test holds them to the same results.
"use strict";

/**
 * @typedef {object} Routine A function, whichever line of it and whichever profile.
 * @property {string} name
 * @property {string} module
 * @property {Row} row In the table of functions.
 */

/** @typedef {{routine: Routine, place: string, isInlined: boolean}} Step */

/**
 * @typedef {object} Trace A stack, with its frames looked up.
 * @property {number} side NEW or OLD
 * @property {string} thread
 * @property {number} value
 * @property {number} squares Its term in the sum of squares behind the sampling error.
 * @property {Step[]} steps Outermost first.
 */

/** @typedef {{routine: Routine, self: number[], total: number[]}} Cost By side. */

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
        const steps = frames.map(([id, file, line, isInlined]) => {
            const routine = /** @type {Routine} */ (routines.get(id));
            return {routine, place: file && line ? `${file}:${line}` : file || "", isInlined};
        });
        const names = threads.map(t => sides.length > 1 ? t.name : `${t.name} (${t.id})`);
        const traces = stacks.map(
            ([thread, value, squares, ...path]) =>
                ({side, thread: names[thread], value, squares, steps: path.map(i => steps[i])}));
        return traces.filter(trace => trace.value > 0);
    });
}

/** @param {Trace[]} traces */
function sumBySide(traces) {
    const sums = [0, 0];
    for (const trace of traces) sums[trace.side] += trace.value;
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

/**
 * Samples are taken as Poisson counts; one more is allowed for, so that 0 has an error too.
 * @param {number[]} values @param {Sampling[]} samplings
 */
function shiftOf(values, samplings) {
    const variances = samplings.map(({value, effective, hasEveryEvent}, side) => {
        const each = effective ? value / effective : 0;
        return hasEveryEvent ? 0 : each * (values[side] + each);
    });
    const size = values[NEW] - values[OLD];
    const error = Z_95 * Math.sqrt(variances[NEW] + variances[OLD]);
    return {size, error, isReal: Math.abs(size) > error};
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
            const cost =
                entryOf(costs, routine, () => ({routine, self: [0, 0], total: [0, 0], last: null}));
            if (cost.last !== trace) cost.total[trace.side] += trace.value;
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
    return {routine, parent, depth, isInlined, traces, self, total: sumBySide(traces)};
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
 * The line that most of a call's cost is on or under.
 * @param {Call} call @param {number} side
 */
function hottestLineOf(call, side) {
    /** @type {Map<Step, number>} */
    const values = new Map();
    let place = "", most = -1;
    for (const trace of call.depth ? call.traces : []) {
        const step = trace.steps[call.depth - 1];
        if (trace.side !== side || !step.place) continue;
        const value = (values.get(step) || 0) + trace.value;
        values.set(step, value);
        if (value <= most) continue;
        most = value;
        place = step.place;
    }
    return place;
}
