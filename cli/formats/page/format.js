// Numbers as text. A missing one is never 0.
"use strict";

const MISSING = "n/a";

/** @type {Map<string, {step: number, names: string[]}>} */
const LADDERS = new Map([
    ["ns", {step: 1000, names: [" ns", " µs", " ms", " s"]}],
    ["nJ", {step: 1000, names: [" nJ", " µJ", " mJ", " J"]}],
    ["bytes", {step: 1024, names: [" B", " KiB", " MiB", " GiB"]}],
]);
const PREFIXES = {
    step: 1000,
    names: ["", "k", "M", "G", "T", "P", "E"]
};
const GROUPED = new Intl.NumberFormat("en-US", {maximumFractionDigits: 0});

/** @param {number} value */
function whole(value) {
    return GROUPED.format(value);
}

/** @param {number} value @param {number} digits */
function significant(value, digits) {
    if (Number.isInteger(value) || Math.abs(value) >= 10 ** (digits - 1)) return whole(value);
    return value.toPrecision(Math.abs(value) < 1 ? digits - 1 : digits);
}

/**
 * A value in the unit that suits it.
 * @param {?number} value
 */
function brief(value, unit = "", digits = 4) {
    if (value === null) return MISSING;
    if (unit === "fraction") return `${significant(value * 100, digits - 1)}%`;
    const ladder = LADDERS.get(unit) || PREFIXES;
    if (ladder === PREFIXES && Math.abs(value) < 1e6) return significant(value, digits);
    let rung = 0;
    for (; rung + 1 < ladder.names.length && Math.abs(value) >= ladder.step; rung++)
        value /= ladder.step;
    return significant(value, digits) + ladder.names[rung];
}

/**
 * As brief, but counts keep every digit that a double can.
 * @param {?number} value
 */
function full(value, unit = "") {
    const isCount = unit === "count" && value !== null && value >= 1000 && value < 2 ** 53;
    return isCount ? whole(value) : brief(value, unit);
}

/** @param {number} size @param {string} [unit] */
function signed(size, unit) {
    return (size > 0 ? "+" : size < 0 ? "−" : "") + brief(Math.abs(size), unit);
}

/** @param {number} value @param {number} of */
function percentOf(value, of) {
    const percent = of ? 100 * value / of : 0;
    return percent > 0 && percent < 0.005 ? "<0.01%" : `${percent.toFixed(2)}%`;
}

/**
 * A number or an interval that was spelt for a terminal, in the page's characters.
 * @param {string} text
 */
function typeset(text) {
    return text.replace(/^[~>]/, "")
        .replace(/^\[(.*), (.*)\]$/, "$1 to $2")
        .replace(/-/g, "−")
        .replace(/ u([sJ])/, " µ$1");
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
    return `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * A, B, ... Z, and then numbers.
 * @param {number} index
 */
function letterOf(index) {
    return index < 26 ? String.fromCharCode(65 + index) : String(index + 1);
}

/**
 * The least of 1, 2 or 5 times a power of ten that is not below it.
 * @param {number} value
 */
function roundUp(value) {
    const power = 10 ** Math.floor(Math.log10(value));
    return power * ([1, 2, 5].find(step => step * power >= value) || 10);
}

/** @param {(?number)[]} values */
function largest(values) {
    return values.reduce((/** @type {number} */ most, value) => Math.max(most, value || 0), 0);
}
