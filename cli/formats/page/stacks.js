// A profile's stacks as functions and as a tree. The errors are those of the printed report.
"use strict";

/**
 * @typedef {object} Routine A function, whichever line of it and whichever profile.
 * @property {string} name
 * @property {string} module
 */

/**
 * @typedef {object} Trace A stack, with its frames looked up.
 * @property {number} side NEW or OLD
 * @property {string} thread
 * @property {number} samples
 * @property {number} value
 * @property {{routine: Routine, frame: Frame}[]} steps Outermost first.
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

/** @typedef {{samples: number, value: number, effective: number}} Sampling */

const NEW = 0, OLD = 1;
const Z_95 = 1.96;

/** @param {string} path */
function baseName(path) {
    return path.slice(path.lastIndexOf("/") + 1) || path;
}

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
 * Two runs share neither folders nor thread ids, so they are matched by names alone.
 * @param {Profile[]} profiles by side
 * @returns {Trace[]}
 */
function tracesOf(profiles) {
    /** @type {Map<string, Routine>} */
    const routines = new Map();
    return profiles.flatMap((profile, side) => {
        const steps = profile.frames.map(frame => {
            const module = baseName(frame.module);
            const name = frame.function || `${module}+0x${(frame.offset || 0).toString(16)}`;
            return {frame, routine: entryOf(routines, `${module}/${name}`, () => ({name, module}))};
        });
        const threads =
            profile.threads.map(t => profiles.length > 1 ? t.name : `${t.name} (${t.id})`);
        return profile.stacks.map(({thread, samples, value, frames}) => {
            const outermostFirst = frames.map(index => steps[index]).reverse();
            return {side, samples, value, thread: threads[thread], steps: outermostFirst};
        });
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
 * @param {Trace[]} traces @param {number} side @returns {Sampling}
 */
function samplingOf(traces, side) {
    let samples = 0, value = 0, squares = 0;
    for (const trace of traces) {
        if (trace.side !== side) continue;
        samples += trace.samples;
        value += trace.value;
        squares += trace.samples ? trace.value ** 2 / trace.samples : 0;
    }
    return {samples, value, effective: squares ? value ** 2 / squares : 0};
}

/** @param {number} value @param {number} of */
function percentOf(value, of) {
    const percent = of ? 100 * value / of : 0;
    return percent > 0 && percent < 0.005 ? "<0.01%" : `${percent.toFixed(2)}%`;
}

/**
 * The longer arm of Wilson's interval, which does not vanish at 0% or 100%.
 * @param {number} value @param {Sampling} sampling
 */
function shareError(value, sampling) {
    const n = sampling.effective;
    if (!n) return 1;
    const share = Math.min(value / sampling.value, 1), pull = Z_95 ** 2 / n;
    const centre = (share + pull / 2) / (1 + pull);
    return Math.abs(centre - share) +
           Z_95 * Math.sqrt(share * (1 - share) / n + pull / (4 * n)) / (1 + pull);
}

/**
 * Samples are taken as Poisson counts; one more is allowed for, so that none is not certain.
 * @param {number[]} values @param {Sampling[]} samplings
 */
function shiftOf(values, samplings) {
    const variances = samplings.map(({value, effective}, side) => {
        const each = effective ? value / effective : 0;
        return each * (values[side] + each);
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
    const isInlined = depth > 0 && traces.every(trace => trace.steps[depth - 1].frame.inlined);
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
    /** @type {Map<Frame, number>} */
    const values = new Map();
    let place = "", most = -1;
    for (const trace of call.depth ? call.traces : []) {
        const frame = trace.steps[call.depth - 1].frame;
        if (trace.side !== side || !frame.file) continue;
        const value = (values.get(frame) || 0) + trace.value;
        values.set(frame, value);
        if (value <= most) continue;
        most = value;
        place = frame.line ? `${frame.file}:${frame.line}` : frame.file;
    }
    return place;
}
