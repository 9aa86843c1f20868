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
 */

/**
 * @typedef {object} Measurement Or one thread, CPU, interval or source of one.
 * @property {Value[]} events
 * @property {Value[]} metrics
 * @property {string} fullName This and the next five are from the view; a part has none.
 * @property {Section[]} sections Those of its counts.
 * @property {string} letter Of a command.
 * @property {number} work What a benchmark's counts are divided by; otherwise 1.
 * @property {string} per The unit of a benchmark's work.
 * @property {string} [flag] Why its values are not to be trusted.
 * @property {string} [name]
 * @property {string} [kind]
 * @property {string[]} [path]
 * @property {string[]} [command]
 * @property {string[]} [warnings]
 * @property {Object<string, string>} [parameters]
 * @property {number} [id]
 * @property {number} [end_ns]
 * @property {number} [calls]
 * @property {number} [items]
 * @property {number} [bytes]
 * @property {boolean} [old]
 * @property {Measurement[]} [threads]
 * @property {Measurement[]} [cpus]
 * @property {Measurement[]} [intervals]
 * @property {Measurement[]} [sources]
 */

/**
 * @typedef {object} Comparison
 * @property {string} baseline
 * @property {string} candidate
 * @property {string} event
 * @property {string} unit
 * @property {string} verdict
 * @property {string} status
 * @property {?number} baseline_value
 * @property {?number} candidate_value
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
 * @property {string} [created]
 * @property {{cpu: string, os: string, cpu_count: number, virtual: boolean, host?: string,
 *             architecture?: string, simulator?: string, rank?: number}} machine
 * @property {Measurement[]} measurements
 * @property {Comparison[]} [comparisons]
 * @property {string[]} [warnings]
 */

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
