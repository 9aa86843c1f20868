// What the charts use of the results file, which docs/results.schema.json describes.
"use strict";

/**
 * @typedef {object} Value An event's tally, or a metric.
 * @property {string} name
 * @property {?number} value
 * @property {string} status
 * @property {string} [unit]
 * @property {string} [reason]
 * @property {(?number)[]} [runs]
 * @property {{per: string, value: ?number, low: ?number, high: ?number}} [median]
 */

/**
 * @typedef {object} Measurement Or one thread, CPU, interval or source of one.
 * @property {Value[]} events
 * @property {Value[]} metrics
 * @property {string} [name]
 * @property {string} [kind]
 * @property {string[]} [path]
 * @property {string[]} [command]
 * @property {string[]} [warnings]
 * @property {Object<string, string>} [parameters]
 * @property {number[]} [exit_codes]
 * @property {number} [ok_status]
 * @property {number} [id]
 * @property {number} [end_ns]
 * @property {number} [calls]
 * @property {number} [items]
 * @property {number} [bytes]
 * @property {boolean} [old]
 * @property {boolean} [too_short]
 * @property {boolean} [removed]
 * @property {boolean} [timed_out]
 * @property {boolean} [interrupted]
 * @property {Measurement[]} [threads]
 * @property {Measurement[]} [cpus]
 * @property {Measurement[]} [intervals]
 * @property {Measurement[]} [sources]
 * @property {Profile} [profile]
 */

/**
 * @typedef {{file?: string, line?: number, inlined?: boolean}} Frame
 */

/**
 * @typedef {object} Profile
 * @property {Frame[]} frames
 * @property {{id: number, name: string}[]} threads
 * @property {{thread: number, samples: number, value: number, frames: number[]}[]} stacks
 * @property {number} lost
 * @property {number} throttled
 */

/**
 * @typedef {object} Comparison
 * @property {string} baseline
 * @property {string} candidate
 * @property {string} event
 * @property {string} unit
 * @property {string} verdict
 * @property {string} status
 * @property {?number} change
 * @property {?number} low
 * @property {?number} high
 * @property {boolean} [from_zero]
 * @property {number} [pairs]
 * @property {string} [reason]
 */

/**
 * @typedef {object} Results
 * @property {string} written_by
 * @property {{cpu: string, os: string, cpu_count: number, virtual: boolean, host?: string,
 *             architecture?: string, simulator?: string, rank?: number}} machine
 * @property {Measurement[]} measurements
 * @property {Comparison[]} [comparisons]
 * @property {string[]} [added]
 * @property {string[]} [gone]
 * @property {string[]} [warnings]
 */

/** @param {Results} results */
function isDiff(results) {
    return results.measurements.some(m => m.old) || Boolean(results.added || results.gone);
}

/** @param {Measurement} m */
function fullName(m) {
    return m.path && m.path.length > 1 ? m.path.join(" > ") : m.name || "";
}

/**
 * What a benchmark's counts are divided by.
 * @param {Measurement} m
 */
function workOf(m) {
    return (m.kind === "benchmark" && (m.items || m.bytes || m.calls)) || 1;
}

/** @param {Measurement} m */
function workUnitOf(m) {
    return m.kind !== "benchmark" ? "" : m.items ? "item" : m.bytes ? "byte" : "call";
}

/** @param {Value[]} values @param {string} name */
function named(values, name) {
    return values.find(value => value.name === name);
}

/**
 * The names that have a value anywhere, in order of first sight.
 * @param {Value[][]} lists
 */
function countedNames(lists) {
    /** @type {Set<string>} */
    const names = new Set();
    for (const values of lists)
        for (const value of values)
            if (value.value !== null) names.add(value.name);
    return [...names];
}

/** @param {Measurement} m */
function flagsOf(m) {
    const failed = (m.exit_codes || []).find(code => code !== 0 && code !== m.ok_status);
    return [
        m.too_short ? "too short" : "",
        m.removed ? "removed by the compiler" : "",
        m.timed_out ? "timed out" : "",
        m.interrupted ? "interrupted" : "",
        failed ? `exit status ${failed}` : "",
    ].filter(Boolean);
}
