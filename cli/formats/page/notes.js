// Warnings, and why values are not exact: each said once, however many values it covers.
"use strict";

/** @param {Results} results */
function drawWarnings(results) {
    /** @type {Map<string, Set<string>>} */
    const subjects = new Map((results.warnings || []).map(text => [text, new Set()]));
    for (const m of results.measurements)
        for (const text of m.warnings || [])
            subjects.set(text, (subjects.get(text) || new Set()).add(fullName(m)));
    /** @param {[string, Set<string>]} entry */
    const draw = ([text, names]) => {
        const isNamed = [...names].every(name => text.includes(`'${name}'`));
        const isOfEveryProfile =
            results.measurements.every(m => m.profile && names.has(fullName(m)));
        return el("p.warning", !isNamed && !isOfEveryProfile && el("b", someOf(names), ": "), text);
    };
    return subjects.size > 0 && section("Warnings", list("div", [...subjects], draw, 10));
}

/** @param {Set<string>} names */
function someOf(names, most = 12) {
    const rest = names.size > most ? ` and ${whole(names.size - most)} more` : "";
    return [...names].slice(0, most).join(", ") + rest;
}

/** @typedef {{label: string, reason: string, remedy?: string, names: Set<string>}} Note */

/** @param {Results} results */
function notesOf(results) {
    /** @type {Map<string, Note>} */
    const notes = new Map();
    /**
     * @param {string} name @param {string} label @param {string} [reason] @param {string} [remedy]
     */
    const add = (name, label, reason, remedy) => {
        if (!reason) return;
        const key = `${label}\n${reason}`;
        const note = notes.get(key) || {label, reason, remedy, names: new Set()};
        notes.set(key, note);
        note.names.add(name);
    };
    /** @param {Measurement} m */
    const gather = m => {
        for (const value of [...m.events, ...shownMetrics(m)]) {
            add(value.name, value.status === "exact" ? "note" : value.status, value.reason,
                value.remedy);
            add(value.name, "note", value.caveat);
        }
        for (const parts of [m.threads, m.cpus, m.intervals, m.sources])
            (parts || []).forEach(gather);
    };
    results.measurements.forEach(gather);
    const told = new Set([...notes.values()].map(note => note.reason));
    for (const c of results.comparisons || [])
        if (!told.has(c.reason || "")) add(c.event, hasRatio(c) ? c.verdict : "no ratio", c.reason);
    return [...notes.values()];
}

/** @param {Results} results */
function drawNotes(results) {
    const notes = notesOf(results);
    /** @param {Note} note */
    const draw = ({label, reason, remedy, names}) =>
        el("div.note", el("p", el("span.mark", label), nameText(someOf(names))), el("p", reason),
           remedy && el("p.dim", el("b", "Fix: "), remedy));
    return notes.length > 0 && section("Notes", el("article", list("div", notes, draw)));
}
