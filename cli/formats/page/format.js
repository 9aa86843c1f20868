// Spells the numbers that the page works out itself, for a chart, a search or a zoom. It follows
// src/text/quantity.c, and a test holds it to the same text. A missing number is never 0.
"use strict";

const MISSING = "n/a";

/** @type {Map<string, {step: number, names: string[]}>} */
const LADDERS = new Map([
    ["ns", {step: 1000, names: [" ns", " µs", " ms", " s"]}],
    ["nJ", {step: 1000, names: [" nJ", " µJ", " mJ", " J"]}],
    ["bytes", {step: 1024, names: [" bytes", " KiB", " MiB", " GiB"]}],
]);

/**
 * Like printf, and unlike toFixed, it rounds a tie to even.
 * @param {number} value @param {number} decimals
 */
function fixed(value, decimals) {
    let text = value.toFixed(decimals);
    if (value * 2 ** (decimals + 1) % 2 === 1 && /[13579]$/.test(text))
        text = (value - 10 ** -decimals / 2).toFixed(decimals);
    return text.replace(/\d+/, digits => BigInt(digits).toLocaleString("en-US"));
}

/** @param {number} value */
function whole(value) {
    return fixed(value, 0);
}

/**
 * A value in the unit that suits it. A count keeps all its digits.
 * @param {?number} value
 */
function full(value, unit = "") {
    if (value === null) return MISSING;
    if (unit === "fraction") return `${fixed(100 * value, 2)}%`;
    const ladder = LADDERS.get(unit);
    let rung = 0;
    for (; ladder && rung < 3 && value >= ladder.step - 0.005; rung++) value /= ladder.step;
    const size = Math.abs(value), isWhole = !rung && Number.isInteger(value);
    const decimals = isWhole || (!ladder && size >= 1000) ? 0
                     : !ladder && size >= 100
                         ? 1
                         : Math.min(9, Math.max(2, 1 - Math.floor(Math.log10(size))));
    return fixed(value, decimals) + (ladder ? ladder.names[rung] : "");
}

/**
 * As full, but a count of a million or more has four digits and a prefix.
 * @param {?number} value
 */
function brief(value, unit = "") {
    if (value === null || value < 1e6 || LADDERS.has(unit)) return full(value, unit);
    let rung = 0;
    for (; rung < 6 && value >= 999.95; rung++) value /= 1000;
    return fixed(value, value >= 100 ? 1 : value >= 10 ? 2 : 3) + "kMGTPE"[rung - 1];
}

/** @param {number} size @param {string} [unit] */
function signed(size, unit) {
    return (size > 0 ? "+" : size < 0 ? "−" : "") + brief(Math.abs(size), unit);
}

/** @param {number} value @param {number} of */
function percentOf(value, of) {
    return `${fixed(of ? 100 * (value / of) : 0, 1)}%`;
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
